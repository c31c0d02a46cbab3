"""Fixed lists of a world's atoms and actions, which give Gymnasium's spaces their size."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple, Protocol, runtime_checkable

from relrl.base.errors import LimitError
from relrl.base.seeds import stream
from relrl.logic.atoms import Atom
from relrl.logic.queries import Literal
from relrl.worlds.pddl.problem_world import ProblemWorld
from relrl.worlds.pddl.simulator import Simulator
from relrl.worlds.protocol import HasProblems, World
from relrl.worlds.situations import Situation
from relrl.worlds.walks import random_walks

MAX_ENTRIES = 1_000_000
OPEN_ENDED = 0.02
"""Walks have not found all the actions if over this share of those that they were offered came only once."""
MANY_NAMES = 1000
SPARE_IF_OPEN_ENDED = 4096


@runtime_checkable
class Lists(Protocol):
    """A world that knows all that it can show."""

    def all_atoms(self) -> Iterable[Atom]:
        """The atoms of any state, and the facts."""

    def all_actions(self) -> Iterable[Atom]: ...


class Tables(NamedTuple):
    atoms: Iterable[Atom]
    actions: Iterable[Atom]
    spare_actions: int
    """Room for the legal actions of one state that `actions` may lack."""


def shown(situation: Situation) -> Iterator[Atom]:
    """The atoms of an observation, less the facts."""
    yield from situation.state
    yield from map(_as_goal, situation.goal)


def tables_of(world: World) -> Tables:
    """The tables are lazy: one that is too large costs nothing unless it is used."""
    members = list(world.problems.values()) if isinstance(world, HasProblems) else [world]
    parts = [_tables_of_problem(member) for member in members]
    return Tables(
        (atom for part in parts for atom in part.atoms),
        (action for part in parts for action in part.actions),
        max(part.spare_actions for part in parts),
    )


def listed(entries: Iterable[Atom], kind: str) -> list[Atom]:
    """Sorted, so that an index means the same in every process."""
    unique: set[Atom] = set()
    for entry in entries:
        unique.add(entry)
        _require_room(len(unique), kind)
    return sorted(unique)


def _require_room(size: int, kind: str) -> None:
    if size > MAX_ENTRIES:
        raise LimitError(
            f"this world has more possible {kind} than an environment's limit of {MAX_ENTRIES:,}. Use a smaller one, "
            f"or list those that matter in {kind}= and leave room for the others with spare_{kind}=."
        )


def _tables_of_problem(world: World) -> Tables:
    if isinstance(world, ProblemWorld) and not world.problem.chances:
        return Tables(_pddl_atoms(world), _pddl_actions(world), 0)
    if isinstance(world, Lists):
        return Tables(world.all_atoms(), world.all_actions(), 0)
    atoms: set[Atom] = set()
    offers: Counter[Atom] = Counter()
    most = 1
    for episode, outcome in random_walks(world, stream(0, "tables")):
        situation = episode.situation
        atoms.update(shown(situation), () if outcome else situation.facts)
        offers.update(situation.actions)
        most = max(most, len(situation.actions))
    if _is_open_ended(offers):
        return Tables(_widened(atoms, [], "atoms"), (), max(SPARE_IF_OPEN_ENDED, 2 * most))
    return Tables(_widened(atoms, offers, "atoms"), _widened(offers, atoms, "actions"), most)


def _is_open_ended(offers: Counter[Atom]) -> bool:
    """As for backgammon's moves: each has a name of its own, and the walks kept meeting new ones (Good-Turing)."""
    names = {name for action in offers for name in action[1:]} | {action[0] for action in offers}
    once = sum(count == 1 for count in offers.values())
    return len(names) > MANY_NAMES and once > OPEN_ENDED * offers.total()


def _widened(seen: Collection[Atom], others: Iterable[Atom], kind: str) -> Iterator[Atom]:
    """Each predicate over all the objects of its places. Places that share an object are taken to share all."""
    places: defaultdict[tuple[bool, str, int, int], set[str]] = defaultdict(set)
    for is_seen, atoms in ((True, seen), (False, others)):
        for name, *objects in atoms:
            for position, obj in enumerate(objects):
                places[is_seen, name, len(objects), position].add(obj)
    types: list[set[str]] = []
    for members in places.values():
        joined = members.union(*(each for each in types if not each.isdisjoint(members)))
        types = [joined, *(each for each in types if each.isdisjoint(members))]
    type_of = {obj: each for each in types for obj in each}
    for name, *objects in {(atom[0], len(atom)): atom for atom in seen}.values():
        yield from _ground(name, [type_of[obj] for obj in objects], kind)


def _ground(name: str, fillers: Sequence[Collection[str]], kind: str) -> Iterator[Atom]:
    _require_room(math.prod(map(len, fillers)), kind)
    return product([name], *fillers)


def _as_goal(atom: Atom) -> Atom:
    return (f"goal {atom[0]}", *atom[1:])


def _pddl_atoms(world: ProblemWorld) -> Iterator[Atom]:
    problem, static = world.problem, {atom[0] for atom in world.facts}
    yield from (*world.facts, *problem.init, *map(_as_goal, world.goal))
    # A part of the goal that is no literal is an atom of a derived predicate, which the domain does not declare.
    yield from (atom for atom, _ in world.task.goal if atom[0] not in problem.domain.predicates and atom[0] != "=")
    for name, signature in problem.domain.predicates.items():
        if name not in static:
            yield from _ground(name, [*map(problem.objects_of, signature)], "atoms")


def _pddl_actions(world: ProblemWorld) -> Iterator[Atom]:
    """Those that would be applicable if only the static part of their preconditions counted."""
    problem, static = world.problem, {"=", *(atom[0] for atom in world.facts)}

    def is_static(condition: object) -> bool:
        return isinstance(condition, Literal) and condition.atom[0] in static

    schemas = {
        name: replace(schema, precondition=tuple(filter(is_static, schema.precondition)))
        for name, schema in problem.domain.schemas.items()
    }
    simulator = Simulator(replace(problem, domain=replace(problem.domain, schemas=schemas)))
    try:
        actions = simulator.actions(simulator.initial)
    except LimitError:
        _require_room(MAX_ENTRIES + 1, "actions")
        raise
    _require_room(len(actions), "actions")
    yield from actions
