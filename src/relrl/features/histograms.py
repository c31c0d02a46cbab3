"""Counts of colours, kept as one ragged array, and the L1 distances between them."""

from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Floats, Hashes, Ints, with_room
from relrl.base.clock import checkpoint
from relrl.base.kernels import kernel

BATCH = 16


class Ragged(NamedTuple):
    colours: Hashes
    counts: Ints
    starts: Ints  # [histogram]: its first entry
    totals: Ints  # [histogram]: the sum of its counts


class Histograms:
    def __init__(self) -> None:
        self._ragged = Ragged(
            np.zeros(1, np.uint64), np.zeros(1, np.int32), np.zeros(1, np.int64), np.zeros(1, np.int64)
        )
        self.size = 0
        self.entries = 0

    def extend(self, rows: Hashes) -> None:
        """Add the histogram of each row."""
        rows = np.sort(rows, axis=1)
        ragged, size, entries = self._ragged, self.size + len(rows), self.entries + rows.size
        self._ragged = Ragged(
            with_room(ragged.colours, entries),
            with_room(ragged.counts, entries),
            with_room(ragged.starts, size + 1),
            with_room(ragged.totals, size),
        )
        self.entries = _append(self._ragged, self.size, rows)
        self.size = size

    def distances(self, rows: Ints, columns: Ints) -> Floats:
        result = np.empty((len(rows), len(columns)))
        starts = self._ragged.starts
        for first in range(0, len(rows), BATCH):
            checkpoint()
            batch = rows[first : first + BATCH]
            entries = int((starts[batch + 1] - starts[batch]).sum())
            slots = 2 << entries.bit_length()
            table = _Table(
                np.zeros(slots, np.uint64),
                np.zeros(slots, np.int32),
                np.zeros((entries + 1, BATCH), np.int32),
            )
            _l1(self._ragged, batch, columns, table, result[first : first + BATCH])
        return result


class _Table(NamedTuple):
    """The colours of a batch of histograms. The candidates of one state share most, so they are looked up once."""

    colours: Hashes  # [slot]
    lines: Ints  # [slot]: the colour's line of `counts`, or 0 if the slot is free
    counts: Ints  # [line, histogram of the batch]. Line 0 is working space.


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
        ragged.totals[size + row] = rows.shape[1]
    return int(end)


@kernel
def _slot(table: _Table, colour: np.uint64) -> int:
    mask = len(table.lines) - 1
    slot = np.int64(colour & np.uint64(mask))
    while table.lines[slot] and table.colours[slot] != colour:
        slot = (slot + 1) & mask
    return int(slot)


@kernel
def _l1(ragged: Ragged, batch: Ints, columns: Ints, table: _Table, result: Floats) -> None:
    """The L1 distance of two histograms is their totals less twice what they share."""
    lines = 0
    for row in range(len(batch)):
        for entry in range(ragged.starts[batch[row]], ragged.starts[batch[row] + 1]):
            slot = _slot(table, ragged.colours[entry])
            if not table.lines[slot]:
                lines += 1
                table.colours[slot], table.lines[slot] = ragged.colours[entry], lines
            table.counts[table.lines[slot], row] = ragged.counts[entry]
    shared = table.counts[0]
    for column in range(len(columns)):
        other = columns[column]
        for entry in range(ragged.starts[other], ragged.starts[other + 1]):
            line, count = table.lines[_slot(table, ragged.colours[entry])], ragged.counts[entry]
            if line:
                for row in range(len(batch)):
                    shared[row] += min(count, table.counts[line, row])
        for row in range(len(batch)):
            result[row, column] = ragged.totals[batch[row]] + ragged.totals[other] - 2 * shared[row]
            shared[row] = 0
