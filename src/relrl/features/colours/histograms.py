"""Counts of colours, kept as one ragged array, and the weighted L1 distances between them."""

from collections import OrderedDict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Floats, Hashes, Ints, with_room
from relrl.base.bundles import Bundle
from relrl.base.clock import checkpoint
from relrl.base.files import MEGABYTE
from relrl.base.kernels import kernel

CELLS_PER_CALL, ENTRIES_PER_CALL = 500_000, 1_000_000
BYTES_KEPT = 50 * MEGABYTE
START, LENGTH = 0, 1
COLUMN, COUNT = 0, 1
DONE, PAUSED, OTHER_COLUMNS, FEW_SLOTS, FEW_POSTINGS = range(5)


@dataclass(eq=False)
class Ragged(Bundle):
    colours: Hashes
    counts: Ints
    starts: Ints  # [histogram]: its first entry
    totals: Floats  # [histogram]: the weighted sum of its counts, or 0 until it is needed
    listed: Hashes  # This and the next two are the `Weights`.
    extra: Floats
    base: float


@dataclass(eq=False)
class _Index(Bundle):
    """An inverted index of some histograms, its columns: for each colour, a list of the columns that have it."""

    colours: Hashes  # [slot]
    lists: Ints  # [slot, START or LENGTH]. A list has room up to the next power of two, and then moves to the end.
    postings: Ints  # [place, COLUMN or COUNT]
    columns: Ints  # [column]: its histogram
    size: int = 0
    distinct: int = 0
    used: int = 0

    @classmethod
    def empty(cls, slots: int) -> "_Index":
        lists, postings = np.zeros((2, slots, 2), np.int32)
        return cls(np.zeros(slots, np.uint64), lists, postings, np.zeros(0, np.int64))


class Weights(NamedTuple):
    """Every colour weighs `base`. Those listed, in rising order, weigh their `extra` more."""

    colours: Hashes = np.zeros(0, np.uint64)
    extra: Floats = np.zeros(0)
    base: float = 1.0


class Entries(NamedTuple):
    """Some histograms, as a sparse table."""

    rows: Ints
    colours: Hashes
    counts: Ints


class Histograms:
    def __init__(self) -> None:
        colours, counts, starts = np.zeros(1, np.uint64), np.zeros(1, np.int32), np.zeros(1, np.int64)
        self._ragged = Ragged(colours, counts, starts, np.zeros(1), np.zeros(0, np.uint64), np.zeros(0), 1.0)
        self._indexes: OrderedDict[int, _Index] = OrderedDict()
        """By their first columns. A caller's columns mostly stay as they were, or grow at the end."""
        self.size = 0
        self.entries = 0

    def weigh(self, weights: Weights) -> None:
        ragged = self._ragged
        ragged.listed, ragged.extra, ragged.base = weights.colours.copy(), weights.extra.copy(), float(weights.base)
        ragged.totals[:] = 0

    def entries_of(self, histograms: Ints) -> Entries:
        ragged = self._ragged
        sizes = ragged.starts[histograms + 1] - ragged.starts[histograms]
        places = np.arange(sizes.sum()) + np.repeat(ragged.starts[histograms + 1] - sizes.cumsum(), sizes)
        return Entries(np.repeat(np.arange(len(histograms)), sizes), ragged.colours[places], ragged.counts[places])

    def extend(self, rows: Hashes) -> None:
        """Add the histogram of each row."""
        ragged, size, entries = self._ragged, self.size + len(rows), self.entries + rows.size
        if entries > len(ragged.colours) or size >= len(ragged.totals):
            ragged.colours, ragged.counts = with_room(ragged.colours, entries), with_room(ragged.counts, entries)
            ragged.starts, ragged.totals = with_room(ragged.starts, size + 1), with_room(ragged.totals, size + 1)
        self.entries = _append(ragged, self.size, np.sort(rows, axis=1))
        self.size = size

    def distances(self, rows: Ints, columns: Ints) -> Floats:
        result = np.zeros((len(rows), len(columns)))
        if result.size:
            index, batch = self._index(columns), max(1, CELLS_PER_CALL // len(columns))
            for first in range(0, len(rows), batch):
                checkpoint()
                _l1(self._ragged, index, rows[first : first + batch], result[first : first + batch])
        return result

    def _index(self, columns: Ints) -> _Index:
        index = self._indexes.pop(key := int(columns[0]), None) or self._new_index(256)
        while True:
            if len(columns) > len(index.columns):
                index.columns = with_room(index.columns, len(columns))
            if (outcome := _catch_up(self._ragged, index, columns)) == DONE:
                return self._indexes.setdefault(key, index)
            checkpoint()
            if outcome == FEW_POSTINGS:
                index.postings = with_room(index.postings, 2 * len(index.postings))
            elif outcome != PAUSED:
                index = self._new_index(len(index.colours) * (4 if outcome == FEW_SLOTS else 1))

    def _new_index(self, slots: int) -> _Index:
        """It takes the place of those that have been used least lately, if they hold too much."""
        held = sum(each.postings.nbytes + 2 * each.lists.nbytes for each in self._indexes.values())
        while held > BYTES_KEPT:
            _, oldest = self._indexes.popitem(last=False)
            held -= oldest.postings.nbytes + 2 * oldest.lists.nbytes
        return _Index.empty(slots)


@kernel
def _append(ragged: Ragged, size: int, rows: Hashes) -> int:
    end = ragged.starts[size]
    for row in range(len(rows)):
        for index in range(rows.shape[1]):
            if index == 0 or rows[row, index] != rows[row, index - 1]:
                ragged.colours[end] = rows[row, index]
                end += 1
            ragged.counts[end - 1] += 1
        ragged.starts[size + row + 1] = end
    return int(end)


@kernel
def _slot(index: _Index, colour: np.uint64) -> int:
    mask = len(index.colours) - 1
    slot = np.int64(colour & np.uint64(mask))
    while index.lists[slot, LENGTH] and index.colours[slot] != colour:
        slot = (slot + 1) & mask
    return int(slot)


@kernel
def _post(index: _Index, colour: np.uint64, count: int) -> None:
    slot = _slot(index, colour)
    start, length = index.lists[slot, START], index.lists[slot, LENGTH]
    if length & (length - 1) == 0:
        for place in range(length):
            for part in (COLUMN, COUNT):
                index.postings[index.used + place, part] = index.postings[start + place, part]
        index.colours[slot], index.lists[slot, START] = colour, index.used
        index.used, index.distinct = index.used + max(2 * length, 1), index.distinct + (length == 0)
    end = index.lists[slot, START] + length
    index.postings[end, COLUMN], index.postings[end, COUNT], index.lists[slot, LENGTH] = index.size, count, length + 1


@kernel
def _catch_up(ragged: Ragged, index: _Index, columns: Ints) -> int:
    """Add the columns that the index lacks, or say what is in the way."""
    differs, work = index.size > len(columns), 0
    for column in range(min(index.size, len(columns))):
        differs |= index.columns[column] != columns[column]
    if differs:
        return OTHER_COLUMNS
    while index.size < len(columns):
        first, end = ragged.starts[columns[index.size]], ragged.starts[columns[index.size] + 1]
        if 2 * (index.distinct + end - first) > len(index.colours):
            return FEW_SLOTS
        if index.used + (2 * index.size + 1) * (end - first) > len(index.postings):
            return FEW_POSTINGS
        if work > ENTRIES_PER_CALL:
            return PAUSED
        for entry in range(first, end):
            _post(index, ragged.colours[entry], ragged.counts[entry])
        index.columns[index.size] = columns[index.size]
        index.size, work = index.size + 1, work + end - first
    return DONE


@kernel
def _weight(ragged: Ragged, colour: np.uint64) -> float:
    low, high = 0, len(ragged.listed)
    while low < high:
        middle = (low + high) // 2
        if ragged.listed[middle] == colour:
            return float(ragged.base + ragged.extra[middle])
        low, high = (middle + 1, high) if ragged.listed[middle] < colour else (low, middle)
    return ragged.base


@kernel
def _total(ragged: Ragged, histogram: int) -> float:
    if ragged.totals[histogram] == 0:
        for entry in range(ragged.starts[histogram], ragged.starts[histogram + 1]):
            ragged.totals[histogram] += ragged.counts[entry] * _weight(ragged, ragged.colours[entry])
    return float(ragged.totals[histogram])


@kernel
def _l1(ragged: Ragged, index: _Index, rows: Ints, result: Floats) -> None:
    """The L1 distance of two histograms is their totals less twice what they share. `result` comes with zeros."""
    for row in range(len(rows)):
        shared, total = result[row], _total(ragged, rows[row])
        for entry in range(ragged.starts[rows[row]], ragged.starts[rows[row] + 1]):
            slot, count = _slot(index, ragged.colours[entry]), ragged.counts[entry]
            weight, start = _weight(ragged, ragged.colours[entry]), index.lists[slot, START]
            postings = index.postings[start : start + index.lists[slot, LENGTH]]
            for place in range(len(postings)):
                shared[np.uint32(postings[place, COLUMN])] += min(count, postings[place, COUNT]) * weight
        for column in range(len(shared)):
            shared[column] = total + _total(ragged, index.columns[column]) - 2 * shared[column]
