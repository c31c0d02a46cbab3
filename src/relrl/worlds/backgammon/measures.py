"""Counts of dice rolls, for describing a position. Masks are as the player who has just moved sees them."""

import numpy as np

from relrl.base.arrays import Ints, as_int
from relrl.base.bits import lowest_bit
from relrl.base.kernels import kernel
from relrl.worlds.backgammon.board import BAR, THEIR_BAR, bit, without_lowest

# The doubles come first. The last rolls never happen: they make the loops a whole number of vectors long.
_ROLLS = [(die, die, 1) for die in range(1, 7)] + [(high, low, 2) for high in range(1, 7) for low in range(1, high)]
_HIGH, _LOW, _WAYS = np.array([*_ROLLS, *[(1, 1, 0)] * 3]).T.copy()
ROLLS = len(_WAYS)
_WALLS, _DICE = np.arange(1 << 13), [(one, other) for one in range(1, 7) for other in range(1, 7)]
_ESCAPES = np.array([~(_WALLS >> a + b | _WALLS >> a & _WALLS >> b) & 1 for a, b in _DICE]).sum(axis=0).astype(np.int8)


@kernel
def _reach_by_double(theirs: int, on_bar: int, free: int, die: int) -> int:
    """The points that the opponent, who moves up from the bar at bit 0, can land on."""
    reach = bit(die) & free if on_bar else 0
    front = reach | theirs if reach or not on_bar else 0
    for step in range(4):
        front = (front << die) & free if step < 4 - on_bar else 0
        reach |= front
    return reach


@kernel
def _reach(theirs: int, on_bar: int, free: int, high: int, low: int) -> int:
    """The same for a roll of two different dice."""
    movers = bit(THEIR_BAR) if on_bar else theirs
    by_high, by_low = (movers << high) & free, (movers << low) & free
    both = ((theirs | by_high) << low) * (by_high != 0) | ((theirs | by_low) << high) * (by_low != 0)
    return by_high | by_low | (both & free if on_bar < 2 else 0)


@kernel
def count_shots(blots: int, made: int, theirs: int, on_bar: int, shots: Ints) -> tuple[int, int, int]:
    """Of 36 rolls: how many hit, how many can hit two blots, and the most pips that each takes, summed.

    `shots` gets the rolls that hit each blot, by its point, and has room for `ROLLS` more numbers. The loops over rolls
    have no branches, which would take most of the time.
    """
    hits, rolls, doubles, pips, covered = shots[BAR:], 0, 0, 0, 0
    for roll in range(6):
        hits[roll] = _reach_by_double(theirs, on_bar, ~made, roll + 1) & blots
    for roll in range(6, ROLLS):
        hits[roll] = _reach(theirs, on_bar, ~made, _HIGH[roll], _LOW[roll]) & blots
    while blots:
        point, ways, first, second = lowest_bit(blots), 0, 0, 0
        for roll in range(ROLLS):
            hit = -(hits[roll] >> point & 1) & _WAYS[roll]
            earlier = hits[roll] & covered
            ways += hit
            first += hit if not earlier else 0
            second += hit if (earlier != 0) & (without_lowest(earlier) == 0) else 0
        shots[point], rolls, doubles, pips = ways, rolls + first, doubles + second, pips + first * (25 - point)
        blots, covered = without_lowest(blots), covered | bit(point)
    return rolls, doubles, pips


@kernel
def count_escapes(blocked: int) -> int:
    """Of 36 rolls, how many one checker can play in full, if bit d of `blocked` is the point d steps ahead."""
    return as_int(_ESCAPES[blocked & len(_ESCAPES) - 1])


@kernel
def longest_run(mask: int) -> int:
    length = 0
    while mask:
        mask &= mask >> 1
        length += 1
    return length
