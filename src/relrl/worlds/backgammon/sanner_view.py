"""Sanner's three relations, with the penalty for a hit and a fixed rule for races.

Here points are numbered by the distance travelled, so that 19 to 24 are home.
"""

from collections.abc import Sequence

import numpy as np

from relrl.base.arrays import Ints
from relrl.base.kernels import callback, kernel, routine
from relrl.worlds.backgammon.board import BAR, OFF, THEIR_BAR, THEIR_BLOT, has, is_race
from relrl.worlds.backgammon.codes import fields_of, put
from relrl.worlds.backgammon.match import BackgammonMatch
from relrl.worlds.backgammon.moves import PASS, make_move
from relrl.worlds.backgammon.playout import BackgammonPlayout, CodedView, advance, close
from relrl.worlds.games import Blame, Match
from relrl.worlds.views import NO_MOVE, Attribute

EXPOSE, BLOCK, ATTACK = range(3)
HIT_PENALTY = 10

_POINT, _AHEAD, _NEAR = Attribute("point", 24), Attribute("ahead", 15), Attribute("near", 15)
_ON_BAR = Attribute("on_bar", 2)


@kernel
def _hits(position: Ints, move: int, after: Ints) -> int:
    make_move(position, move, after)
    hit = 0
    for point in range(1, BAR):
        hit |= (position[point] == THEIR_BLOT and after[point] >= 0) << point
    return hit


@routine
def _describe(playout: BackgammonPlayout, position: Ints, packed: Ints, count: int) -> None:
    codes, after, end = playout.codes, playout.boards[0], 0
    for move in range(count):
        make_move(position, packed[move], after)
        ahead = near = on_bar = -np.int64(after[THEIR_BAR])
        for point in range(1, BAR):
            travelled = BAR - point
            if after[point] == 1:
                end = put(codes, end, EXPOSE, (travelled, ahead, near, on_bar))
            elif after[point] > 1 and after[point - 1] < 2:
                size = 1
                while point + size < BAR and after[point + size] > 1:
                    size += 1
                end = put(codes, end, BLOCK, (travelled, ahead, min(size, 7), near, on_bar))
            if after[point] > 0 and position[point] == THEIR_BLOT:
                end = put(codes, end, ATTACK, (travelled, ahead, near, on_bar - 1))
            ahead -= min(after[point], 0)
            near += (min(after[point - 6], 0) if point >= 6 else 0) - min(after[point], 0)
        close(playout, move, end)


@kernel
def _race_move(position: Ints, packed: Ints, count: int, after: Ints) -> int:
    """Most checkers off; then fewest pips and quadrants outside home; then most home points held."""
    best, best_key = 0, (-1, 0, 0)
    for move in range(count):
        make_move(position, packed[move], after)
        outside = held = 0
        for point in range(1, BAR):
            if after[point] > 0 and point > 6:
                outside += after[point] * (point - 6 + (point - 1) // 6)
            held += after[point] > 0 and point <= 6
        key = (after[OFF] + 0, -outside, held)
        if key > best_key:
            best, best_key = move, key
    return int(best)


@routine
def _ruled_move(position: Ints, packed: Ints, count: int, after: Ints) -> int:
    """A pass makes no new after-state: counting it would count the last one again."""
    if packed[0] == PASS:
        return 0
    return _race_move(position, packed, count, after) if is_race(position) else NO_MOVE


@callback
def _turn(playout: BackgammonPlayout, move: Ints) -> None:
    position, packed = playout.position, playout.room[0]
    advance(playout, move[0])
    while playout.moves:
        ruled = _ruled_move(position, packed, playout.moves, playout.boards[0])
        if ruled == NO_MOVE:
            break
        advance(playout, ruled)
    _describe(playout, position, packed, playout.moves)


class _Playout(BackgammonPlayout):
    turn, describe = staticmethod(_turn), staticmethod(_describe)


class SannerView(CodedView):
    """`ahead` counts the opposing checkers still to be passed, `near` those within 6, and `on_bar` those on the bar."""

    relations = {  # noqa: RUF012
        "expose": (_POINT, _AHEAD, _NEAR, _ON_BAR),
        "block": (_POINT, _AHEAD, Attribute("size", 6), _NEAR, _ON_BAR),
        "attack": (_POINT, _AHEAD, _NEAR, _ON_BAR),
    }

    kind, blames = _Playout, True

    def ruled_move(self, match: Match) -> int | None:
        assert isinstance(match, BackgammonMatch)
        move = _ruled_move(match.position, match.packed, match.moves, self._room.boards[0])
        return None if move == NO_MOVE else move

    def blame(self, match: Match, move: int, codes: Sequence[int]) -> Sequence[Blame]:
        """A blot that is hit counts as losses for its atom: the further it had come, the more."""
        assert isinstance(match, BackgammonMatch)
        # The mover's point p is p steps along the other player's way.
        hit = _hits(match.position, match.packed[move], self._room.boards[0])
        blots = [(code, fields[1]) for code in codes if (fields := fields_of(code))[0] == EXPOSE] if hit else []
        return [Blame(code, HIT_PENALTY * point / 24) for code, point in blots if has(hit, point)]
