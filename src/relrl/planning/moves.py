"""Reading off the schemas which actions only move something, and the maps that they move on."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Ints
from relrl.base.errors import LimitError
from relrl.logic.atoms import Atom
from relrl.logic.join import Matcher
from relrl.logic.queries import Literal, compile_conjunctions
from relrl.logic.store import Store
from relrl.logic.symbols import Symbols
from relrl.planning.task import Gauge, Operator, Task

MAX_EDGES = 5_000_000


class Track(NamedTuple):
    """The atoms of a predicate, read as saying where something is. The other object, if any, is what is there."""

    predicate: str
    position: int


class Shift(NamedTuple):
    """The operator needs and deletes `atom`, and adds it back with the variable `origin` changed to `target`."""

    operator: Operator
    atom: Atom
    origin: str
    target: str

    @property
    def track(self) -> Track:
        return Track(self.atom[0], self.atom[1:].index(self.origin))

    @property
    def owner(self) -> str | None:
        return next((term for term in self.atom[1:] if term != self.origin), None)

    @property
    def variables(self) -> tuple[int, ...]:
        """The positions of the origin, the target and the owner among the operator's variables."""
        return tuple(map(self.operator.variables.index, filter(None, (self.origin, self.target, self.owner))))

    @property
    def gauge(self) -> Gauge | None:
        """The operator's, if it is for this track."""
        gauge = self.operator.gauge
        return gauge if gauge and gauge.resource.track == self.track else None

    @property
    def levels(self) -> set[str]:
        """The variables for the levels of the resource that it uses up."""
        return {*filter(None, (gauge.before, gauge.after))} if (gauge := self.gauge) else set()


def shifts_of(operator: Operator) -> Iterator[Shift]:
    for old in operator.deletes:
        for new in operator.adds:
            if old[0] == new[0] and len(old) <= 3 and Literal(old) in operator.precondition:
                differences = [pair for pair in zip(old, new, strict=True) if pair[0] != pair[1]]
                terms = {*old[1:], *new[1:]}
                if len(differences) == 1 and len(terms) == len(old) and terms <= set(operator.variables):
                    yield Shift(operator, old, *differences[0])


def move_of(operator: Operator) -> Shift | None:
    """The operator as a move, if its deletes all come back as its adds with one shift's two ends swapped.

    It may also update numbers, and go down the levels of its resource. One that may slip counts as it is intended.
    """
    operator = operator.intended or operator
    if operator.guard or operator.rest.predicates:
        return None
    gauge = operator.gauge
    holder = gauge.resource.levels[0] if gauge and gauge.resource.levels and gauge.after else None
    if holder and gauge and not {gauge.before, gauge.after}.isdisjoint(gauge.use):  # Then no edge has a use of its own.
        return None
    adds, deletes = ({atom for atom in atoms if atom[0] != holder} for atoms in (operator.adds, operator.deletes))
    for shift in sorted(shifts_of(operator), key=lambda shift: -len(shift.atom)):
        swap = {shift.origin: shift.target, shift.target: shift.origin}
        if shift.atom in deletes and {Literal(atom).ground(swap).atom for atom in deletes} == adds:
            return shift
    return None


def moves_of(task: Task) -> list[Shift]:
    return [move for move in map(move_of, task.operators) if move]


def map_literals(shift: Shift, fluents: set[str]) -> list[Literal]:
    """The static part of the precondition, which decides between which objects the shift is ever possible."""
    levels = shift.levels
    return [
        each for each in shift.operator.precondition if each.atom[0] not in fluents and levels.isdisjoint(each.atom)
    ]


def is_anywhere(shift: Shift, fluents: set[str]) -> bool:
    """Whether the map gives all origins the same targets."""
    return not any(
        shift.origin in atom[1:] and len(atom) > 2 and positive and atom[0] != "="
        for atom, positive in map_literals(shift, fluents)
    )


def map_of(store: Store, symbols: Symbols, literals: Sequence[Literal], wanted: Sequence[str]) -> Ints:
    """The distinct values of the `wanted` variables, sorted, under the literals that are connected to them."""
    variables = list(wanted)
    for _ in literals:
        linked = [atom for atom, positive in literals if positive and not set(variables).isdisjoint(atom[1:])]
        variables = list(dict.fromkeys([*variables, *(term for atom in linked for term in _variables(atom, symbols))]))
    query = [literal for literal in literals if set(_variables(literal.atom, symbols)) <= set(variables)]
    rows = Matcher(compile_conjunctions([(variables, query)], symbols), len(variables)).matches(store, MAX_EDGES)
    if rows is None:
        raise LimitError(f"an action moves on a map with more edges than the limit of {MAX_EDGES:,}.")
    rows = rows[:, 1 : 1 + len(wanted)]
    distinct: Ints = rows[np.diff(rows, axis=0, prepend=-1).any(axis=1)]
    return distinct


def _variables(atom: Atom, symbols: Symbols) -> list[str]:
    return [term for term in atom[1:] if term not in symbols.object_ids]
