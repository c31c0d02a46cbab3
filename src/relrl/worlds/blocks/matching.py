"""Kernels of the blocks distance: edit distance between stacks, and the cheapest matching of sets of them."""

from dataclasses import dataclass, fields

import numpy as np

from relrl.base.arrays import Bytes, Floats, Ints
from relrl.base.bundles import Bundle
from relrl.base.kernels import kernel, routine

EMPTY = 0  # The empty string. An unmatched stack is matched with it, which costs the stack's height.
LARGE = 2**40
UNKNOWN = -1


@dataclass(eq=False)
class Strings(Bundle):
    letters: Bytes
    starts: Ints  # [string]: its first letter
    memo: Bytes  # [string, string]: the distance plus 1, or 0 if it is not known


@dataclass(eq=False)
class Pairs(Bundle):
    stacks: Ints  # Each point's strings, sorted.
    starts: Ints  # [point]: its first stack
    kinds: Bytes  # [point, argument]
    memo: Bytes  # [point, point], as for strings


@dataclass(eq=False)
class Room(Bundle):
    """Working space. The assignment's rows and columns count from 1; column 0 holds the row being placed."""

    edits: Ints
    left: Ints
    right: Ints
    costs: Ints
    row_price: Ints
    column_price: Ints
    row_of: Ints
    came_from: Ints
    slack: Ints
    reached: Ints


def new_room(blocks: int) -> Room:
    return Room(*(np.zeros((blocks + 1,) * (2 if each.name == "costs" else 1), np.int64) for each in fields(Room)))


@kernel
def _recall(memo: Bytes, i: int, j: int) -> int:
    return int(memo[np.uint64(i), np.uint64(j)]) - 1 if max(i, j) < len(memo) else UNKNOWN


@kernel
def _remember(memo: Bytes, i: int, j: int, distance: int) -> None:
    if max(i, j) < len(memo) and distance < 255:
        memo[i, j] = memo[j, i] = distance + 1


@kernel
def _levenshtein(strings: Strings, first: int, second: int, edits: Ints) -> int:
    start, length = strings.starts[second], strings.starts[second + 1] - strings.starts[second]
    for j in range(length + 1):
        edits[j] = j
    for i in range(strings.starts[first], strings.starts[first + 1]):
        diagonal = edits[0]
        edits[0] += 1
        for j in range(1, length + 1):
            replace = diagonal + (strings.letters[i] != strings.letters[start + j - 1])
            diagonal = edits[j]
            edits[j] = min(replace, edits[j] + 1, edits[j - 1] + 1)
    return int(edits[length])


@kernel
def _differing_stacks(pairs: Pairs, room: Room, first: int, second: int) -> int:
    """Put the stacks that the points do not share in `left` and `right`, padded to one length, and return it.

    Edit distance is a metric, so some cheapest matching pairs the shared stacks with each other.
    """
    i, i_end = pairs.starts[first], pairs.starts[first + 1]
    j, j_end = pairs.starts[second], pairs.starts[second + 1]
    lefts = rights = 0
    while i < i_end or j < j_end:
        if j == j_end or (i < i_end and pairs.stacks[i] < pairs.stacks[j]):
            lefts += 1
            room.left[lefts] = pairs.stacks[i]
            i += 1
        elif i == i_end or pairs.stacks[j] < pairs.stacks[i]:
            rights += 1
            room.right[rights] = pairs.stacks[j]
            j += 1
        else:
            i, j = i + 1, j + 1
    for index in range(lefts + 1, rights + 1):
        room.left[index] = EMPTY
    for index in range(rights + 1, lefts + 1):
        room.right[index] = EMPTY
    return max(lefts, rights)


@kernel
def _place_row(room: Room, row: int, size: int) -> None:
    """One phase of the Hungarian method: extend the assignment to `row` along a shortest augmenting path."""
    for column in range(size + 1):
        room.slack[column], room.reached[column] = LARGE, False
    room.row_of[0], last = row, 0
    while room.row_of[last]:
        room.reached[last] = True
        current, least, nearest = room.row_of[last], LARGE, 0
        for column in range(1, size + 1):
            if not room.reached[column]:
                reduced = room.costs[current, column] - room.row_price[current] - room.column_price[column]
                if reduced < room.slack[column]:
                    room.slack[column], room.came_from[column] = reduced, last
                if room.slack[column] < least:
                    least, nearest = room.slack[column], column
        for column in range(size + 1):
            if room.reached[column]:
                room.row_price[room.row_of[column]] += least
                room.column_price[column] -= least
            else:
                room.slack[column] -= least
        last = nearest
    while last:
        room.row_of[last] = room.row_of[room.came_from[last]]
        last = room.came_from[last]


@routine
def _pair_distance(pairs: Pairs, strings: Strings, room: Room, first: int, second: int) -> int:
    size = _differing_stacks(pairs, room, first, second)
    for row in range(1, size + 1):
        room.row_price[row] = room.column_price[row] = room.row_of[row] = 0
        for column in range(1, size + 1):
            cost = _recall(strings.memo, room.left[row], room.right[column])
            if cost == UNKNOWN:
                cost = _levenshtein(strings, room.left[row], room.right[column], room.edits)
                _remember(strings.memo, room.left[row], room.right[column], cost)
            room.costs[row, column] = cost
    for row in range(1, size + 1):
        _place_row(room, row, size)
    total = 0
    for column in range(1, size + 1):
        total += room.costs[room.row_of[column], column]
    for argument in range(2):
        total += pairs.kinds[first, argument] != pairs.kinds[second, argument]
    return total


@kernel
def measure(pairs: Pairs, strings: Strings, room: Room, points: Ints, others: Ints, distances: Floats) -> None:
    for row in range(len(points)):
        point, found = points[row], distances[row]
        for column in range(len(others)):  # A loop by itself, so that many reads of the memo are under way at once.
            found[column] = _recall(pairs.memo, point, others[column])
        for column in range(len(others)):
            if found[column] == UNKNOWN:
                found[column] = distance = _pair_distance(pairs, strings, room, point, others[column])
                _remember(pairs.memo, point, others[column], distance)
