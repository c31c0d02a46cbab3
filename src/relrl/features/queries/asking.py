"""Answering queries by the compiled join: all of a list, or those on the way down a tree."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from relrl.base.arrays import Flags, Ints, with_room
from relrl.base.bundles import Bundle
from relrl.base.clock import checkpoint
from relrl.base.kernels import kernel, routine
from relrl.features.queries.boards import ASKED, ASKED_ATOM, Boards
from relrl.features.queries.language import Query
from relrl.logic.atoms import Action, Atom, State
from relrl.logic.join import DEPTH, FINISHED, STEPS_PER_CALL, new_cursor, seed, step
from relrl.logic.queries import EQUALITY, TERMS, Conjunctions, term_of
from relrl.logic.store import Store, intern, toggle
from relrl.worlds.situations import Situation

TEST, NO, YES = 0, 1, 2
"""The columns of a table of nodes: the number of a node's query, and the nodes that its answers lead to."""
LEAF = BEGIN = -1
CELLS_AT_ONCE = 200_000


class Pair(Protocol):
    """An action in a state, as an example has them."""

    @property
    def state(self) -> State: ...
    @property
    def action(self) -> Atom: ...
    @property
    def goal(self) -> State: ...
    @property
    def facts(self) -> State: ...


@dataclass(eq=False)
class _Cursor(Bundle):
    """A `Cursor` that reaches the kernel as one pointer."""

    place: Ints
    levels: Ints
    binding: Ints
    bound_at: Ints
    settled_at: Ints
    row: Ints


class Tests:
    """Numbered queries about one kind of action."""

    def __init__(self, boards: Boards, action: Action) -> None:
        self._boards, self._action = boards, action
        self._numbers: dict[Query, int] = {}
        self._table = Conjunctions(np.zeros((0, TERMS + max(2, action.arity)), np.int32), np.zeros(1, np.int32))
        self._waiting: list[list[list[int]]] = []
        self._variables = action.arity
        self._cursor: _Cursor | None = None
        boards.allow_arguments(action.arity)

    def number(self, query: Query) -> int:
        if (number := self._numbers.get(query)) is None:
            self._waiting.append(self._literals(query))
            number = self._numbers[query] = len(self._numbers)
        return number

    def descend(self, situation: Situation, actions: Sequence[Atom], nodes: Ints, roots: Ints) -> Ints:
        """For each of the actions and each of the roots, the leaf that it comes to."""
        board = self._boards.board(situation.state, situation.goal, situation.facts)
        return self._run(board.rows, [0, len(board.rows)], board.numbers(actions), len(actions), nodes, roots)

    def descend_each(self, pairs: Iterable[Pair], nodes: Ints, roots: Ints) -> Iterator[Ints]:
        """Likewise for actions that each have their own state. They come some at a time."""
        waiting = iter(pairs)
        while True:
            rows, starts, arguments = [], [0], list[int]()
            for pair in waiting:
                board = self._boards.board(pair.state, pair.goal, pair.facts)
                rows.append(board.rows)
                starts.append(starts[-1] + len(board.rows))
                arguments += board.numbers([pair.action])
                if starts[-1] + len(starts) * len(roots) > CELLS_AT_ONCE:
                    break
            if not rows:
                return
            yield self._run(np.concatenate(rows), starts, arguments, len(rows), nodes, roots)

    def _run(self, rows: Ints, starts: list[int], arguments: list[int], actions: int, nodes: Ints, roots: Ints) -> Ints:
        if self._waiting:
            self._tabulate()
        if not (cursor := self._cursor):
            cursor = self._cursor = _Cursor(*new_cursor(self._table, self._variables))
        store, reached, done = self._boards.lend_store(len(rows)), roots[None].repeat(actions, 0), BEGIN
        asked, cursor.place[DEPTH] = (rows, np.array(starts), np.array(arguments, np.int32)), FINISHED
        while (done := _descend(store, self._table, cursor, nodes, *asked, reached, done)) < reached.size:
            checkpoint()
        self._boards.take_back(store)
        return reached

    def _literals(self, query: Query) -> list[list[int]]:
        """The first binds the action's arguments."""
        arity = self._action.arity
        literals, others = [[True, ASKED, arity, *map(term_of, range(arity))]], set[int]()
        for predicate, variables in query:
            literals.append([True, self._boards.number(predicate), len(variables), *map(term_of, variables)])
            others.update(variables)
        self._variables = max(self._variables, 1 + max(others, default=-1))
        pairs = ((other, argument) for other in sorted(others) if other >= arity for argument in range(arity))
        return literals + [[False, EQUALITY, 2, term_of(other), term_of(argument)] for other, argument in pairs]

    def _tabulate(self) -> None:
        table, first = self._table, len(self._numbers) - len(self._waiting)
        rows = [row for literals in self._waiting for row in literals]
        if (lacking := max(map(len, rows)) - table.literals.shape[1]) > 0:
            table.literals = np.pad(table.literals, ((0, 0), (0, lacking)))
        starts, width = np.cumsum([table.starts[first], *map(len, self._waiting)]), table.literals.shape[1]
        table.starts, table.literals = (
            with_room(table.starts, first + len(starts)),
            with_room(table.literals, starts[-1]),
        )
        table.starts[first : first + len(starts)] = starts
        table.literals[starts[0] : starts[-1]] = [row + [0] * (width - len(row)) for row in rows]
        self._cursor, self._waiting = None, []


class Batch:
    """Queries that are all asked at once. Each is a tree of one node, whose leaves are the nodes 0 and 1."""

    def __init__(self, boards: Boards, action: Action, tests: Sequence[Query]) -> None:
        self.tests, self._table = tests, Tests(boards, action)
        self.lengths = np.array([*map(len, tests)], np.int64)
        nodes = [(LEAF, 0, 0), (LEAF, 0, 0), *((self._table.number(test), 0, 1) for test in tests)]
        self._nodes, self._roots = np.array(nodes, np.int32), np.arange(2, len(nodes), dtype=np.int32)

    def ask(self, situation: Situation, actions: Sequence[Atom]) -> Flags:
        """For each of the actions, which of the queries hold."""
        return self._table.descend(situation, actions, self._nodes, self._roots).astype(np.bool_)

    def ask_each(self, pairs: Iterable[Pair]) -> Flags:
        """For each of the pairs, of which there is at least one, which of the queries hold."""
        parts = self._table.descend_each(pairs, self._nodes, self._roots)
        return np.concatenate([part.astype(np.bool_) for part in parts])


@routine
def _toggle_board(store: Store, rows: Ints, starts: Ints, board: int) -> None:
    for row in range(starts[board], starts[board + 1]):
        toggle(store, intern(store, rows[row]))


@kernel
def _descend(
    store: Store, queries: Conjunctions, cursor: Any, nodes: Ints,
    rows: Ints, starts: Ints, arguments: Ints, reached: Ints, done: int,
) -> int:  # fmt: skip
    """Move the entries of `reached` down, until it is time to return. Returns how many are done.

    The actions have one board together or one each, whose `rows` are true while it is their turn.
    """
    steps, (actions, roots) = 0, reached.shape
    if done == BEGIN and reached.size:
        _toggle_board(store, rows, starts, 0)
    done = max(done, 0)
    while done < reached.size:
        action, arity = done // roots, len(arguments) // actions
        for position in range(arity):
            store.rows[ASKED_ATOM, 1 + position] = arguments[action * arity + position]
        for root in range(done % roots, roots):
            while nodes[reached[action, root], TEST] != LEAF:
                query, steps = nodes[reached[action, root], TEST], steps + 1
                if steps > STEPS_PER_CALL:
                    return done
                if cursor.place[DEPTH] == FINISHED:
                    seed(cursor, query, queries.starts[query], ASKED_ATOM)
                holds = step(store, queries, cursor)
                if holds or cursor.place[DEPTH] == FINISHED:
                    reached[action, root] = nodes[reached[action, root], YES if holds else NO]
                    cursor.place[DEPTH] = FINISHED
            done += 1
        if action + 1 == actions:
            _toggle_board(store, rows, starts, len(starts) - 2)
        elif len(starts) > 2:
            _toggle_board(store, rows, starts, action)
            _toggle_board(store, rows, starts, action + 1)
    return done
