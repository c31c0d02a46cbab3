"""The views that show the board itself, with both sides' points as the mover numbers them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from relrl.base.arrays import Ints, as_int
from relrl.base.kernels import callback, kernel
from relrl.worlds.backgammon.board import BAR, CHECKERS, OFF, SIZE, START, THEIR_BAR, THEIR_OFF, roll, turn_round
from relrl.worlds.backgammon.codes import CodedView, put
from relrl.worlds.backgammon.full_view import FullView, in_contact, put_contact, put_race, survey
from relrl.worlds.backgammon.match import BackgammonMatch
from relrl.worlds.backgammon.moves import Moves, legal_moves, make_move, new_moves
from relrl.worlds.games import WIN, Match
from relrl.worlds.views import GOES_ON, NO_MOVE, AfterStates, Attribute, Playout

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


@kernel
def _describe(playout: "BackgammonPlayout", position: Ints, packed: Ints, count: int) -> None:
    mine, theirs, codes, end = playout.boards[0], playout.boards[1], playout.codes, 0
    for move in range(count):
        make_move(position, packed[move], mine)
        if playout.measured:
            turn_round(mine, theirs)
            own, other = survey(mine), survey(theirs)
            if in_contact(own, other):
                end = _points(codes, end, AFTER_MEASURES, mine)
                end = put_contact(codes, end, mine, theirs, own, other, playout.shots)
            else:
                end = put_race(codes, end, mine, theirs, own, other)
        else:
            end = _points(codes, end, 0, mine)
            for index, place in enumerate((BAR, THEIR_BAR, OFF, THEIR_OFF)):
                end = put(codes, end, BESIDE + index, (abs(as_int(mine[place])),))
        playout.starts[move + 1] = end
        playout.results[move] = WIN if mine[OFF] == CHECKERS else GOES_ON


@callback
def _turn(playout: "BackgammonPlayout", move: Ints) -> None:
    room = Moves(playout.room[0], playout.room[1], playout.room[2])
    if move[0] != NO_MOVE:
        make_move(playout.position, room.packed[move[0]], playout.boards[0])
        turn_round(playout.boards[0], playout.position)
        playout.turns += 1
    high, low = roll(playout.seed, playout.turns)
    playout.moves, playout.mover = legal_moves(playout.position, high, low, room), playout.turns % 2
    _describe(playout, playout.position, room.packed, playout.moves)


@dataclass
class BackgammonPlayout(Playout):
    position: Ints
    boards: Ints
    shots: Ints
    room: Ints  # The arrays of `Moves`.
    measured: int
    seed: int = 0
    turns: int = 0
    turn = staticmethod(_turn)

    def begin(self, seed: int) -> None:
        self.position[:], self.seed, self.turns = START, seed, 0


class BoardView(CodedView):
    """Nothing but the checkers on each point, on the bar and off."""

    relations: Mapping[str, Sequence[Attribute]] = _POINTS | _BESIDE
    measured = 0

    def __init__(self) -> None:
        super().__init__()
        self._playout = self.playout()

    def playout(self) -> BackgammonPlayout:
        return BackgammonPlayout(
            *self._room,
            0,
            0,
            START.copy(),
            np.empty((2, SIZE), np.int8),
            np.empty(BAR, np.int64),
            np.array(new_moves()),
            self.measured,
        )

    def after_states(self, match: Match) -> AfterStates:
        assert isinstance(match, BackgammonMatch)
        _describe(self._playout, match.position, match.packed, match.moves)
        return self._first(match.moves)


class MeasuresView(BoardView):
    """That of `FullView`, but with the plain points in the place of its `point` and `opponent_point`."""

    relations = FullView.relations | _POINTS
    measured = 1
