"""Which function without a value keeps an action from applying, for the message that says so."""

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, product

from relrl.logic.arithmetic import expression_of, is_computed, terms_in
from relrl.logic.atoms import Atom
from relrl.logic.effects import Chance, Effect
from relrl.logic.formulas import Conjunction, Either, Formula, Quantified, Variables, literals_in, substituted
from relrl.logic.queries import Literal
from relrl.worlds.pddl.syntax import Problem

MOST_INSTANCES = 2000
"""Of one quantifier. A message is not worth a long wait."""


@dataclass(frozen=True)
class MissingValues:
    """In one state."""

    problem: Problem
    valued: Container[Atom]
    is_true: Callable[[Formula], bool]

    def in_condition(self, condition: Conjunction) -> Iterator[Atom]:
        """The terms that its false parts read."""
        for part in condition:
            if not any(is_computed(each.atom[0]) for each in literals_in((part,))) or self.is_true(part):
                continue
            if isinstance(part, Either):
                yield from (term for option in part.options for term in self.in_condition(option))
            elif isinstance(part, Quantified):
                for binding in self._instances(part.variables):
                    yield from self.in_condition(substituted(part.body, binding))
            else:
                yield from (term for term in terms_in(expression_of(part.atom)) if term not in self.valued)

    def in_effect(self, effect: Effect, binding: Mapping[str, str]) -> Iterator[Atom]:
        """The terms that it reads wherever it may happen."""
        amounts = (each for each in effect.costs + effect.rewards + effect.penalties if isinstance(each, tuple))
        read = [term for each in amounts for term in terms_in(expression_of(each) if is_computed(each[0]) else each)]
        for update in effect.updates:
            read += [*([] if update.assigns else [update.target]), *terms_in(expression_of(update.amount))]
        yield from (term for each in read if (term := Literal(each).ground(binding).atom) not in self.valued)
        for branch in effect.branches:
            if isinstance(branch, Chance):
                yield from (term for outcome in branch.effects for term in self.in_effect(outcome, binding))
                continue
            for inner in ({**binding, **own} for own in self._instances(branch.variables)):
                missing = next(self.in_effect(branch.effect, inner), None)
                if missing and all(map(self.is_true, substituted(branch.condition, inner))):
                    yield missing

    def _instances(self, variables: Variables) -> Iterator[dict[str, str]]:
        names, choices = (
            [name for name, _ in variables],
            (sorted(self.problem.objects_of(each)) for _, each in variables),
        )
        return (dict(zip(names, objects, strict=True)) for objects in islice(product(*choices), MOST_INSTANCES))
