"""A PDDL problem as a task: types and defined functions become static predicates, and the goal a list of literals."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from relrl.logic.arithmetic import STORED, computed, expression_of, is_computed, is_test, stored, terms_in
from relrl.logic.atoms import Atom
from relrl.logic.effects import Amount, Chance, Effect, Update, When, combined
from relrl.logic.formulas import (
    Axiom,
    Conjunction,
    Formula,
    Quantified,
    Variables,
    either,
    free_terms,
    negated,
    parts_of,
    type_atom,
    type_literals,
)
from relrl.logic.queries import Literal
from relrl.planning.task import Operator, Task
from relrl.worlds.pddl.goals import GroundGoal
from relrl.worlds.pddl.syntax import TOTAL_COST, TOTAL_TIME, Problem, Schema
from relrl.worlds.pddl.updates import consistency, definedness, result_of


def task_of(problem: Problem) -> Task:
    """An action whose cost has no value is not applicable: the `stored` atoms tell which terms have one."""
    domain = problem.domain
    goal = GroundGoal(problem, domain.fluents)
    axioms = [*chain(*domain.derived.values()), *goal.axioms.values()]
    types = {admitted for variables in _declarations(problem, axioms) for _, admitted in variables}
    arities = {name: len(signature) for name, signature in domain.predicates.items()}
    arities |= {STORED + name: len(signature) for name, signature in domain.functions.items()}
    kinds = {type_atom(admitted, "")[0]: admitted for admitted in types}
    arities |= dict.fromkeys(kinds, 1)
    tallies = {(TOTAL_COST,): problem.initial_cost} if problem.tracks_cost else {}
    tallies |= {(TOTAL_TIME,): 0.0} if _counts_steps(problem) else {}
    added = {stored(term): value for term, value in (tallies | goal.values).items()}
    arities |= {atom[0]: len(atom) - 1 for atom in (*goal.facts, *added, *(axiom.head for axiom in axioms))}
    values = added | {stored(term): value for term, value in problem.values.items()}
    typed = [(kind, name) for kind, admitted in kinds.items() for name in problem.objects_of(admitted)]
    total = _total_functions(problem) | {term[0] for term in tallies}
    operators = [_operator(domain.schemas[name], problem, total) for name in sorted(domain.schemas)]
    init = [*problem.init, *values, *typed, *dict.fromkeys(goal.facts)]
    metric = None if problem.objective is None else computed(problem.objective)
    task = Task(operators, arities, problem.objects, init, goal.literals, values, axioms=axioms, metric=metric)
    return replace(task, goal_reward=problem.goal_reward).with_computed()


def _counts_steps(problem: Problem) -> bool:
    return (TOTAL_TIME,) in terms_in(problem.metric or 0.0) and TOTAL_TIME not in problem.domain.functions


def _total_functions(problem: Problem) -> set[str]:
    """Those that have a value for all objects."""
    counts, functions = Counter(term[0] for term in problem.values), problem.domain.functions
    return {name for name in counts if counts[name] == math.prod(len(problem.objects_of(t)) for t in functions[name])}


def _declarations(problem: Problem, axioms: list[Axiom]) -> Iterator[Variables]:
    conditions: list[Conjunction] = [axiom.body for axiom in axioms]
    yield from (axiom.variables for axiom in axioms)
    for schema in problem.domain.schemas.values():
        whens = [each for part in schema.effect.parts() for each in part.branches if isinstance(each, When)]
        yield from (tuple(schema.parameters.items()), *(when.variables for when in whens))
        conditions += [schema.precondition, *(when.condition for when in whens)]
    yield from (part.variables for each in conditions for part in parts_of(each) if isinstance(part, Quantified))


def _operator(schema: Schema, problem: Problem, total: set[str]) -> Operator:
    written = schema.effect.mapped(_with_costs_as_updates) if problem.tracks_cost else schema.effect
    if _counts_steps(problem):
        written = combined(written, Effect(updates=(Update((TOTAL_TIME,), computed(1.0)),)))
    written = written.mapped(partial(_with_rewards_computed, {*problem.domain.changing, TOTAL_COST}))
    effect = written.mapped(partial(_as_counted, problem))
    literals = [each for each in schema.precondition if isinstance(each, Literal)]
    needed = [*_values_needed(written, schema.precondition, problem, total, always=True), *consistency(written)]
    defined = [each for each in needed if isinstance(each, Literal)]
    return Operator(
        name=schema.name,
        variables=tuple(schema.parameters),
        precondition=(*literals, *type_literals(tuple(schema.parameters.items())), *defined),
        adds=effect.adds,
        deletes=effect.deletes,
        cost=float(sum(each for each in effect.costs if isinstance(each, float))) if problem.minimises_cost else 1.0,
        cost_terms=tuple(cost for cost in effect.costs if isinstance(cost, tuple)),
        guard=tuple(each for each in (*schema.precondition, *needed) if not isinstance(each, Literal)),
        rest=replace(effect, adds=(), deletes=(), costs=()),
    )


def _with_costs_as_updates(effect: Effect) -> Effect:
    updates = tuple(Update((TOTAL_COST,), computed(cost)) for cost in effect.costs)
    return replace(effect, costs=(), updates=effect.updates + updates)


def _with_rewards_computed(changing: set[str], effect: Effect) -> Effect:
    rewards, penalties = (
        tuple(computed(each) if isinstance(each, tuple) and each[0] in changing else each for each in amounts)
        for amounts in (effect.rewards, effect.penalties)
    )
    return replace(effect, rewards=rewards, penalties=penalties)


def _values_needed(
    effect: Effect, known: Conjunction, problem: Problem, total: set[str], always: bool = False
) -> Iterator[Formula]:
    """That each function which the effect may read has a value, where `known` holds.

    Unless `always`, what cannot fail is left out, because an action with a guard is slower and harder to plan with.
    """
    for amount in effect.costs + effect.rewards + effect.penalties:
        if isinstance(amount, tuple) and is_computed(amount[0]):
            yield from definedness(expression_of(amount), known, total)
        elif isinstance(amount, tuple) and (always or not (amount[0] in total or _is_implied(amount, known, problem))):
            yield Literal(stored(amount))
    for update in effect.updates:
        yield from definedness(result_of(update), known, total)
    for branch in effect.branches:
        if isinstance(branch, Chance):
            yield from (each for outcome in branch.effects for each in _values_needed(outcome, known, problem, total))
            continue
        outer = () if dict(branch.variables).keys() & free_terms(known) else known
        if needed := tuple(_values_needed(branch.effect, outer + branch.condition, problem, total)):
            implied = either([negated(branch.condition), needed])
            yield from [Quantified(True, branch.variables, implied)] if branch.variables else implied


def _is_implied(term: Atom, known: Conjunction, problem: Problem) -> bool:
    """Whether the function has a value for all objects of which a known static literal holds."""
    for atom, positive in (each for each in known if isinstance(each, Literal)):
        if positive and not is_test(atom[0]) and atom[0] not in problem.domain.fluents:
            places = {name: place for place, name in enumerate(atom) if name.startswith("?")}
            facts = (fact for fact in problem.init if fact[0] == atom[0])
            if all(tuple(fact[places[n]] if n in places else n for n in term) in problem.values for fact in facts):
                return True
    return False


def _as_counted(problem: Problem, effect: Effect) -> Effect:
    """Without the amounts that the metric ignores, and with the atoms that hold the values of functions."""

    def amounts(written: tuple[Amount, ...], counts: bool) -> tuple[Amount, ...]:
        return tuple(
            stored(each) if isinstance(each, tuple) and not is_computed(each[0]) else each for each in written if counts
        )

    return replace(
        effect,
        costs=amounts(effect.costs, problem.minimises_cost),
        rewards=amounts(effect.rewards, problem.maximises_reward),
        penalties=amounts(effect.penalties, problem.maximises_reward),
    )
