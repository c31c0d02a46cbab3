"""Luck that only delays: an action that may have to be tried again, and a move that may end in another place."""

from collections.abc import Iterator
from dataclasses import replace

from relrl.logic.effects import NOTHING, Chance, Effect, combined
from relrl.planning.moves import move_of
from relrl.planning.task import Operator, Task

LEAST_INTENDED = 0.5
"""The probability of the outcome that a move is taken to aim at."""


def determinised(task: Task) -> Task:
    """Tries stay as they are where each step can earn, since their time counts. They do so beside a real risk too:
    no search can help there, and to random play a try that seldom works would become as likely as any action.
    """
    marked = [replace(each, intended=_intended_move(each)) for each in task.operators]
    sure = [_until_it_works(each, task) for each in marked]
    is_risky = any(each.rest.is_random and not each.intended for each in sure)
    return replace(task, operators=marked if task.is_for_reward or is_risky else sure)


def _until_it_works(operator: Operator, task: Task) -> Operator:
    """If failing changes nothing, the best thing to do next is the same again. All the tries are then one action."""
    rest = operator.rest
    if operator.adds or operator.deletes or operator.cost_terms or len(rest.branches) != 1:
        return operator
    chance, penalties = rest.branches[0], [each for each in rest.penalties if isinstance(each, float)]
    if not isinstance(chance, Chance) or rest != Effect(penalties=tuple(penalties), branches=(chance,)):
        return operator
    working = [pair for pair in zip(chance.probabilities, chance.effects, strict=True) if pair[1] != NOTHING]
    if len(working) != 1 or working[0][1].is_random:
        return operator
    [(probability, effect)] = working
    tries = 1 / probability
    losses = (sum(penalties) * tries + task.free_cost * (tries - 1),) * task.has_rewards
    rest = combined(replace(effect, adds=(), deletes=()), Effect(penalties=losses))
    cost = (operator.cost or task.free_cost) * tries
    return replace(operator, adds=effect.adds, deletes=effect.deletes, cost=cost, rest=rest, tries=tries, intended=None)


def _intended_move(operator: Operator) -> Operator | None:
    """The move that it is with good luck, if bad luck changes no other predicates."""
    changing = [one for each in operator.rest.branches if (one := Effect(branches=(each,))).predicates]
    if not changing or not all(each.is_random for each in changing):
        return None
    for outcome in _likely_outcomes(operator.rest):
        adds, deletes = operator.adds + outcome.adds, operator.deletes + outcome.deletes
        sure = replace(operator, adds=adds, deletes=deletes, rest=replace(operator.rest, branches=()))
        if move_of(sure) and operator.rest.predicates <= {atom[0] for atom in adds}:
            return sure
    return None


def _likely_outcomes(effect: Effect) -> Iterator[Effect]:
    yield NOTHING
    for chance in effect.branches:
        if isinstance(chance, Chance):
            outcomes = zip(chance.probabilities, chance.effects, strict=True)
            yield from (outcome for probability, outcome in outcomes if probability >= LEAST_INTENDED)
