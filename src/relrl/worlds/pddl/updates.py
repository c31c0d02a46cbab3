"""What an action must meet beside its precondition, for its updates to be defined and not to contradict each other."""

from collections.abc import Iterator, Mapping
from itertools import combinations_with_replacement
from typing import NamedTuple

from relrl.logic.arithmetic import DEFINED, Numeric, Operation, computed, divides, expression_of, is_computed, terms_in
from relrl.logic.atoms import Atom
from relrl.logic.effects import Effect, Update, When
from relrl.logic.formulas import (
    Conjunction,
    Formula,
    Quantified,
    Variables,
    either,
    negated,
    renamed,
    substituted,
)
from relrl.logic.queries import Literal


class _Instance(NamedTuple):
    variables: Variables
    condition: Conjunction
    update: Update


def result_of(update: Update) -> Numeric:
    amount = expression_of(update.amount)
    return amount if update.assigns else Operation("+", update.target, amount)


def definedness(result: Numeric, known: Conjunction, total: set[str]) -> Iterator[Literal]:
    """Nothing, if all that it reads is of a `total` function or in a `known` comparison."""
    compared = (each.atom for each in known if isinstance(each, Literal) and each.positive)
    defined = {term for atom in compared if is_computed(atom[0]) for term in terms_in(expression_of(atom))}
    if divides(result) or any(term[0] not in total and term not in defined for term in terms_in(result)):
        yield Literal(computed(Operation(DEFINED, result, 0.0)))


def consistency(effect: Effect) -> Iterator[Formula]:
    """That no term is assigned while it is also increased, or assigned another value."""
    count = len(first := [*_instances(effect, (), (), {})])
    second = [*_instances(effect, (), (), {})]
    for one, other in combinations_with_replacement(range(count), 2) if any(i.update.assigns for i in first) else ():
        yield from _no_clash(first[one], second[other], one == other)


def _no_clash(one: _Instance, other: _Instance, is_same: bool) -> Conjunction:
    targets = one.update.target, other.update.target
    if targets[0][0] != targets[1][0] or not (one.update.assigns or other.update.assigns):
        return ()
    if is_same and dict(one.variables).keys() <= {*targets[0]}:
        return ()
    clash: Conjunction = (*one.condition, *other.condition, *_equalities(*targets))
    if one.update.assigns and other.update.assigns:
        amounts = expression_of(one.update.amount), expression_of(other.update.amount)
        clash += (Literal(computed(Operation("=", *amounts)), False),)
    variables = one.variables + other.variables
    return (Quantified(True, variables, negated(clash)),) if variables else either(negated((each,)) for each in clash)


def _equalities(first: Atom, second: Atom) -> Iterator[Literal]:
    return (Literal(("=", *pair)) for pair in zip(first[1:], second[1:], strict=True) if pair[0] != pair[1])


def _instances(
    effect: Effect, variables: Variables, condition: Conjunction, names: Mapping[str, str]
) -> Iterator[_Instance]:
    """With new names for their variables. Those under a chance are left out, and happen one after another."""
    yield from (_Instance(variables, condition, update.ground(names)) for update in effect.updates)
    for when in (each for each in effect.branches if isinstance(each, When) and each.effect.functions):
        own, inner = renamed(when.variables)
        inner = {**names, **inner}
        yield from _instances(when.effect, variables + own, condition + substituted(when.condition, inner), inner)
