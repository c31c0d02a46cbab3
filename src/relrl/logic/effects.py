"""What an action does, with conditions and chance nested in any way. All conditions are about the state before it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TypeAlias

from relrl.logic.atoms import Atom
from relrl.logic.formulas import Conjunction, Variables

Amount: TypeAlias = float | Atom
"""A number, or a term of a static function."""


@dataclass(frozen=True)
class Effect:
    adds: tuple[Atom, ...] = ()
    deletes: tuple[Atom, ...] = ()
    costs: tuple[Amount, ...] = ()
    rewards: tuple[Amount, ...] = ()
    penalties: tuple[Amount, ...] = ()
    """What is taken from the reward. No number among the amounts is below 0."""
    branches: "tuple[When | Chance, ...]" = ()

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
