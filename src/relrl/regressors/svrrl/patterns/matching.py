"""Matching a tree of patterns with bitboards, in a batch of after-states at once.

Each place has a bit, and a plane has those of the atoms that a selector takes. A pattern's matches are its parent's
and one shifted plane, so one operation tries a condition at 64 places. Each after-state of a batch has a lane.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from relrl.base.arrays import Flags, Floats, Hashes, Ints, Singles, with_room
from relrl.base.bundles import Bundle
from relrl.base.errors import LimitError
from relrl.base.kernels import kernel, routine
from relrl.regressors.svrrl.patterns.language import AT, MAX_CONDITIONS, REACH, SOMEWHERE, WHERE, Condition, Pattern
from relrl.regressors.svrrl.patterns.terms import PLACED, Terms, X, Y

LANES = 64
MAX_PAIRS, MAX_PLACED_PAIRS = 100_000_000, 5_000_000
"""Of one relation's atoms and selectors."""
MAX_LAYERS = 10_000
PARENT, ROW, KIND, SOURCE, OFFSET, FLIP, SKIP = range(7)
ONE_MATCH, EVERY_PLACE = 0, 1  # The rows of `matches` that a first condition narrows.


@dataclass
class Boards(Bundle):
    nodes: Ints  # [pattern, PARENT ... SKIP]. PARENT and ROW are rows of `matches`; SKIP is past its descendants.
    regions: Hashes  # [selector of places, word]
    bit_of: Ints  # [atom]
    flags_of: Hashes  # [atom, word]: a bit for each selector that is looked for somewhere
    layer_of: Ints  # [atom]. Atoms that the same planes take share a layer, and layer 0 is in none.
    members: Ints  # [entry]: a plane, and one of its layers
    flags: Hashes  # [word, lane]
    seen: Hashes  # [word, negated]: the flags that are so in some lane
    layers: Hashes  # [layer, word, lane]
    planes: Hashes  # [plane, word, lane]. Plane 0 stays empty.
    matches: Hashes  # [row, word, lane]
    counts: Floats  # [lane]: the matches of the pattern that was tried last


class Matcher:
    """`patterns` are as `with_prefixes` gives them. The selectors of `spare` conditions are drawn as well."""

    def __init__(self, terms: Terms, patterns: Sequence[Pattern], spare: Sequence[Condition] = ()) -> None:
        self._terms, self._patterns = terms, patterns
        conditions = [*spare, *(pattern[-1] for pattern in patterns)]
        self._selectors = [
            list(dict.fromkeys(each.selector for each in conditions if each.kind == kind))
            for kind in (SOMEWHERE, AT, WHERE)
        ]
        self._intervals = [terms.intervals(selectors) for selectors in self._selectors]
        self._lay_out()

    def catch_up(self) -> None:
        """Take on the new atoms of `terms`."""
        if self._terms.corners == self._corners:
            self._add_atoms()
        else:
            self._lay_out()

    def offset(self, dx: int, dy: int) -> int:
        return dy * self._stride + dx

    def _lay_out(self) -> None:
        left, bottom, right, top = self._corners = self._terms.corners
        self._stride = right - left + 1 + REACH[2]  # The gap keeps an offset from reaching into the next row.
        words = (self.offset(right - left, top - bottom) >> 6) + 1
        rows, columns = np.divmod(np.arange(64 * words), self._stride)
        self.regions = np.zeros((len(self._selectors[WHERE]), 64 * words), np.bool_)
        for intervals in self._intervals[WHERE].values():
            self.regions[intervals.selectors] = intervals.hold(np.column_stack([columns + left, rows + bottom])).T
        matches = np.zeros((2 + MAX_CONDITIONS, words, LANES), np.uint64)
        matches[ONE_MATCH, 0], matches[EVERY_PLACE] = 1, ~np.uint64(0)
        flag_words = (len(self._selectors[SOMEWHERE]) + 63) >> 6
        self._layers: dict[tuple[int, ...], int] = {(): 0}
        self.boards = Boards(
            nodes=self._nodes(),
            regions=_packed(self.regions),
            bit_of=np.zeros(1, np.int64),
            flags_of=np.zeros((1, flag_words), np.uint64),
            layer_of=np.zeros(1, np.int64),
            members=np.zeros((0, 2), np.int64),
            flags=np.zeros((flag_words, LANES), np.uint64),
            seen=np.zeros((flag_words, 2), np.uint64),
            layers=np.zeros((1, words, LANES), np.uint64),
            planes=np.zeros((1 + len(self._selectors[AT]), words, LANES), np.uint64),
            matches=matches,
            counts=np.zeros(LANES),
        )
        self._known = 1
        self._add_atoms()

    def _nodes(self) -> Ints:
        sources = [{selector: number for number, selector in enumerate(each)} for each in self._selectors]
        nodes, open_nodes = np.zeros((len(self._patterns), 7), np.int64), list[int]()
        for node, pattern in enumerate(self._patterns):
            depth, (kind, selector, dx, dy, negated) = len(pattern), pattern[-1]
            while len(open_nodes) >= depth:
                nodes[open_nodes.pop(), SKIP] = node
            open_nodes.append(node)
            parent = depth if depth > 1 else EVERY_PLACE if kind == AT else ONE_MATCH
            source = sources[kind][selector] + (kind == AT)
            nodes[node] = parent, depth + 1, kind, source, self.offset(dx, dy), -negated, len(nodes)
        return nodes

    def _add_atoms(self) -> None:
        terms, boards, first = self._terms, self.boards, self._known
        self._known = end = terms.known
        if end > len(boards.bit_of):
            boards.bit_of, boards.flags_of = with_room(boards.bit_of, end), with_room(boards.flags_of, end)
            boards.layer_of = with_room(boards.layer_of, end)
        places, (left, bottom, _, _) = terms.places[first:end], self._corners
        boards.bit_of[first:end] = (places[:, Y] - bottom) * self._stride + places[:, X] - left
        for key in dict.fromkeys((atom[0], len(atom) - 1) for atom in terms.layout.atoms[first:end]):
            listed = terms.layout.relations[key].atoms
            atoms = np.array(listed[bisect_left(listed, first) :])
            numbers = terms.numbers[atoms, : key[1]]
            for kind, most in ((SOMEWHERE, MAX_PAIRS), (AT, MAX_PLACED_PAIRS)):
                if key in self._intervals[kind] and len(listed) * len(self._intervals[kind][key].selectors) > most:
                    raise LimitError(f"a relation's atoms times its conditions exceed the patterns' limit of {most:,}.")
            if intervals := self._intervals[SOMEWHERE].get(key):
                flags = np.zeros((len(atoms), 64 * len(boards.flags)), np.bool_)
                flags[:, intervals.selectors] = intervals.hold(numbers)
                boards.flags_of[atoms] = _packed(flags)
            if intervals := self._intervals[AT].get(key):
                taken, planes = intervals.hold(numbers) * terms.places[atoms, PLACED, None], 1 + intervals.selectors
                rows = (tuple(compress(planes.tolist(), row)) for row in taken.tolist())
                boards.layer_of[atoms] = [self._layers.setdefault(row, len(self._layers)) for row in rows]
        if len(self._layers) > MAX_LAYERS:
            raise LimitError(f"patterns tell more kinds of atom apart than the limit of {MAX_LAYERS:,}.")
        if len(self._layers) > len(boards.layers):
            boards.layers = np.zeros((len(self._layers), *boards.layers.shape[1:]), np.uint64)
            boards.members = np.array([(plane, layer) for planes, layer in self._layers.items() for plane in planes])


def _packed(bits: Flags) -> Hashes:
    return np.packbits(bits, axis=1, bitorder="little").view(np.uint64)


@kernel
def ones_in(word: np.uint64) -> int:
    """The compiler knows this form, and uses the processor's instructions for it."""
    word = word - (word >> np.uint64(1) & np.uint64(0x5555555555555555))
    word = (word & np.uint64(0x3333333333333333)) + (word >> np.uint64(2) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int32(word * np.uint64(0x0101010101010101) >> np.uint64(56))  # type: ignore[return-value]


@kernel
def _clear(planes: Hashes, lanes: int) -> None:
    for plane in range(len(planes)):
        for word in range(planes.shape[1]):
            for lane in range(lanes):
                planes[plane, word, lane] = 0


@routine
def draw(boards: Boards, atoms: Ints, starts: Ints, first: int) -> int:
    """Draw the planes and flags of the batch that begins with the after-state `first`. Returns its lanes."""
    lanes = min(len(starts) - 1 - first, LANES)
    _clear(boards.layers, lanes)
    _clear(boards.planes, lanes)
    for lane in range(lanes):
        own = atoms[starts[first + lane] : starts[first + lane + 1]]
        for word in range(len(boards.flags)):
            flags = np.uint64(0)
            for entry in range(len(own)):
                flags |= boards.flags_of[np.uint32(own[entry]), word]
            boards.flags[word, lane] = flags
            boards.seen[word, 0] = flags | boards.seen[word, 0] if lane else flags
            boards.seen[word, 1] = ~flags | boards.seen[word, 1] if lane else ~flags
        for entry in range(len(own)):
            layer, bit = (
                np.uint64(boards.layer_of[np.uint32(own[entry])]),
                np.uint64(boards.bit_of[np.uint32(own[entry])]),
            )
            if layer:
                boards.layers[layer, bit >> np.uint64(6), lane] |= np.uint64(1) << (bit & np.uint64(63))
    for entry in range(len(boards.members)):
        for word in range(boards.planes.shape[1]):
            plane, part = boards.planes[boards.members[entry, 0], word], boards.layers[boards.members[entry, 1], word]
            for lane in range(lanes):
                plane[lane] |= part[lane]
    return lanes


@kernel
def _word_of(boards: Boards, plane: int, word: int) -> tuple[int, int]:
    """The index of a word of `planes`. Beyond the board, it is of an empty one."""
    return (plane, word) if 0 <= word < boards.planes.shape[1] else (0, 0)


@routine
def narrow(boards: Boards, number: int, lanes: int) -> bool:
    """Find and count a pattern's matches among those of its parent. False if no lane has any."""
    node, counts, anywhere = boards.nodes[number], boards.counts, np.uint64(0)
    kind, source, flip = node[KIND], node[SOURCE], np.uint64(node[FLIP])
    for word in range(boards.matches.shape[1]):
        before, after = boards.matches[node[PARENT], word], boards.matches[node[ROW], word]
        if kind == AT:
            start, shift = word + (node[OFFSET] >> 6), np.uint64(node[OFFSET] & 63)
            low, high = (
                boards.planes[_word_of(boards, source, start)],
                boards.planes[_word_of(boards, source, start + 1)],
            )
            for lane in range(lanes):
                shifted = low[lane] >> shift | high[lane] << np.uint64(1) << np.uint64(63) - shift
                after[lane] = before[lane] & (shifted ^ flip)
                anywhere |= after[lane]
        elif kind == SOMEWHERE:
            flags, shift = boards.flags[source >> 6], np.uint64(source & 63)
            for lane in range(lanes):
                after[lane] = before[lane] & (-(flags[lane] >> shift & np.uint64(1)) ^ flip)
                anywhere |= after[lane]
        else:
            region = boards.regions[source, word] ^ flip
            for lane in range(lanes):
                after[lane] = before[lane] & region
                anywhere |= after[lane]
    for word in range(boards.matches.shape[1] if anywhere else 0):
        after = boards.matches[node[ROW], word]
        for lane in range(lanes):
            counts[lane] = (counts[lane] if word else 0.0) + ones_in(after[lane])
    return bool(anywhere != 0)


@kernel
def _may_hold(boards: Boards, number: int) -> bool:
    """The after-states of one turn share most flags, so this spares many a pass over the lanes."""
    kind, source, negated = boards.nodes[number, KIND], boards.nodes[number, SOURCE], -boards.nodes[number, FLIP]
    return bool(kind != SOMEWHERE or boards.seen[source >> 6, negated] >> np.uint64(source & 63) & np.uint64(1))


@kernel
def next_matched(boards: Boards, node: int, lanes: int) -> int:
    """The first pattern from `node` on that has a match in the batch, or the number of patterns."""
    while node < len(boards.nodes) and not (_may_hold(boards, node) and narrow(boards, node, lanes)):
        node = boards.nodes[node, SKIP]
    return node


@routine
def add_weights(boards: Boards, weights: Floats, atoms: Ints, starts: Ints, totals: Floats) -> None:
    """Add a pattern's weight to the total of an after-state for each match there."""
    for first in range(0, len(starts) - 1, LANES):
        lanes, own = draw(boards, atoms, starts, first), totals[first:]
        node = next_matched(boards, 0, lanes)
        while node < len(boards.nodes):
            weight = weights[node]
            for lane in range(lanes):
                own[lane] += weight * boards.counts[lane]
            node = next_matched(boards, node + 1, lanes)


@routine
def count_matches(boards: Boards, atoms: Ints, starts: Ints, counts: Singles) -> None:
    """Fill in `counts`, which must be zeros, by [pattern, after-state]."""
    for first in range(0, len(starts) - 1, LANES):
        lanes = draw(boards, atoms, starts, first)
        node = next_matched(boards, 0, lanes)
        while node < len(boards.nodes):
            own = counts[node, first:]
            for lane in range(lanes):
                own[lane] = boards.counts[lane]
            node = next_matched(boards, node + 1, lanes)
