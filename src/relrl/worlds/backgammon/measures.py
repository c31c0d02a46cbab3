"""Counts of dice rolls, for describing a position. Masks are as the player who has just moved sees them."""

import numpy as np

from relrl.base.arrays import Ints, as_int
from relrl.base.bits import lowest_bit
from relrl.base.kernels import kernel
from relrl.worlds.backgammon.board import THEIR_BAR, bit, has, without_lowest

_WALLS, _DICE = np.arange(1 << 13), [(one, other) for one in range(1, 7) for other in range(1, 7)]
_ESCAPES = np.array([~(_WALLS >> a + b | _WALLS >> a & _WALLS >> b) & 1 for a, b in _DICE]).sum(axis=0).astype(np.int8)


@kernel
def _reach(theirs: int, on_bar: int, free: int, high: int, low: int) -> int:
    """The points that the opponent, who moves up from the bar at bit 0, can land on with a roll."""
    if high == low:
        if on_bar and not has(free, high):
            return 0
        reach = front = bit(high) if on_bar else 0
        front |= theirs
        for _ in range(4 - on_bar):
            front = (front << high) & free
            reach |= front
        return reach
    movers = bit(THEIR_BAR) if on_bar else theirs
    by_high, by_low = (movers << high) & free, (movers << low) & free
    reach = by_high | by_low
    if on_bar > 1:
        return reach
    if by_high:
        reach |= ((theirs | by_high) << low) & free
    if by_low:
        reach |= ((theirs | by_low) << high) & free
    return reach


@kernel
def count_shots(blots: int, made: int, theirs: int, on_bar: int, shots: Ints) -> tuple[int, int, int]:
    """Of 36 rolls: how many hit, how many can hit two blots, and the most pips that each takes, summed.

    `shots` gets the rolls that hit each point.
    """
    for point in range(len(shots)):
        shots[point] = 0
    rolls = doubles = pips = 0
    for high in range(1, 7):
        for low in range(1, high + 1):
            hit, ways = _reach(theirs, on_bar, ~made, high, low) & blots, 1 if high == low else 2
            if hit:
                rolls += ways
                doubles += ways * (without_lowest(hit) != 0)
                pips += ways * (25 - lowest_bit(hit))
            while hit:
                shots[lowest_bit(hit)] += ways
                hit = without_lowest(hit)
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
