"""The relations of the view `full`: points and measures. They cover races too, and no rule chooses a move.

Each side's points are numbered as that side counts them, from 24 down to its home. Larger counts are capped or
grouped. `stage` is 0, 1 or 2 for behind, level or ahead in the race. The relations of a race take the others' place
once the sides have passed each other.
"""

import math
from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Ints
from relrl.base.bits import count_bits, highest_bit, lowest_bit
from relrl.base.kernels import kernel
from relrl.worlds.backgammon.board import BAR, CHECKERS, HOME, OFF, THEIR_BAR, bit, without_lowest
from relrl.worlds.backgammon.codes import put
from relrl.worlds.backgammon.measures import count_escapes, count_shots, longest_run
from relrl.worlds.views import Attribute

# A relation of the opponent has the number of the mover's, plus THEIRS.
_SIDE = {
    "point": ("point", "checkers", "to_pass", "stage"),  # `to_pass` counts the opposing checkers ahead.
    "bar": ("checkers", "points_closed", "blots_at_home"),  # Against the other's home board.
    "prime": ("length", "trapped", "escapes"),  # The longest wall before the other's last checker, and its free rolls.
    "rear": ("point", "escapes", "checkers_back"),  # One's own last checker.
    "home": ("points_made", "dead", "opponents_back"),
    "off": ("checkers", "points_closed"),
    "race_point": ("point", "checkers"),
}
_BOTH = {
    "blot": ("point", "shots", "points_closed", "board_lead"),  # Each that can be hit.
    "shots": ("rolls", "points_closed", "stage"),  # The rolls that hit anything, ...
    "risk": ("pips", "double_hits", "board_lead"),  # ... and the pips that they take on average.
    "lead": ("size", "contact"),  # The lead in pips over the root of all pips, ...
    "ahead_by": ("at_least",),  # ... and an atom for each step of it.
    "behind_by": ("at_least",),
    "race_ahead_by": ("at_least",),  # Finer steps, counting the pips that bearing off will waste.
    "race_behind_by": ("at_least",),
    "race_rolls": ("own", "opponent"),  # What each side needs, at two checkers a roll.
}
RELATIONS = {
    prefix + name: tuple(map(Attribute, attributes))
    for prefix, group in (("", _SIDE), ("opponent_", _SIDE), ("", _BOTH))
    for name, attributes in group.items()
}
POINT, ON_BAR, PRIME, REAR, AT_HOME, BORNE_OFF, RACE_POINT, THEIRS = range(8)
BLOT, SHOTS, RISK, LEAD, AHEAD_BY, BEHIND_BY, RACE_AHEAD_BY, RACE_BEHIND_BY, RACE_ROLLS = range(
    2 * THEIRS, 2 * THEIRS + 9
)


class Side(NamedTuple):
    """One side's checkers, in its own numbering."""

    occupied: int
    made: int
    pips: int
    back: int
    """Checkers in the other's home or on the bar."""


@kernel
def survey(position: Ints) -> Side:
    occupied = made = pips = back = 0
    for point in range(1, BAR + 1):
        checkers = max(position[point], 0)
        occupied |= (checkers > 0) << point
        made |= (checkers > 1 and point < BAR) << point
        pips += checkers * point
        back += checkers * (point > 18)
    return Side(occupied, made, pips, back)


@kernel
def in_contact(own: Side, other: Side) -> bool:
    return highest_bit(own.occupied) + highest_bit(other.occupied) > BAR


@kernel
def _standing(own_pips: int, their_pips: int) -> float:
    """The mover's lead in about standard deviations of a race. The opponent is to roll, which is worth 4 pips."""
    return (their_pips - own_pips - 4) / math.sqrt(own_pips + their_pips + 1)


@kernel
def _steps(codes: Ints, end: int, ahead_by: int, size: float, most: int) -> int:
    """An atom for each step of a lead, so that what is learned of one size of lead serves the larger ones."""
    steps = math.floor(size)
    for step in range(min(abs(steps), most)):
        end = put(codes, end, ahead_by + (steps < 0), (step + 1,))
    return end


@kernel
def _effective_pips(position: Ints, side: Side) -> int:
    """Pips, plus those that bearing off will waste: checkers deep at home, and gaps."""
    wasted = 2 * max(position[1] - 1, 0) + max(position[2] - 1, 0) + max(position[3] - 3, 0)
    for point in range(4, 7):
        wasted += position[point] <= 0 and side.occupied >= bit(point)
    return int(side.pips + wasted)


@kernel
def put_race(codes: Ints, end: int, mine: Ints, theirs: Ints, own: Side, other: Side) -> int:
    for point in range(1, BAR):
        if mine[point] > 0:
            end = put(codes, end, RACE_POINT, (point, min(np.int64(mine[point]), 7)))
        if theirs[point] > 0:
            end = put(codes, end, THEIRS + RACE_POINT, (point, min(np.int64(theirs[point]), 7)))
    end = put(codes, end, RACE_ROLLS, ((CHECKERS + 1 - mine[OFF]) // 2, (CHECKERS + 1 - theirs[OFF]) // 2))
    return _steps(
        codes, end, RACE_AHEAD_BY, 8 * _standing(_effective_pips(mine, own), _effective_pips(theirs, other)), 24
    )


@kernel
def _stage(own: Side, other: Side) -> int:
    standing = _standing(own.pips, other.pips)
    return 0 if standing < -1 else 2 if standing > 1 else 1


@kernel
def _points(codes: Ints, end: int, base: int, position: Ints, stage: int) -> int:
    to_pass = -np.int64(position[THEIR_BAR])
    for point in range(1, BAR):
        if position[point] > 0:
            checkers = min(np.int64(position[point]), 6)
            end = put(codes, end, base + POINT, (point, checkers, min(to_pass, 3), stage))
        to_pass -= min(position[point], 0)
    return end


@kernel
def put_points(codes: Ints, end: int, mine: Ints, theirs: Ints, own: Side, other: Side) -> int:
    stage = _stage(own, other)
    return _points(codes, _points(codes, end, 0, mine, stage), THEIRS, theirs, 2 - stage)


@kernel
def _one_side(codes: Ints, end: int, base: int, position: Ints, own: Side, other: Side) -> int:
    rearmost, their_rearmost = highest_bit(own.occupied), BAR - highest_bit(other.occupied)
    closed = count_bits(other.made & HOME)
    if position[BAR]:
        blots = count_bits(other.occupied & ~other.made & HOME)
        end = put(codes, end, base + ON_BAR, (min(np.int64(position[BAR]), 3), closed, min(blots, 2)))
    wall = own.made >> their_rearmost
    end = put(codes, end, base + PRIME, (min(longest_run(wall), 6), min(other.back, 4), count_escapes(wall) // 4))
    end = put(codes, end, base + REAR, (rearmost, count_escapes(other.made >> (BAR - rearmost)) // 6, min(own.back, 4)))
    dead = max(position[1] - 2, 0) + max(position[2] - 2, 0) + max(position[3] - 3, 0)
    end = put(codes, end, base + AT_HOME, (count_bits(own.made & HOME), min(dead, 5), min(other.back, 3)))
    if position[OFF]:
        end = put(codes, end, base + BORNE_OFF, (np.int64(position[OFF]), closed))
    return end


@kernel
def put_contact(codes: Ints, end: int, mine: Ints, theirs: Ints, own: Side, other: Side, shots: Ints) -> int:
    standing = _standing(own.pips, other.pips)
    stage = _stage(own, other)
    end = _one_side(codes, end, 0, mine, own, other)
    end = _one_side(codes, end, THEIRS, theirs, other, own)
    hitters = 0
    for point in range(1, BAR):
        hitters |= (mine[point] < 0) << point
    blots = own.occupied & ~own.made & ~bit(BAR)
    rolls, doubles, pips = count_shots(blots, own.made, hitters, theirs[BAR], shots)
    closed = count_bits(other.made & HOME)
    board_lead = min(max(count_bits(own.made & HOME) - closed + 2, 0), 4)
    while blots:
        point = lowest_bit(blots)
        blots = without_lowest(blots)
        if shots[point]:
            end = put(codes, end, BLOT, (point, min((shots[point] + 3) // 4, 7), closed, board_lead))
    end = put(codes, end, SHOTS, ((rolls + 1) // 2, closed, stage))
    end = put(codes, end, RISK, (min((pips + 35) // 36, 16), min((doubles + 3) // 4, 4), board_lead))
    overlap = highest_bit(own.occupied) + highest_bit(other.occupied) - BAR
    end = put(codes, end, LEAD, (min(max(math.floor(2 * standing + 8.5), 0), 16), min(overlap // 6, 3)))
    return _steps(codes, end, AHEAD_BY, 2 * standing, 10)
