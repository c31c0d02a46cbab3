"""Answering queries by the compiled join: all of a list, or those on the way down a tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from relrl.base.arrays import Flags, Ints, with_room
from relrl.base.bundles import Bundle
from relrl.base.clock import checkpoint
from relrl.base.kernels import kernel
from relrl.features.queries.boards import ASKED, ASKED_ATOM, Boards
from relrl.features.queries.language import Query, variables_in
from relrl.logic.atoms import Action, Atom
from relrl.logic.join import DEPTH, FINISHED, STEPS_PER_CALL, new_cursor, seed, step
from relrl.logic.queries import EQUALITY, TERMS, Conjunctions, term_of
from relrl.logic.store import Store
from relrl.worlds.situations import Situation

TEST, NO, YES = 0, 1, 2
"""The columns of a table of nodes: the number of a node's query, and the nodes that its answers lead to."""
LEAF = -1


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
            self._waiting.append(list(self._literals(query)))
            self._variables = max(self._variables, variables_in(query, self._action))
            number = self._numbers[query] = len(self._numbers)
        return number

    def descend(self, situation: Situation, actions: Sequence[Atom], nodes: Ints, roots: Ints) -> Ints:
        """For each of the actions and each of the roots, the leaf that it comes to."""
        if self._waiting:
            self._tabulate()
        if not (cursor := self._cursor):
            cursor = self._cursor = _Cursor(*new_cursor(self._table, self._variables))
        (board, store), reached = self._boards.show(situation), roots[None].repeat(len(actions), axis=0)
        arguments, done = board.numbers(actions), 0
        cursor.place[DEPTH] = FINISHED
        while (done := _descend(store, self._table, cursor, nodes, arguments, reached, done)) < reached.size:
            checkpoint()
        return reached

    def _literals(self, query: Query) -> Iterator[list[int]]:
        """The first binds the action's arguments."""
        arguments = range(self._action.arity)
        yield [True, ASKED, len(arguments), *map(term_of, arguments)]
        for predicate, variables in query:
            yield [True, self._boards.number(predicate), predicate.arity, *map(term_of, variables)]
        others = sorted({variable for part in query for variable in part.variables if variable not in arguments})
        for other, argument in product(others, arguments):
            yield [False, EQUALITY, 2, term_of(other), term_of(argument)]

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


@kernel
def _descend(
    store: Store, queries: Conjunctions, cursor: Any, nodes: Ints, arguments: Ints, reached: Ints, done: int
) -> int:
    """Move the entries of `reached` down, after those `done`, until it is time to return. Returns how many are done."""
    steps, roots = 0, reached.shape[1]
    while done < reached.size:
        action = done // roots
        for position in range(arguments.shape[1]):
            store.rows[ASKED_ATOM, 1 + position] = arguments[action, position]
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
    return done
