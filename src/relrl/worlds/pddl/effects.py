"""Reading effects."""

import math
from collections.abc import Callable
from dataclasses import replace

from relrl.base.errors import quote
from relrl.logic.arithmetic import Numeric, Operation, computed, times
from relrl.logic.atoms import Atom
from relrl.logic.effects import NOTHING, Chance, Effect, Update, When, combined
from relrl.logic.formulas import Variables
from relrl.worlds.pddl.formulas import UPDATES, Scope
from relrl.worlds.pddl.source import Node
from relrl.worlds.pddl.syntax import REWARD, TOTAL_COST

A_COST = "a cost, a number from 0 up", 0.0
ROUNDING = 1e-12
ROUNDED_UP = 1e-5
"""Probabilities may add up to this much over 1, as six times 0.166667 does."""


def read_effect(scope: Scope, parent: Node, index: int) -> Effect:
    node = parent[index]
    if isinstance(node, list):
        match scope.keyword(node):
            case "and":
                return combined(*(read_effect(scope, node, place) for place in range(1, len(node))))
            case "not":
                return Effect(deletes=(require_basic(scope, scope.atom(scope.negation(node), 1), node, 1),))
            case "when":
                scope.expect(node, "(when CONDITION EFFECT)")
                return Effect(branches=(When((), scope.condition(node, 1), read_effect(scope, node, 2)),))
            case "forall":
                scope.expect(node, "(forall (VARIABLES) EFFECT)")
                variables, inner = scope.declare(scope.source.child(node, 1, "variables in brackets"), 0)
                return _for_all(variables, read_effect(inner, node, 2))
            case "probabilistic":
                return read_chance(scope, node, read_effect)
            case word if word in UPDATES:
                return _update(scope, node)
    return Effect(adds=(require_basic(scope, scope.atom(parent, index), parent, index),))


def require_basic(scope: Scope, atom: Atom, parent: Node, index: int) -> Atom:
    if atom[0] in scope.domain.derived:
        raise scope.source.error(
            f"{quote(atom[0])} is derived, so only its rules can make it true or false.", parent, index
        )
    return atom


def _for_all(variables: Variables, effect: Effect) -> Effect:
    """Each `when` gets the variables for itself, so that its condition can pick out their objects."""
    own = dict(variables).keys()
    whens = [each for each in effect.branches if isinstance(each, When) and own.isdisjoint(dict(each.variables))]
    merged = set(map(id, whens))
    rest = replace(effect, branches=tuple(each for each in effect.branches if id(each) not in merged))
    branches = [When(variables + each.variables, each.condition, each.effect) for each in whens]
    return Effect(branches=(*branches, *[When(variables, (), rest)] * (rest != NOTHING)))


def read_chance(scope: Scope, node: Node, read_outcome: Callable[[Scope, Node, int], Effect]) -> Effect:
    """What the probabilities leave of 1 is the chance that nothing happens."""
    outcomes = []
    for place in range(1, max(len(node), 2), 2):
        probability = scope.number(node, place, "a probability from 0 to 1, such as 0.25 or 1/4", 0, 1)
        if place + 1 == len(node):
            raise scope.source.error("expected the effect that has this probability.", node, place + 1)
        outcomes.append((probability, read_outcome(scope, node, place + 1)))
    total = math.fsum(probability for probability, _ in outcomes)
    if total > 1 + ROUNDED_UP:
        raise scope.source.error(f"these probabilities add up to {total:.6g}, which is more than 1.", node, 0)
    if total < 1 - ROUNDING:
        outcomes, total = [*outcomes, (1 - total, NOTHING)], 1.0
    probabilities, effects = zip(*((share / total, effect) for share, effect in outcomes if share), strict=True)
    return effects[0] if len(effects) == 1 else Effect(branches=(Chance(probabilities, effects),))


def _update(scope: Scope, node: Node) -> Effect:
    """A plain rise of `total-cost` is a cost, and no part of the state."""
    word = str(node[0])
    scope.expect(node, f"({word} FUNCTION NUMBER)")
    if node[1] in (REWARD, [REWARD]) and word in ("increase", "decrease"):
        return _reward(scope, node, gains=word == "increase")
    target, amount = scope.term(node, 1), scope.numeric(node, 2)
    if word == "increase" and target == (TOTAL_COST,) and not isinstance(amount, Operation):
        if isinstance(amount, float) and amount < 0:
            raise scope.source.error(f"expected {A_COST[0]}, not {quote(f'{amount:g}')}.", node, 2)
        return Effect(costs=(amount,))
    return Effect(updates=(update_by(word, target, amount),))


def update_by(word: str, target: Atom, amount: Numeric) -> Update:
    if word in ("increase", "decrease"):
        return Update(target, computed(amount if word == "increase" else times(-1.0, amount)))
    scalings = {"scale-up": Operation("*", target, amount), "scale-down": Operation("/", target, amount)}
    return Update(target, computed(scalings.get(word, amount)), assigns=True)


def _reward(scope: Scope, node: Node, gains: bool) -> Effect:
    written = scope.numeric(node, 2)
    amount = computed(written) if isinstance(written, Operation) else written
    if isinstance(amount, float) and amount < 0:
        amount, gains = -amount, not gains
    return Effect(rewards=(amount,)) if gains else Effect(penalties=(amount,))
