"""The edit distance between blocks (state, action) pairs.

A stack is a string. The two goal blocks are `a` and `b`; otherwise the moved block is `X`, its destination
`Y`, and every other block `o`. The distance is the cheapest one-to-one matching of the two sets of stacks under
edit distance, plus 1 for each argument of the action whose kind differs.
"""

import numpy as np

from relrl.base.arrays import Floats, Ints, with_room
from relrl.base.clock import checkpoint
from relrl.worlds.blocks.matching import Pairs, Strings, measure, new_room
from relrl.worlds.blocks.stacks import FLOOR
from relrl.worlds.situations import Situation

# Every pair of the paper's largest task (8,435 points) fits. Pages that are never written cost no memory.
REMEMBERED_POINTS = 10_000
REMEMBERED_STRINGS = 4_096
MAX_POINTS = 200_000
WORK_PER_CALL = 5_000_000


class EditDistance:
    def __init__(self) -> None:
        self._strings = Strings(
            letters=np.zeros(256, np.uint8),
            starts=np.zeros(64, np.int64),
            memo=np.zeros((REMEMBERED_STRINGS, REMEMBERED_STRINGS), np.uint8),
        )
        self._pairs = Pairs(
            stacks=np.zeros(256, np.int64),
            starts=np.zeros(64, np.int64),
            kinds=np.zeros((64, 2), np.uint8),
            memo=np.zeros((REMEMBERED_POINTS, REMEMBERED_POINTS), np.uint8),
        )
        self._string_ids = {"": 0}
        self._point_ids: dict[tuple[str, ...], int] = {}
        self._moves: dict[tuple[str, ...], dict[tuple[str, str], int]] = {}
        self._room = new_room(1)
        self._most_stacks = 1

    @property
    def full(self) -> bool:
        return len(self._point_ids) > MAX_POINTS

    def points(self, situation: Situation) -> Ints:
        labels, under, strings = {}, {}, {}
        for atom in situation.goal:
            if len(atom) == 3 and atom[2] != FLOOR:
                labels = {atom[1]: "a", atom[2]: "b"}
        for atom in situation.state:
            if atom[0] == "on":
                under[atom[1]] = atom[2]
        for top in under.keys() - under.values():
            string, block = "", top
            while block != FLOOR:
                string, block = labels.get(block, "o") + string, under.pop(block)
            strings[top] = string
        state = tuple(sorted(strings.values()))
        strings[FLOOR] = ""
        known = self._moves.setdefault(state, {})
        points = []
        for _, block, target in situation.actions:
            move = strings[block], strings[target]
            if move not in known:
                known[move] = self._point(state, *move)
            points.append(known[move])
        return np.array(points, np.int64)

    def between(self, points: Ints, others: Ints) -> Floats:
        distances = np.empty((len(points), len(others)))
        rows = max(1, WORK_PER_CALL // (1 + len(others) * self._most_stacks**2))
        if rows >= len(points):  # Nearly always; and a step of RIB is so short that slicing shows.
            checkpoint()
            measure(self._pairs, self._strings, self._room, points, others, distances)
            return distances
        for start in range(0, len(points), rows):
            checkpoint()
            part = slice(start, start + rows)
            measure(self._pairs, self._strings, self._room, points[part], others, distances[part])
        return distances

    def _point(self, state: tuple[str, ...], source: str, target: str) -> int:
        """The point for moving the top of the stack `source` onto `target`, which is empty for the floor."""
        stacks, kinds = list(state), ""
        for string, role in ((source, "X"), (target, "Y")):
            kinds += string[-1:] or "_"
            if string.endswith("o"):
                stacks[stacks.index(string)] = string[:-1] + role
        key = (kinds, *sorted(stacks))
        if key not in self._point_ids:
            self._add_point(kinds, sorted(map(self._string, stacks)))
            self._point_ids[key] = len(self._point_ids)
            if (blocks := sum(map(len, stacks))) >= len(self._room.costs):
                self._room = new_room(blocks)
            self._most_stacks = max(self._most_stacks, len(stacks))
        return self._point_ids[key]

    def _add_point(self, kinds: str, stacks: list[int]) -> None:
        pairs, point = self._pairs, len(self._point_ids)
        start, end = pairs.starts[point], pairs.starts[point] + len(stacks)
        if end > len(pairs.stacks) or point + 2 > len(pairs.starts):
            pairs.stacks, pairs.starts = with_room(pairs.stacks, end), with_room(pairs.starts, point + 2)
            pairs.kinds = with_room(pairs.kinds, len(pairs.starts))
        pairs.stacks[start:end] = stacks
        pairs.starts[point + 1] = end
        pairs.kinds[point] = list(kinds.encode())

    def _string(self, text: str) -> int:
        if text not in self._string_ids:
            strings, index = self._strings, len(self._string_ids)
            start, end = strings.starts[index], strings.starts[index] + len(text)
            strings.letters, strings.starts = with_room(strings.letters, end), with_room(strings.starts, index + 2)
            strings.letters[start:end] = list(text.encode())
            strings.starts[index + 1] = end
            self._string_ids[text] = index
        return self._string_ids[text]
