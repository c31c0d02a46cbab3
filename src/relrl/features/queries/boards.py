"""Situations as tables of the atoms that queries speak of, and a store in which kernels make one at a time true."""

from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

import numpy as np

from relrl.base.arrays import Ints
from relrl.base.clock import checkpoint
from relrl.base.errors import LimitError
from relrl.base.files import MEGABYTE
from relrl.features.expressions.tree import Relation
from relrl.features.queries.language import Chain, Predicate
from relrl.logic.atoms import Atom, State
from relrl.logic.store import Store, reserve, store_of

MAX_ATOMS = 2_000_000
BYTES_KEPT = 30 * MEGABYTE
BYTES_PER_ATOM, BYTES_PER_BOARD = 100, 1000
SPARE_ATOMS = 100_000
"""A store that has met this many atoms more than are asked about is replaced."""
ASKED, ASKED_ATOM = 0, 1
"""The store's first predicate, and its one atom. Its row is room for the arguments of the action asked about."""

Tuples: TypeAlias = list[tuple[str, ...]]


class Board(NamedTuple):
    objects: dict[str, int]
    rows: Ints
    bytes: int

    def numbers(self, actions: Iterable[Atom]) -> list[int]:
        """Of their arguments. One spare number stands for all the objects that are in no atom."""
        number, spare = self.objects.get, len(self.objects)
        return [number(name, spare) for action in actions for name in action[1:]]


class Boards:
    """A board has the atoms of the predicates that have been given a number. Those last used are kept."""

    def __init__(self) -> None:
        self._numbers: dict[Predicate, int] = {}
        self._arities = [0]
        self._constants: dict[tuple[str, str, int], Tuples] = {}
        self._kept: OrderedDict[tuple[State, State, State], Board] = OrderedDict()
        self._bytes = 0
        self._most_objects = 0
        self._store: Store | None = None

    def number(self, predicate: Predicate) -> int:
        if predicate not in self._numbers:
            self._numbers[predicate] = len(self._arities)
            self._arities.append(predicate.arity)
            if isinstance(predicate, Relation) and (constant := predicate.constant) is not None:
                self._constants[predicate.status, predicate.name, 1] = [(constant,)]
            self._kept.clear()
            self._bytes, self._store = 0, None
        return self._numbers[predicate]

    def allow_arguments(self, count: int) -> None:
        if count > self._arities[ASKED]:
            self._arities[ASKED], self._store = count, None

    def lend_store(self, atoms: int) -> Store:
        """One that has no true atom, and room for so many. If a limit cuts in, it is not given back."""
        store, self._store = self._store, None
        if store is None or store.atoms > SPARE_ATOMS + atoms:
            store = store_of(self._arities, self._most_objects + 1, np.zeros((1, 1 + self._arities[ASKED]), np.int32))
        reserve(store, atoms)
        return store

    def take_back(self, store: Store) -> None:
        self._store = store

    def board(self, state: State, goal: State, facts: State) -> Board:
        if board := self._kept.get(key := (state, goal, facts)):
            self._kept.move_to_end(key)
            return board
        checkpoint()
        board = self._kept[key] = self._new_board(state, goal, facts)
        self._bytes += board.bytes
        if len(board.objects) > self._most_objects:
            self._most_objects, self._store = len(board.objects), None
        while self._bytes > BYTES_KEPT and len(self._kept) > 2:
            self._bytes -= self._kept.popitem(last=False)[1].bytes
        return board

    def _new_board(self, state: State, goal: State, facts: State) -> Board:
        true, groups = state | facts, defaultdict[tuple[str, str, int], Tuples](list)
        for status, atoms in (("true", true), ("open", goal - true), ("done", goal & true)):
            for atom in atoms:
                groups[status, atom[0], len(atom) - 1].append(atom[1:])
        groups.update(self._constants)
        objects, cells, width = dict[str, int](), list[int](), 1 + max(self._arities[1:], default=0)
        for predicate, number in self._numbers.items():
            padding = [0] * (width - 1 - self._arities[number])
            for names in _tuples(predicate, groups):
                cells.append(number)
                for name in names:
                    cells.append(objects.setdefault(name, len(objects)))
                cells += padding
                if len(cells) > MAX_ATOMS * width:
                    raise LimitError(f"a state has more atoms for a tree's tests than the limit of {MAX_ATOMS:,}.")
        rows = np.array(cells, np.int32).reshape(-1, width)
        return Board(objects, rows, BYTES_PER_BOARD + rows.nbytes + BYTES_PER_ATOM * (len(state) + len(objects)))


def _tuples(predicate: Predicate, groups: Mapping[tuple[str, str, int], Tuples]) -> Iterable[tuple[str, ...]]:
    if isinstance(predicate, Relation):
        return groups.get((predicate.status, predicate.name, predicate.arity), ())
    found = sorted(_tuples(predicate.step, groups))
    following = {pair[0]: pair[1] for pair in found}
    if isinstance(predicate, Chain):
        return ((start, end) for start in following for end in _chain(following, start))
    lengths = {obj: len([*_chain(following, obj)]) for obj in {obj for pair in found for obj in pair}}
    return ((one, other) for one in lengths for other in lengths if lengths[one] > lengths[other])


def _chain(following: dict[str, str], obj: str) -> Iterator[str]:
    seen = set()
    while obj in following and (obj := following[obj]) not in seen:
        seen.add(obj)
        yield obj
