"""Finding every binding under which a conjunction holds in a store.

A backtracking join. At each level it tests the literals whose terms are all bound, then branches on the
positive literal with the fewest candidate atoms in the present state. Every variable must occur in a positive
literal other than an equality or a comparison.
"""

from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Ints, with_room
from relrl.base.clock import checkpoint
from relrl.base.kernels import kernel
from relrl.logic.queries import ARITY, TERMS, UNBOUND, Conjunctions, object_of, variable_of
from relrl.logic.store import HEAD, LENGTH, Store, next_atom
from relrl.logic.unification import agrees, narrowest_list, offers_objects, satisfied

LITERAL, COLUMN, CANDIDATE = 0, 1, 2
QUERY, DEPTH = 0, 1
OPEN = 2**30  # The level of a variable that is not bound, or a literal that is not settled.
FAILED, MATCHED, BRANCHED = 0, 1, 2
FINISHED = -1
STEPS_PER_CALL = 1_000_000  # Some tens of milliseconds, so that Ctrl-C and time limits are heard.


class Cursor(NamedTuple):
    """A search in progress. Level 0 binds nothing, or a seed; each deeper level tries the atoms of one list."""

    place: Ints  # [QUERY or DEPTH]
    levels: Ints  # [level, LITERAL, COLUMN or CANDIDATE]
    binding: Ints  # [variable]: its object, or UNBOUND
    bound_at: Ints  # [variable]: the level that bound it
    settled_at: Ints  # [literal]: the level that matched or tested it
    row: Ints  # Room for one atom.


def new_cursor(queries: Conjunctions, variables: int) -> Cursor:
    return Cursor(
        place=np.zeros(2, np.int32),
        levels=np.zeros((variables + 1, 3), np.int32),
        binding=np.zeros(variables, np.int32),
        bound_at=np.zeros(variables, np.int32),
        settled_at=np.zeros(len(queries.literals), np.int32),
        row=np.zeros(queries.literals.shape[1], np.int32),
    )


class Matcher:
    """Runs a fixed set of queries, each with at most `variables` variables."""

    def __init__(self, queries: Conjunctions, variables: int) -> None:
        self._queries = queries
        self._cursor = new_cursor(queries, variables)
        self._found: Ints = np.zeros((256, 1 + variables), np.int32)

    def matches(self, store: Store, most: int) -> Ints | None:
        """Sorted rows of a query's number and its binding, or None if there are more than `most`.

        They are sorted because the order of the store's lists depends on its history.
        """
        self._cursor.place[:] = 0
        count = _search(store, self._queries, self._cursor, self._found, 0)
        while count <= most and self._cursor.place[QUERY] < len(self._queries.starts) - 1:
            checkpoint()
            self._found = with_room(self._found, count + 1)
            count = _search(store, self._queries, self._cursor, self._found, count)
        if count > most:
            return None
        rows = np.empty((count, self._found.shape[1]), np.int32)
        _sort_rows(self._found, rows, np.empty((2, count), np.int32), np.empty(257, np.int32))
        return rows


@kernel
def _search(store: Store, queries: Conjunctions, cursor: Cursor, found: Ints, count: int) -> int:
    """Go on until all is found, `found` is full, or it is time to return."""
    query, depth = cursor.place[QUERY], cursor.place[DEPTH]
    for _ in range(STEPS_PER_CALL):
        if query == len(queries.starts) - 1 or count == len(found):
            break
        outcome = FAILED
        if depth == 0:
            cursor.levels[0, LITERAL] = -1
            _unbind(cursor, 0)
        if depth and not cursor.levels[depth, CANDIDATE]:
            depth -= 1
        elif depth == 0 or _bind_next(store, queries.literals, cursor, depth):
            outcome = _branch(store, queries, cursor, query, depth)
        if outcome == MATCHED:
            found[count, 0] = query
            for variable in range(len(cursor.binding)):
                found[count, 1 + variable] = max(cursor.binding[variable], 0)
            count += 1
        if outcome == BRANCHED:
            depth += 1
        elif depth == 0:
            query += 1
    cursor.place[QUERY], cursor.place[DEPTH] = query, depth
    return count


@kernel
def seed(cursor: Cursor, query: int, literal: int, atom: int) -> None:
    """Begin on the matches of one query in which `literal` is `atom`. Call `step` until the depth is FINISHED."""
    cursor.place[QUERY], cursor.place[DEPTH] = query, 0
    cursor.levels[0, LITERAL], cursor.levels[0, CANDIDATE] = literal, atom


@kernel
def step(store: Store, queries: Conjunctions, cursor: Cursor) -> bool:
    """Try one more candidate of a seeded search. Returns whether the binding is now a match."""
    depth = cursor.place[DEPTH]
    if not cursor.levels[depth, CANDIDATE]:
        cursor.place[DEPTH] -= 1
        return False
    fits = _bind_next(store, queries.literals, cursor, depth)
    cursor.levels[0, CANDIDATE] = 0
    outcome = _branch(store, queries, cursor, cursor.place[QUERY], depth) if fits else FAILED
    cursor.place[DEPTH] += outcome == BRANCHED
    return outcome == MATCHED


@kernel
def _unbind(cursor: Cursor, depth: int) -> None:
    for variable in range(len(cursor.binding)):
        if cursor.bound_at[variable] >= depth:
            cursor.binding[variable], cursor.bound_at[variable] = UNBOUND, OPEN


@kernel
def _bind_next(store: Store, literals: Ints, cursor: Cursor, depth: int) -> bool:
    """Unify the level's literal with its next candidate, in place of the previous one."""
    literal, atom = cursor.levels[depth, LITERAL], cursor.levels[depth, CANDIDATE]
    cursor.levels[depth, CANDIDATE] = next_atom(store, atom, cursor.levels[depth, COLUMN])
    _unbind(cursor, depth)
    for position in range(literals[literal, ARITY]):
        term = literals[literal, TERMS + position]
        if object_of(term, cursor.binding) == UNBOUND:
            variable = variable_of(term)
            cursor.binding[variable], cursor.bound_at[variable] = (
                store.rows[atom, 1 + position],
                depth,
            )
    return agrees(store, literals, literal, cursor.binding, atom)


@kernel
def _branch(store: Store, queries: Conjunctions, cursor: Cursor, query: int, depth: int) -> int:
    """Test the literals that have become ground, and set up the next level on the most selective other one."""
    literals, fewest = queries.literals, OPEN
    for literal in range(queries.starts[query], queries.starts[query + 1]):
        if cursor.settled_at[literal] < depth or literal == cursor.levels[depth, LITERAL]:
            cursor.settled_at[literal] = min(cursor.settled_at[literal], depth)
            continue
        ground = True
        for position in range(literals[literal, ARITY]):
            ground &= object_of(literals[literal, TERMS + position], cursor.binding) != UNBOUND
        cursor.settled_at[literal] = depth if ground else OPEN
        if ground:
            if not satisfied(store, literals, literal, cursor.binding, cursor.row):
                return FAILED
        elif offers_objects(store, literals, literal):
            entry, column = narrowest_list(store, literals, literal, cursor.binding)
            if store.lists[entry, LENGTH] < fewest:
                fewest, level = store.lists[entry, LENGTH], cursor.levels[depth + 1]
                level[LITERAL], level[COLUMN], level[CANDIDATE] = literal, column, store.lists[entry, HEAD]
    return MATCHED if fewest == OPEN else BRANCHED


@kernel
def _sort_rows(rows: Ints, ordered: Ints, orders: Ints, tally: Ints) -> None:
    """Copy the first `len(ordered)` rows into `ordered`, by a radix sort on bytes from the last column."""
    count, now = len(ordered), 0
    for index in range(count):
        orders[now, index] = index
    for column in range(rows.shape[1] - 1, -1, -1):
        varying, shift = 0, 0
        for index in range(count):
            varying |= rows[index, column] ^ rows[0, column]
        while varying >> shift:
            for digit in range(len(tally)):
                tally[digit] = 0
            for index in range(count):
                tally[1 + (rows[index, column] >> shift & 255)] += 1
            for digit in range(1, len(tally)):
                tally[digit] += tally[digit - 1]
            for index in range(count):
                digit = rows[orders[now, index], column] >> shift & 255
                orders[1 - now, tally[digit]] = orders[now, index]
                tally[digit] += 1
            now, shift = 1 - now, shift + 8
    for index in range(count):
        for column in range(rows.shape[1]):
            ordered[index, column] = rows[orders[now, index], column]
