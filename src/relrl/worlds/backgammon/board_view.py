"""The views that show the board itself. `own` and `opponent` both number the points as the mover does."""

from relrl.base.arrays import Ints, as_int
from relrl.base.kernels import callback, kernel, routine
from relrl.worlds.backgammon.board import BAR, OFF, THEIR_BAR, THEIR_OFF, turn_round
from relrl.worlds.backgammon.codes import put
from relrl.worlds.backgammon.full_view import RELATIONS, in_contact, put_contact, put_points, put_race, survey
from relrl.worlds.backgammon.moves import make_move
from relrl.worlds.backgammon.playout import BackgammonPlayout, CodedView, advance, close
from relrl.worlds.views import Attribute

_POINTS = dict.fromkeys(("own", "opponent"), (Attribute("point", coordinate=True), Attribute("checkers")))
_BESIDE = dict.fromkeys(("bar", "opponent_bar", "off", "opponent_off"), (Attribute("checkers"),))
BESIDE, AFTER_MEASURES = len(_POINTS), len(RELATIONS)  # The numbers of relations.
BOARD, MEASURES, FULL = range(3)


@kernel
def _points(codes: Ints, end: int, own: int, position: Ints) -> int:
    for point in range(1, BAR):
        checkers = as_int(position[point])
        # An empty point's atom is written over, which is quicker than a branch.
        end = put(codes, end, own + (checkers < 0), (point, abs(checkers))) - (checkers == 0)
    return end


@routine
def _describe(playout: BackgammonPlayout, position: Ints, packed: Ints, count: int) -> None:
    mine, theirs, codes, end = playout.boards[0], playout.boards[1], playout.codes, 0
    for move in range(count):
        make_move(position, packed[move], mine)
        if playout.variant == BOARD:
            end = _points(codes, end, 0, mine)
            for index, place in enumerate((BAR, THEIR_BAR, OFF, THEIR_OFF)):
                end = put(codes, end, BESIDE + index, (abs(as_int(mine[place])),))
        else:
            turn_round(mine, theirs)
            end = _measured(playout, end, mine, theirs)
        close(playout, move, end)


@kernel
def _measured(playout: BackgammonPlayout, end: int, mine: Ints, theirs: Ints) -> int:
    codes, own, other = playout.codes, survey(mine), survey(theirs)
    if not in_contact(own, other):
        return put_race(codes, end, mine, theirs, own, other)
    if playout.variant == FULL:
        end = put_points(codes, end, mine, theirs, own, other)
    else:
        end = _points(codes, end, AFTER_MEASURES, mine)
    return put_contact(codes, end, mine, theirs, own, other, playout.shots)


@callback
def _turn(playout: BackgammonPlayout, move: Ints) -> None:
    advance(playout, move[0])
    _describe(playout, playout.position, playout.room[0], playout.moves)


class _Playout(BackgammonPlayout):
    turn, describe = staticmethod(_turn), staticmethod(_describe)


class BoardView(CodedView):
    """Nothing but the checkers on each point, on the bar and off."""

    kind, variant, relations = _Playout, BOARD, _POINTS | _BESIDE


class FullView(CodedView):
    kind, variant, relations = _Playout, FULL, RELATIONS


class MeasuresView(CodedView):
    """That of `FullView`, but with the plain points in the place of its `point` and `opponent_point`."""

    kind, variant, relations = _Playout, MEASURES, RELATIONS | _POINTS
