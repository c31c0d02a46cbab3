"""The views that show the board itself, with both sides' points as the mover numbers them."""

from relrl.base.arrays import Ints, as_int
from relrl.base.kernels import callback, kernel, routine
from relrl.worlds.backgammon.board import BAR, OFF, THEIR_BAR, THEIR_OFF, turn_round
from relrl.worlds.backgammon.codes import put
from relrl.worlds.backgammon.full_view import FullView, in_contact, put_contact, put_race, survey
from relrl.worlds.backgammon.moves import make_move
from relrl.worlds.backgammon.playout import BackgammonPlayout, CodedView, advance, close
from relrl.worlds.views import Attribute

_POINTS = dict.fromkeys(("own", "opponent"), (Attribute("point", coordinate=True), Attribute("checkers")))
_BESIDE = dict.fromkeys(("bar", "opponent_bar", "off", "opponent_off"), (Attribute("checkers"),))
BESIDE, AFTER_MEASURES = len(_POINTS), len(FullView.relations)  # The numbers of relations.


@kernel
def _points(codes: Ints, end: int, own: int, position: Ints) -> int:
    for point in range(1, BAR):
        checkers = as_int(position[point])
        # An empty point's atom is written over, which is quicker than a branch.
        end = put(codes, end, own + (checkers < 0), (point, abs(checkers))) - (checkers == 0)
    return end


@routine
def _describe_board(playout: BackgammonPlayout, position: Ints, packed: Ints, count: int) -> None:
    mine, codes, end = playout.boards[0], playout.codes, 0
    for move in range(count):
        make_move(position, packed[move], mine)
        end = _points(codes, end, 0, mine)
        for index, place in enumerate((BAR, THEIR_BAR, OFF, THEIR_OFF)):
            end = put(codes, end, BESIDE + index, (abs(as_int(mine[place])),))
        close(playout, move, end)


@routine
def _describe_measures(playout: BackgammonPlayout, position: Ints, packed: Ints, count: int) -> None:
    mine, theirs, codes, end = playout.boards[0], playout.boards[1], playout.codes, 0
    for move in range(count):
        make_move(position, packed[move], mine)
        turn_round(mine, theirs)
        own, other = survey(mine), survey(theirs)
        if in_contact(own, other):
            end = _points(codes, end, AFTER_MEASURES, mine)
            end = put_contact(codes, end, mine, theirs, own, other, playout.shots)
        else:
            end = put_race(codes, end, mine, theirs, own, other)
        close(playout, move, end)


@callback
def _board_turn(playout: BackgammonPlayout, move: Ints) -> None:
    advance(playout, move[0])
    _describe_board(playout, playout.position, playout.room[0], playout.moves)


@callback
def _measures_turn(playout: BackgammonPlayout, move: Ints) -> None:
    advance(playout, move[0])
    _describe_measures(playout, playout.position, playout.room[0], playout.moves)


class _BoardPlayout(BackgammonPlayout):
    turn, describe = staticmethod(_board_turn), staticmethod(_describe_board)


class _MeasuresPlayout(BackgammonPlayout):
    turn, describe = staticmethod(_measures_turn), staticmethod(_describe_measures)


class BoardView(CodedView):
    """Nothing but the checkers on each point, on the bar and off."""

    kind, relations = _BoardPlayout, _POINTS | _BESIDE


class MeasuresView(CodedView):
    """That of `FullView`, but with the plain points in the place of its `point` and `opponent_point`."""

    kind, relations = _MeasuresPlayout, FullView.relations | _POINTS
