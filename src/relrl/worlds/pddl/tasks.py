"""A PDDL problem as a task: types and defined costs become static predicates."""

from relrl.logic.atoms import Atom
from relrl.logic.operators import Operator, Task
from relrl.logic.queries import Literal
from relrl.worlds.pddl.syntax import Problem, Schema, Type, format_type


def type_atom(admitted: Type, term: str) -> Atom:
    """No PDDL name has a colon, so these predicates cannot clash with a domain's own."""
    return (f"type:{format_type(admitted)}", term)


def _defined_atom(term: Atom) -> Atom:
    """True if the function has a value for these objects. An action whose cost has none is not applicable."""
    return (f"defined:{term[0]}", *term[1:])


def task_of(problem: Problem) -> Task:
    domain = problem.domain
    types = {admitted for schema in domain.schemas.values() for admitted in schema.parameters.values()}
    arities = {name: len(signature) for name, signature in domain.predicates.items()}
    arities |= {_defined_atom((name,))[0]: len(signature) for name, signature in domain.functions.items()}
    arities |= {type_atom(admitted, "")[0]: 1 for admitted in types}
    values = {_defined_atom(term): value for term, value in problem.values.items()}
    typed = [
        type_atom(admitted, name)
        for admitted in types
        for name, kinds in problem.objects.items()
        if not admitted.isdisjoint(kinds)
    ]
    operators = [_operator(domain.schemas[name], problem.minimises_cost) for name in sorted(domain.schemas)]
    return Task(operators, arities, problem.objects, [*problem.init, *values, *typed], problem.goal, values)


def _operator(schema: Schema, has_cost: bool) -> Operator:
    effect = schema.effect
    terms = tuple(_defined_atom(cost) for cost in effect.costs if isinstance(cost, tuple))
    guards = [*(type_atom(admitted, variable) for variable, admitted in schema.parameters.items()), *terms]
    return Operator(
        name=schema.name,
        variables=tuple(schema.parameters),
        precondition=(*schema.precondition, *map(Literal, guards)),
        adds=effect.adds,
        deletes=effect.deletes,
        cost=float(sum(cost for cost in effect.costs if not isinstance(cost, tuple))) if has_cost else 1.0,
        cost_terms=terms if has_cost else (),
    )
