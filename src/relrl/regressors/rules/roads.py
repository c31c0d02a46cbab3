"""Travel: the cheapest ways by which moves alone can bring something to each place."""

from dataclasses import dataclass

import numpy as np

from relrl.base.arrays import Flags, Floats, Ints
from relrl.base.bundles import Bundle
from relrl.base.errors import LimitError
from relrl.base.kernels import kernel, routine
from relrl.features.centred.scene import Scene
from relrl.logic.matcher import satisfied
from relrl.logic.operators import Task
from relrl.logic.queries import Conjunctions, Literal, compile_conjunctions
from relrl.logic.shifts import MAX_DISTANCES, Shift, Track, is_anywhere, map_literals, map_of, move_of
from relrl.logic.store import HEAD, LENGTH, NEXT, Store, list_of
from relrl.logic.symbols import Symbols
from relrl.regressors.rules.prices import Prices, price

TRACK, OPERATOR, ORIGIN, TARGET, OWNER = range(5)
RELATION, PLACE_COLUMN, OWNER_COLUMN, TARGETS = range(4)
MOVE, EDGE, PREVIOUS = range(3)
CHECKED_AT, START_ATOM = 0, 1
UNEVEN = 2**30


@dataclass(eq=False)
class Roads(Bundle):
    """A row of the last three tables belongs to one owner on one track. It is worked out when it is asked for."""

    moves: Ints  # [move, TRACK, OPERATOR, or the variable of its ORIGIN, TARGET or OWNER]
    spans: Ints  # [move, origin, 0 or 1]: the range of its edges
    edges: Ints  # [edge, variable]: all but the owner and the origin
    checks: Conjunctions  # For each move, what its edges do not vouch for.
    tracks: Ints  # [track, column]. TARGETS counts the places to go to, or is UNEVEN if moves differ in cost.
    is_target: Flags  # [track, object]
    watched: Flags  # [track, relation]: whether the checks depend on it
    rows: Ints  # [track, owner], or -1 if it cannot move. A track without owners uses object 0.
    binding: Ints
    queued: Flags  # [object]
    costs: Floats  # [row, place]
    ways: Ints  # [row, place, the MOVE, EDGE or PREVIOUS place by which it is reached]
    stamps: Ints  # [row, CHECKED_AT or START_ATOM]


def moves_of(task: Task) -> list[Shift]:
    return [move for move in map(move_of, task.operators) if move]


def tracks_of(task: Task) -> list[Track]:
    return sorted({move.track for move in moves_of(task)})


def possible_objects(store: Store, symbols: Symbols, literals: list[Literal], term: str | None) -> Ints:
    """The objects that the static `literals` about `term` alone leave for it."""
    if term is None or term in symbols.object_ids:
        return np.array([0 if term is None else symbols.object_ids[term]])
    return map_of(store, symbols, [literal for literal in literals if literal.atom[1:] == (term,)], [term])[:, 0]


def new_roads(task: Task, store: Store, symbols: Symbols) -> Roads:
    moves, tracks, fluents, objects = moves_of(task), tracks_of(task), task.fluents, len(symbols.objects)
    width = max((len(operator.variables) for operator in task.operators), default=0)
    spans = np.zeros((len(moves), objects, 2), np.int64)
    is_target, movable = np.zeros((2, len(tracks), objects), np.bool_)
    watched = np.zeros((len(tracks), len(symbols.names)), np.bool_)
    blocks, checks, table = [np.zeros((0, width), np.int32)], [], []
    for number, move in enumerate(moves):
        track, variables = tracks.index(move.track), move.operator.variables
        edges, spans[number] = _edges(move, store, symbols, fluents, width)
        spans[number] += sum(map(len, blocks))
        blocks.append(edges)
        checks.append((variables, _checks(move, fluents)))
        is_target[track, edges[:, variables.index(move.target)]] = True
        movable[track, possible_objects(store, symbols, map_literals(move, fluents), move.owner)] = True
        watched[track, [symbols.name_ids[atom[0]] for atom, _ in checks[-1][1] if atom[0] in fluents]] = True
        table.append([track, task.operators.index(move.operator), *move.variables, -1][: OWNER + 1])
    rows = int(movable.sum())
    if rows * objects > MAX_DISTANCES:
        raise LimitError(f"the objects that can move, times all objects, are more than the limit of {MAX_DISTANCES:,}.")
    about = [
        [symbols.name_ids[name], 1 + position, (2 - position) * (task.arities[name] - 1), targets]
        for (name, position), targets in zip(tracks, is_target.sum(axis=1), strict=True)
    ]
    for number, track_of in enumerate(tracks):
        operators = [move.operator for move in moves if move.track == track_of]
        if len({operator.cost for operator in operators}) > 1 or any(operator.cost_terms for operator in operators):
            about[number][TARGETS] = UNEVEN
    return Roads(
        moves=np.array(table, np.int64).reshape(-1, OWNER + 1),
        spans=spans,
        edges=np.concatenate(blocks),
        checks=compile_conjunctions(checks, symbols),
        tracks=np.array(about, np.int64).reshape(-1, TARGETS + 1),
        is_target=is_target,
        watched=watched,
        rows=np.where(movable, movable.cumsum().reshape(movable.shape) - 1, -1),
        binding=np.zeros(width, np.int32),
        queued=np.zeros(objects, np.bool_),
        costs=np.zeros((rows, objects)),
        ways=np.zeros((rows, objects, 3), np.int32),
        stamps=np.zeros((rows, 2), np.int64),
    )


def _edges(move: Shift, store: Store, symbols: Symbols, fluents: set[str], width: int) -> tuple[Ints, Ints]:
    """The move's edges, and each origin's range of them. Where it can go anywhere, all origins share one range."""
    variables, places = move.operator.variables, np.arange(len(symbols.objects))
    anywhere = is_anywhere(move, fluents)
    wanted = [move.origin] * (not anywhere) + [each for each in variables if each not in (move.origin, move.owner)]
    found = map_of(store, symbols, map_literals(move, fluents), wanted)
    edges = np.zeros((len(found), width), np.int32)
    edges[:, [variables.index(variable) for variable in wanted]] = found
    if anywhere:
        return edges, np.array([0, len(edges)])
    return edges, np.column_stack([np.searchsorted(found[:, 0], places), np.searchsorted(found[:, 0], places + 1)])


def _checks(move: Shift, fluents: set[str]) -> list[Literal]:
    loose = {move.owner, move.origin} if is_anywhere(move, fluents) else {move.owner}
    return [
        literal
        for literal in move.operator.precondition
        if (literal.atom[0] in fluents or not loose.isdisjoint(literal.atom[1:]))
        and not (literal.positive and literal.atom in move.operator.deletes and move.origin in literal.atom[1:])
    ]


@kernel
def fresh_row(scene: Scene, roads: Roads, prices: Prices, track: int, owner: int) -> int:
    """The owner's row, brought up to date, or -1 if it cannot move."""
    row = roads.rows[track, owner]
    if row >= 0 and roads.stamps[row, CHECKED_AT] != scene.clock:
        _refresh(scene, roads, prices, track, owner)
    return int(row)


@routine
def _refresh(scene: Scene, roads: Roads, prices: Prices, track: int, owner: int) -> None:
    store, row = scene.store, roads.rows[track, owner]
    starts = store.lists[list_of(store, roads.tracks[track, RELATION], roads.tracks[track, OWNER_COLUMN], owner)]
    start = starts[HEAD] if starts[LENGTH] == 1 else 0
    stale = start == 0 or start != roads.stamps[row, START_ATOM]
    for relation in range(roads.watched.shape[1]):
        stale |= roads.watched[track, relation] and scene.changed_at[relation] >= roads.stamps[row, CHECKED_AT]
    roads.stamps[row, CHECKED_AT], roads.stamps[row, START_ATOM] = scene.clock, start
    if stale:
        _explore(scene, roads, prices, track, owner, starts[HEAD])


@kernel
def _explore(scene: Scene, roads: Roads, prices: Prices, track: int, owner: int, atom: int) -> None:
    """Shortest ways by a queue of places whose cost has fallen: breadth-first search, where costs are even."""
    store, queue, binding, about = scene.store, scene.queue, roads.binding, roads.tracks[track]
    costs, ways = roads.costs[roads.rows[track, owner]], roads.ways[roads.rows[track, owner]]
    missing, head, tail, waiting = about[TARGETS], 0, 0, 0
    for place in range(len(costs)):
        costs[place], roads.queued[place] = np.inf, False
    while atom:
        place = store.rows[atom, about[PLACE_COLUMN]]
        costs[place], queue[tail], tail, waiting = 0.0, place, _after(tail, queue), waiting + 1
        missing -= roads.is_target[track, place]
        atom = store.links[atom, about[OWNER_COLUMN], NEXT]
    while waiting and missing:
        origin, head, waiting = queue[head], _after(head, queue), waiting - 1
        roads.queued[origin] = False
        for move in range(len(roads.moves)):
            if roads.moves[move, TRACK] != track:
                continue
            for edge in range(roads.spans[move, origin, 0], roads.spans[move, origin, 1]):
                place = roads.edges[edge, roads.moves[move, TARGET]]
                if costs[place] < np.inf and about[TARGETS] != UNEVEN:
                    continue
                bind_move(roads, move, edge, origin, owner, binding)
                if not _passes(scene, roads, move):
                    continue
                cost = costs[origin] + price(prices, store, roads.moves[move, OPERATOR], binding)
                if cost < costs[place]:
                    missing -= costs[place] == np.inf
                    costs[place], ways[place, MOVE], ways[place, EDGE], ways[place, PREVIOUS] = cost, move, edge, origin
                    if not roads.queued[place]:
                        roads.queued[place], queue[tail], tail, waiting = True, place, _after(tail, queue), waiting + 1


@kernel
def _after(index: int, ring: Ints) -> int:
    return index + 1 if index + 1 < len(ring) else 0


@kernel
def bind_move(roads: Roads, move: int, edge: int, origin: int, owner: int, binding: Ints) -> None:
    for variable in range(roads.edges.shape[1]):
        binding[variable] = roads.edges[edge, variable]
    binding[roads.moves[move, ORIGIN]] = origin
    if roads.moves[move, OWNER] >= 0:
        binding[roads.moves[move, OWNER]] = owner


@kernel
def _passes(scene: Scene, roads: Roads, move: int) -> bool:
    for literal in range(roads.checks.starts[move], roads.checks.starts[move + 1]):  # noqa: SIM110
        if not satisfied(scene.store, roads.checks.literals, literal, roads.binding, scene.row):
            return False
    return True
