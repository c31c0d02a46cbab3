"""Macro-actions: where an action needs something to be at a place, it first travels there by the cheapest moves."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Ints, as_int
from relrl.base.bundles import Bundle
from relrl.base.kernels import kernel, routine
from relrl.logic.arithmetic import is_test
from relrl.logic.queries import Conjunctions, Literal, compile_conjunctions, object_of
from relrl.logic.unification import substitute
from relrl.planning.costs import Costs
from relrl.planning.gauges import AFTER, BEFORE, OWNER, TRACK, Gauges, set_levels
from relrl.planning.moves import Shift, Track, move_of
from relrl.planning.shortest_paths import (
    EDGE,
    IMMOBILE,
    MOVE,
    NONE,
    OPERATOR,
    OWNER_COLUMN,
    PLACE_COLUMN,
    PREVIOUS,
    ShortestPaths,
    bind_move,
    explore,
    fresh_row,
    is_known,
    level_at,
    new_paths,
    possible_objects,
    tracks_of,
)
from relrl.planning.state_space import StateSpace, attempt
from relrl.planning.task import Operator

JOIN, TEST, TRAVEL, VACATED, VACATOR = range(5)
"""A JOIN literal is positive and must hold now, so its atoms can offer objects. A TRAVEL literal must be reachable.
A VACATED one, such as that a cell is clear, also passes if the VACATOR after it holds: the traveller stands there."""


class Part(NamedTuple):
    """A literal of a macro-action's precondition."""

    literal: Literal
    role: int
    terms: tuple[str, ...]
    """Those that its test needs."""
    track: int = 0
    place: str | None = None
    owner: str | None = None
    """The terms of a TRAVEL literal."""


@dataclass(eq=False, init=False)
class MacroActions(Bundle):
    """One for each operator. It is written as the action that ends it, and with no `moves` that is all it is."""

    space: StateSpace
    paths: ShortestPaths
    costs: Costs
    preconditions: Conjunctions
    roles: Ints  # [literal]
    tracks: Ints  # [literal]
    gauges: Gauges
    last: Ints  # The action last tried, with the levels that its travel leaves.

    def __init__(self, space: StateSpace, moves: list[Shift]) -> None:
        task, store, symbols, tracks = space.task, space.store, space.predicates, tracks_of(moves)
        self.space, self.paths = space, new_paths(task, moves, store, symbols)
        self.costs, self.gauges = Costs(task, symbols), Gauges(space, moves)
        self.last = np.zeros(space.actions.width, np.int32)
        numbers = {track: number for number, track in enumerate(tracks)}
        self.parts = [[*_parts(each, tracks, numbers, self._journeys(each, numbers))] for each in task.operators]
        literals = [[part.literal for part in parts] for parts in self.parts]
        queries = zip((each.variables for each in task.operators), literals, strict=True)
        self.preconditions = compile_conjunctions(queries, symbols)
        self.roles = np.array([part.role for part in chain(*self.parts)], np.int64)
        self.tracks = np.array([part.track for part in chain(*self.parts)], np.int64)
        self.__post_init__()
        journeys = max((sum(part.role == TRAVEL for part in parts) for parts in self.parts), default=0)
        space.allow_steps(1 + journeys * int(self.paths.is_target.sum(axis=1).max(initial=0)))

    def attempt(self, action: Ints) -> bool:
        """As `attempt_macro`, with all the room that it needs."""
        self.space.grow()
        while not (applies := attempt_macro(self, action)) and self.space.dynamics.machine.lacks:
            self.space.grow()
        return applies

    def steps_of(self, action: Ints) -> Ints:
        """The moves and the action, for a macro-action that can be carried out. The space holds its changes."""
        self.attempt(action)
        return self.space.tried[: self.space.length].copy()

    def as_offered(self, action: Ints) -> Ints:
        """A macro-action has the levels from before its travel. This gives those to one that has others."""
        gauge, action = self.gauges.table[action[0]], action.copy()
        if gauge[BEFORE] != NONE:
            row = fresh_row(self.space.state, self.paths, gauge[TRACK], object_of(gauge[OWNER], action[1:]))
            set_levels(self.gauges, self.paths, action, self.paths.amounts[row])
        return action

    def _journeys(self, operator: Operator, numbers: dict[Track, int]) -> dict[Literal, Track]:
        """The literals of the precondition that moves can make true. A move itself takes no travel."""
        space, journeys = self.space, dict[Literal, Track]()
        static = [literal for literal in operator.precondition if literal.atom[0] not in space.task.fluents]
        needed = [] if move_of(operator) else [literal for literal in operator.precondition if literal.positive]
        ways = [(Track(each.atom[0], position), each) for each in needed for position in (0, 1)]
        for track, literal in sorted(ways, key=itemgetter(0)):
            if track in numbers:
                owner = literal.atom[2 - track.position] if len(literal.atom) == 3 else None
                owners = possible_objects(space.store, space.predicates, static, owner)
                if (self.paths.rows[numbers[track], owners] != IMMOBILE).any():
                    journeys.setdefault(literal, track)
        return journeys


def _parts(
    operator: Operator, tracks: dict[Track, list[Shift]], numbers: dict[Track, int], journeys: dict[Literal, Track]
) -> Iterator[Part]:
    vacators = {
        Literal((atom[0],), positive): literal
        for literal, track in journeys.items()
        for move in tracks[track]
        for atoms, positive in ((move.operator.adds, True), (move.operator.deletes, False))
        for atom in atoms
        if atom[1:] == (move.origin,)
    }
    for literal in operator.precondition:
        name, *terms = literal.atom
        if literal in journeys:
            place = terms.pop(journeys[literal].position)
            yield Part(literal, TRAVEL, literal.atom[1:], numbers[journeys[literal]], place, *terms)
        elif journey := vacators.get(Literal((name,), literal.positive)):
            standing = list(journey.atom)
            standing[1 + journeys[journey].position] = terms[0]
            yield Part(literal, VACATED, tuple(standing[1:]))
            yield Part(Literal(tuple(standing)), VACATOR, ())
        else:
            yield Part(literal, JOIN if literal.positive and not is_test(name) else TEST, tuple(terms))


@routine
def attempt_macro(macros: MacroActions, action: Ints) -> bool:
    """As `attempt`, with the travel first. Where the space lets moves slip, it may end on the way."""
    end = 0
    for column in range(len(macros.last)):
        macros.last[column] = action[column] if column < len(action) else 0
    for literal in range(macros.preconditions.starts[action[0]], macros.preconditions.starts[action[0] + 1]):
        if macros.roles[literal] == TRAVEL:
            end = _write_way(macros, literal, action[1:], end)
    if macros.gauges.table[action[0], BEFORE] != NONE:
        set_levels(macros.gauges, macros.paths, macros.last, left_on_arrival(macros, as_int(action[0]), action[1:]))
    return attempt(macros.space, macros.last, end)


@routine
def left_on_arrival(macros: MacroActions, operator: int, binding: Ints) -> float:
    """Of the resource that the operator has a gauge for. Call it once the way is known."""
    gauge, paths = macros.gauges.table[operator], macros.paths
    owner = object_of(gauge[OWNER], binding)
    row = fresh_row(macros.space.state, paths, gauge[TRACK], owner)
    if row == IMMOBILE:
        return np.inf
    for literal in range(macros.preconditions.starts[operator], macros.preconditions.starts[operator + 1]):
        if macros.roles[literal] == TRAVEL and macros.tracks[literal] == gauge[TRACK]:
            traveller, place = journey(macros, literal, binding)
            if traveller == owner:
                return float(paths.amounts[row] - paths.drains[row, place])
    return float(paths.amounts[row])


@kernel
def journey(macros: MacroActions, literal: int, binding: Ints) -> tuple[int, int]:
    """The owner and the place of a TRAVEL literal. Its atom is left in the state's row."""
    row, about = macros.space.state.row, macros.paths.tracks[macros.tracks[literal]]
    substitute(macros.preconditions.literals, literal, binding, row)
    return row[about[OWNER_COLUMN]] if about[OWNER_COLUMN] else 0, row[about[PLACE_COLUMN]]


@kernel
def _write_way(macros: MacroActions, literal: int, binding: Ints, start: int) -> int:
    """Write the moves that make a TRAVEL literal true into the space's `tried`, from `start`. Returns their end."""
    paths, state, tried, track = macros.paths, macros.space.state, macros.space.tried, macros.tracks[literal]
    owner, goal = journey(macros, literal, binding)
    row = fresh_row(state, paths, track, owner)
    if row == IMMOBILE:
        return start
    while not is_known(paths, track, row, goal):
        explore(state, paths, macros.costs, track, owner)
    place, end = goal, start
    while 0 < paths.costs[row, place] < np.inf:
        place, end = paths.ways[row, place, PREVIOUS], end + 1
    place = goal
    for step in range(end - 1, start - 1, -1):
        way = paths.ways[row, place]
        tried[step, 0], origin = paths.moves[way[MOVE], OPERATOR], way[PREVIOUS]
        bind_move(paths, way[MOVE], way[EDGE], origin, owner, tried[step, 1:])
        gauge = macros.gauges.table[tried[step, 0]]
        if gauge[AFTER] != NONE:
            tried[step, 1 + gauge[BEFORE]] = level_at(paths, track, paths.amounts[row] - paths.drains[row, origin])
            tried[step, 1 + gauge[AFTER]] = level_at(paths, track, paths.amounts[row] - paths.drains[row, place])
        place = origin
    return end
