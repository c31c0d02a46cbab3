"""A PDDL problem as a task: types and defined functions become static predicates, and the goal a list of literals."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from relrl.logic.atoms import Atom
from relrl.logic.effects import Amount, Chance, Effect, When
from relrl.logic.formulas import Axiom, Conjunction, Quantified, Variables, parts_of, type_atom, type_literals
from relrl.logic.operators import Operator, Task
from relrl.logic.queries import Literal
from relrl.worlds.pddl.goals import GroundGoal
from relrl.worlds.pddl.syntax import Problem, Schema


def _defined_atom(term: Atom) -> Atom:
    """True if the function has a value for these objects. An action whose cost has none is not applicable."""
    return (f"defined:{term[0]}", *term[1:])


def task_of(problem: Problem) -> Task:
    domain = problem.domain
    goal = GroundGoal(problem, set(domain.derived).union(*(each.effect.predicates for each in domain.schemas.values())))
    axioms = [*chain(*domain.derived.values()), *goal.axioms.values()]
    types = {admitted for variables in _declarations(problem, axioms) for _, admitted in variables}
    arities = {name: len(signature) for name, signature in domain.predicates.items()}
    arities |= {_defined_atom((name,))[0]: len(signature) for name, signature in domain.functions.items()}
    arities |= {type_atom(admitted, "")[0]: 1 for admitted in types}
    arities |= {atom[0]: len(atom) - 1 for atom in (*goal.facts, *(axiom.head for axiom in axioms))}
    values = {_defined_atom(term): value for term, value in problem.values.items()}
    typed = [type_atom(admitted, name) for admitted in types for name in problem.objects_of(admitted)]
    operators = [_operator(domain.schemas[name], problem) for name in sorted(domain.schemas)]
    init = [*problem.init, *values, *typed, *dict.fromkeys(goal.facts)]
    return Task(
        operators, arities, problem.objects, init, goal.literals, values, axioms=axioms, goal_reward=problem.goal_reward
    )


def _declarations(problem: Problem, axioms: list[Axiom]) -> Iterator[Variables]:
    conditions: list[Conjunction] = [axiom.body for axiom in axioms]
    yield from (axiom.variables for axiom in axioms)
    for schema in problem.domain.schemas.values():
        whens = [each for part in schema.effect.parts() for each in part.branches if isinstance(each, When)]
        yield from (tuple(schema.parameters.items()), *(when.variables for when in whens))
        conditions += [schema.precondition, *(when.condition for when in whens)]
    yield from (part.variables for each in conditions for part in parts_of(each) if isinstance(part, Quantified))


def _operator(schema: Schema, problem: Problem) -> Operator:
    written, effect = schema.effect, _as_counted(schema.effect, problem)
    amounts = written.costs + written.rewards + written.penalties
    defined = [Literal(_defined_atom(amount)) for amount in amounts if isinstance(amount, tuple)]
    literals = [each for each in schema.precondition if isinstance(each, Literal)]
    return Operator(
        name=schema.name,
        variables=tuple(schema.parameters),
        precondition=(*literals, *type_literals(tuple(schema.parameters.items())), *defined),
        adds=effect.adds,
        deletes=effect.deletes,
        cost=float(sum(each for each in effect.costs if isinstance(each, float))) if problem.minimises_cost else 1.0,
        cost_terms=tuple(cost for cost in effect.costs if isinstance(cost, tuple)),
        guard=tuple(each for each in schema.precondition if not isinstance(each, Literal)),
        rest=replace(effect, adds=(), deletes=(), costs=()),
    )


def _as_counted(effect: Effect, problem: Problem) -> Effect:
    """Without the amounts that the metric ignores, and with the atoms that hold the values of functions."""

    def amounts(written: tuple[Amount, ...], counts: bool) -> tuple[Amount, ...]:
        return tuple(_defined_atom(each) if isinstance(each, tuple) else each for each in written if counts)

    return replace(
        effect,
        costs=amounts(effect.costs, problem.minimises_cost),
        rewards=amounts(effect.rewards, problem.maximises_reward),
        penalties=amounts(effect.penalties, problem.maximises_reward),
        branches=tuple(
            replace(each, effect=_as_counted(each.effect, problem))
            if isinstance(each, When)
            else Chance(each.probabilities, tuple(_as_counted(inner, problem) for inner in each.effects))
            for each in effect.branches
        ),
    )
