"""A task as a planner wants it: without actions and numbers that do nothing, and with costs in plain view."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce

from relrl.logic.arithmetic import Numeric, computed, expression_of, functions_of, linear, plus, times
from relrl.logic.effects import NOTHING, Amount, Effect, When, combined
from relrl.logic.queries import Literal
from relrl.planning.determinisation import determinised
from relrl.planning.resources import with_gauges
from relrl.planning.task import Operator, Task


def for_planning(task: Task, unit_cost: float, free_cost: float, by_rewards: bool, determinises: bool = True) -> Task:
    """With `by_rewards`, an action costs what it is sure to take from the reward; or 1, if none can take anything."""
    operators = [*map(_hoisted, task.operators)]
    operators = [_charged(replace(each, rest=replace(each.rest, costs=())), each.rest.costs) for each in operators]
    if task.metric:
        weights = metric_weights(expression_of(task.metric))
        operators = [_charged(each, [_metric_cost(each.rest, weights)]) for each in operators]
    if by_rewards:
        gainful = {atom[0] for atom, value in task.values.items() if value < 0}
        losses = [_losses(each.rest, gainful) for each in operators]
        if any(part.penalties for each in operators for part in each.rest.parts()):
            operators = [_charged(replace(each, cost=0.0), loss) for each, loss in zip(operators, losses, strict=True)]
        else:
            unit_cost = free_cost = 1.0
    task = replace(task, operators=operators, unit_cost=unit_cost, free_cost=free_cost, metric=None)
    task = determinised(task) if determinises and task.is_random else task
    return with_gauges(_without_tallies(task) if task.computed else task)


def metric_weights(metric: Numeric) -> dict[str, float]:
    """By how much a rise of each function raises the metric, as far as it is linear."""
    parts = linear(metric).items()
    return {part[0]: factor for part, factor in parts if isinstance(part, tuple) and isinstance(factor, float)}


def metric_cost(effect: Effect, weights: Mapping[str, float]) -> Numeric:
    """What its certain increases add to the metric."""
    increases = (each for each in effect.updates if each.target[0] in weights and not each.assigns)
    return reduce(plus, [times(weights[each.target[0]], expression_of(each.amount)) for each in increases] or [0.0])


def _metric_cost(effect: Effect, weights: Mapping[str, float]) -> Amount:
    cost = metric_cost(effect, weights)
    return max(cost, 0.0) if isinstance(cost, float) else computed(cost)


def _without_tallies(task: Task) -> Task:
    """A function that nothing reads would only tell states apart that are the same for planning."""
    read, before = set[str](), None
    while before != len(read):
        before = len(read)
        operators = [replace(each, rest=each.rest.mapped(partial(_updating, read))) for each in task.operators]
        lean = replace(task, operators=operators).with_computed()
        read.update(*map(functions_of, lean.computed))
    return replace(lean, tallies=frozenset(task.changing - lean.changing))


def _updating(functions: set[str], effect: Effect) -> Effect:
    branches = (each for each in effect.branches if not (isinstance(each, When) and each.effect == NOTHING))
    updates = (each for each in effect.updates if each.target[0] in functions)
    return replace(effect, updates=tuple(updates), branches=tuple(branches))


def _losses(effect: Effect, gainful: set[str]) -> list[Amount]:
    return [each for each in effect.penalties if isinstance(each, float) or each[0] not in gainful]


def _charged(operator: Operator, amounts: Sequence[Amount]) -> Operator:
    return replace(
        operator,
        cost=operator.cost + sum(each for each in amounts if isinstance(each, float)),
        cost_terms=operator.cost_terms + tuple(each for each in amounts if isinstance(each, tuple)),
    )


def _hoisted(operator: Operator) -> Operator:
    """With a precondition made of what all its changes wait for.

    Some domains let any action be taken, and do nothing unless a `when` holds.
    """
    rest = operator.rest
    changing = [each for each in rest.branches if (one := Effect(branches=(each,))).predicates or one.functions]
    whens = [each for each in changing if isinstance(each, When) and not each.variables]
    idle = replace(rest, branches=tuple(each for each in rest.branches if each not in changing))
    gains_anyway = any(part.rewards for part in idle.parts())
    if operator.adds or operator.deletes or rest.updates or gains_anyway or not whens or len(whens) < len(changing):
        return operator
    common = dict.fromkeys(whens[0].condition)
    for when in whens[1:]:
        common = dict.fromkeys(each for each in when.condition if each in common)
    parts = [replace(rest, branches=())]
    for branch in rest.branches:
        if isinstance(branch, When) and not branch.variables:
            branch = replace(branch, condition=tuple(each for each in branch.condition if each not in common))
            parts.append(Effect(branches=(branch,)) if branch.condition else branch.effect)
        else:
            parts.append(Effect(branches=(branch,)))
    effect = combined(*parts)
    return replace(
        operator,
        precondition=operator.precondition + tuple(each for each in common if isinstance(each, Literal)),
        guard=operator.guard + tuple(each for each in common if not isinstance(each, Literal)),
        adds=effect.adds,
        deletes=effect.deletes,
        rest=replace(effect, adds=(), deletes=()),
    )
