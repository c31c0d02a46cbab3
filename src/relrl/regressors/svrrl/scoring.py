"""Scoring after-states. An atom has a cell in each table of its relation, and a conjunction has a cell of its own.

Atoms, cells and conjunctions count from 1, and 0 stands for "none".
"""

from dataclasses import dataclass

import numpy as np

from relrl.base.arrays import Floats, Ints
from relrl.base.bundles import Bundle
from relrl.base.kernels import kernel, routine
from relrl.worlds.views import GOES_ON

CODE, ATOM = 0, 1
SCORED_AT, SEEN_AT, FIRST_PAIR = 0, 1, 2
SCORE, ADJUSTMENT = 0, 1
FIRST, SECOND, CELL, NEXT_PAIR = 0, 1, 2, 3
VERSION, MARK = 0, 1
CERTAIN = 1e9  # The log-odds of a win that has happened.
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing.


@dataclass
class Scorer(Bundle):
    slots: Ints  # [slot, CODE or ATOM]: an open-addressing table, a power of two long
    cells: Ints  # [atom, table]
    marks: Ints  # [atom, SCORED_AT, SEEN_AT or FIRST_PAIR]
    sums: Floats  # [atom, SCORE or ADJUSTMENT]. The score is remembered until the version changes.
    pairs: Ints  # [conjunction, FIRST, SECOND, CELL or NEXT_PAIR], linked by their first atom
    weights: Floats  # [cell]. Entry 0 is added once to every after-state.
    clock: Ints  # [VERSION or MARK]


@kernel
def slot_of(slots: Ints, code: int) -> np.uint64:
    mask = np.uint64(len(slots) - 1)
    slot = np.uint64(code) * _GOLDEN >> np.uint64(40) & mask
    while slots[slot, CODE] != code and slots[slot, ATOM]:
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def insert(slots: Ints, entries: Ints) -> None:
    for entry in range(len(entries)):
        if entries[entry, ATOM]:
            slot = slot_of(slots, entries[entry, CODE])
            slots[slot, CODE], slots[slot, ATOM] = entries[entry, CODE], entries[entry, ATOM]


@kernel
def active_cells(scorer: Scorer, atoms: Ints, found: Ints) -> int:
    """Write the cells of an after-state's atoms and conjunctions into `found`, and return their number."""
    count = 0
    scorer.clock[MARK] += 1
    for atom in atoms:
        scorer.marks[atom, SEEN_AT] = scorer.clock[MARK]
    for atom in atoms:
        for table in range(scorer.cells.shape[1]):
            found[count] = scorer.cells[atom, table]
            count += found[count] > 0
        pair = scorer.marks[atom, FIRST_PAIR]
        while pair:
            found[count] = scorer.pairs[pair, CELL]
            count += scorer.marks[scorer.pairs[pair, SECOND], SEEN_AT] == scorer.clock[MARK]
            pair = scorer.pairs[pair, NEXT_PAIR]
    return count


@kernel
def _log_odds(scorer: Scorer, atoms: Ints) -> float:
    total, version = scorer.weights[0], scorer.clock[VERSION]
    scorer.clock[MARK] = mark = scorer.clock[MARK] + 1
    for entry in range(len(atoms)):
        atom = np.uint32(atoms[entry])
        if scorer.marks[atom, SCORED_AT] != version:
            own = scorer.sums[atom, ADJUSTMENT]
            for table in range(scorer.cells.shape[1]):
                if scorer.cells[atom, table]:
                    own += scorer.weights[scorer.cells[atom, table]]
            scorer.sums[atom, SCORE], scorer.marks[atom, SCORED_AT] = own, version
        total += scorer.sums[atom, SCORE]
    if len(scorer.pairs) == 1:
        return float(total)
    for atom in atoms:
        scorer.marks[atom, SEEN_AT] = mark
    for atom in atoms:
        pair = scorer.marks[atom, FIRST_PAIR]
        while pair:
            if scorer.marks[scorer.pairs[pair, SECOND], SEEN_AT] == mark:
                total += scorer.weights[scorer.pairs[pair, CELL]]
            pair = scorer.pairs[pair, NEXT_PAIR]
    return float(total)


@routine
def look_up(scorer: Scorer, codes: Ints, atoms: Ints) -> bool:
    """Fill in each code's atom. False if a code has none yet."""
    known = True
    for entry in range(len(codes)):
        atoms[entry] = scorer.slots[slot_of(scorer.slots, codes[entry]), ATOM]
        known &= atoms[entry] > 0
    return known


@routine
def score_tables(scorer: Scorer, atoms: Ints, starts: Ints, log_odds: Floats) -> None:
    for state in range(len(starts) - 1):
        log_odds[state] = _log_odds(scorer, atoms[starts[state] : starts[state + 1]])


@kernel
def score_ends(results: Floats, log_odds: Floats) -> None:
    for state in range(len(results)):
        if results[state] != GOES_ON:
            log_odds[state] = (2 * results[state] - 1) * CERTAIN
