"""What an action does, with conditions and chance nested in any way. All conditions are about the state before it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple, TypeAlias

from relrl.logic.atoms import Atom
from relrl.logic.formulas import Conjunction, Variables
from relrl.logic.queries import Literal

Amount: TypeAlias = float | Atom
"""A number, a function's term, or a computed atom."""


class Update(NamedTuple):
    """A function's term is increased by the amount, which is a computed atom; or with `assigns`, set to it."""

    target: Atom
    amount: Atom
    assigns: bool = False

    def ground(self, binding: Mapping[str, str]) -> "Update":
        return Update(
            Literal(self.target).ground(binding).atom, Literal(self.amount).ground(binding).atom, self.assigns
        )


@dataclass(frozen=True)
class Effect:
    adds: tuple[Atom, ...] = ()
    deletes: tuple[Atom, ...] = ()
    costs: tuple[Amount, ...] = ()
    rewards: tuple[Amount, ...] = ()
    penalties: tuple[Amount, ...] = ()
    """What is taken from the reward. No number among the amounts is below 0."""
    branches: "tuple[When | Chance, ...]" = ()
    updates: tuple[Update, ...] = ()

    def parts(self) -> "Iterator[Effect]":
        """Itself, and the effects of its branches, however deep."""
        yield self
        for branch in self.branches:
            for effect in [branch.effect] if isinstance(branch, When) else branch.effects:
                yield from effect.parts()

    @property
    def predicates(self) -> set[str]:
        """Those that it may change."""
        return {atom[0] for part in self.parts() for atom in part.adds + part.deletes}

    @property
    def functions(self) -> set[str]:
        """Those that it may change."""
        return {update.target[0] for part in self.parts() for update in part.updates}

    @property
    def conditions(self) -> list[Conjunction]:
        return [each.condition for part in self.parts() for each in part.branches if isinstance(each, When)]

    def mapped(self, change: "Callable[[Effect], Effect]") -> "Effect":
        """With each of its parts changed, the innermost first."""
        branches = (
            replace(each, effect=each.effect.mapped(change))
            if isinstance(each, When)
            else Chance(each.probabilities, tuple(inner.mapped(change) for inner in each.effects))
            for each in self.branches
        )
        return change(replace(self, branches=tuple(branches)))

    @property
    def is_random(self) -> bool:
        return any(isinstance(branch, Chance) for part in self.parts() for branch in part.branches)

    @property
    def has_rewards(self) -> bool:
        return any(part.rewards or part.penalties for part in self.parts())


@dataclass(frozen=True)
class When:
    """The effect happens once for each way to fill the variables that meets the condition."""

    variables: Variables
    condition: Conjunction
    effect: Effect


@dataclass(frozen=True)
class Chance:
    """One of the effects happens. The probabilities add up to 1."""

    probabilities: tuple[float, ...]
    effects: tuple[Effect, ...]


NOTHING = Effect()


def combined(*effects: Effect) -> Effect:
    """All of them at once."""
    return Effect(**{name: tuple(chain(*(vars(each)[name] for each in effects))) for name in vars(NOTHING)})
