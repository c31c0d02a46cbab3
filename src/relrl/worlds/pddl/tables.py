"""Compiling a problem's action schemas to tables, and the kernel that applies an action."""

from typing import NamedTuple

from relrl.base.arrays import Ints
from relrl.base.kernels import kernel
from relrl.logic.atoms import Atom
from relrl.logic.matcher import satisfied, substitute
from relrl.logic.queries import SIGN, Conjunctions, Literal, compile_conjunctions
from relrl.logic.store import Store, intern, toggle
from relrl.logic.symbols import Symbols
from relrl.worlds.pddl.syntax import Problem, Schema, Type, format_type

NOT_APPLICABLE = -1


class Schemas(NamedTuple):
    """One conjunction for each schema in both tables. An effect's deletes come before its adds."""

    preconditions: Conjunctions
    effects: Conjunctions


def type_atom(admitted: Type, term: str) -> Atom:
    """Types are static predicates to the matcher. No PDDL name has a colon, so theirs cannot clash."""
    return (f"type:{format_type(admitted)}", term)


def defined_atom(term: Atom) -> Atom:
    """True if the function has a value for these objects. An action whose cost has none is not applicable."""
    return (f"defined:{term[0]}", *term[1:])


def guards(schema: Schema) -> list[Atom]:
    """What the schema requires beside its precondition."""
    atoms = [type_atom(admitted, variable) for variable, admitted in schema.parameters.items()]
    return atoms + [defined_atom(cost) for cost in schema.effect.costs if isinstance(cost, tuple)]


def guard_facts(problem: Problem) -> list[Atom]:
    """The guards that are true."""
    types = {admitted for schema in problem.domain.schemas.values() for admitted in schema.parameters.values()}
    return [*map(defined_atom, problem.values)] + [
        type_atom(admitted, name)
        for admitted in types
        for name, kinds in problem.objects.items()
        if not admitted.isdisjoint(kinds)
    ]


def predicate_symbols(problem: Problem) -> Symbols:
    domain = problem.domain
    arities = {name: len(signature) for name, signature in domain.predicates.items()}
    arities |= {defined_atom((name,))[0]: len(signature) for name, signature in domain.functions.items()}
    arities |= {atom[0]: len(atom) - 1 for schema in domain.schemas.values() for atom in guards(schema)}
    return Symbols(arities, problem.objects)


def compile_schemas(schemas: list[Schema], symbols: Symbols) -> Schemas:
    preconditions, effects = [], []
    for schema in schemas:
        variables, effect = list(schema.parameters), schema.effect
        preconditions.append((variables, [*schema.precondition, *map(Literal, guards(schema))]))
        effects.append((variables, [*(Literal(atom, False) for atom in effect.deletes), *map(Literal, effect.adds)]))
    return Schemas(compile_conjunctions(preconditions, symbols), compile_conjunctions(effects, symbols))


@kernel
def apply_action(store: Store, schemas: Schemas, action: Ints, row: Ints, delta: Ints) -> int:
    """Apply `action` in place. Writes the atoms that changed into `delta` and returns their number."""
    schema, binding = action[0], action[1:]
    preconditions, effects = schemas
    for literal in range(preconditions.starts[schema], preconditions.starts[schema + 1]):
        if not satisfied(store, preconditions.literals, literal, binding, row):
            return NOT_APPLICABLE
    changes = 0
    for literal in range(effects.starts[schema], effects.starts[schema + 1]):
        substitute(effects.literals, literal, binding, row)
        atom = intern(store, row)
        if store.true[atom] != effects.literals[literal, SIGN]:
            toggle(store, atom)
            changes = _record(delta, changes, atom)
    return changes


@kernel
def _record(delta: Ints, changes: int, atom: int) -> int:
    """Add `atom` to the delta, or take it out if it was deleted and is now added back."""
    for index in range(changes):
        if delta[index] == atom:
            delta[index] = delta[changes - 1]
            return changes - 1
    delta[changes] = atom
    return changes + 1
