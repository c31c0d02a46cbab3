"""Connect Four's board for patterns, and whole matches on it. A mask has bit `7 * column + row`, from the bottom."""

from dataclasses import dataclass

import numpy as np

from relrl.base.arrays import Ints
from relrl.base.bits import count_bits
from relrl.base.kernels import callback, kernel
from relrl.logic.atoms import Atom
from relrl.worlds.games import DRAW, WIN, Match, Player, View
from relrl.worlds.open_spiel.adapter import OpenSpielMatch
from relrl.worlds.views import GOES_ON, NO_MOVE, AfterStates, Attribute, Playout

COLUMNS, ROWS = 7, 6
BOTTOM = sum(1 << 7 * column for column in range(COLUMNS))
BOARD = BOTTOM * ((1 << ROWS) - 1)
MOST_ATOMS = 3 * COLUMNS * ROWS
OWN, OPPONENT, PLAYABLE, OWN_THREAT, OPPONENT_THREAT, MOVED_FIRST = range(6)
_SQUARE = Attribute("column", coordinate=True), Attribute("row", coordinate=True)


@kernel
def _threats(discs: int, empty: int) -> int:
    """The spaces that would give these discs four in a line."""
    spaces = 0
    for step in (1, 6, 7, 8):
        below, above = discs << step & discs << 2 * step, discs >> step & discs >> 2 * step
        spaces |= below & (discs << 3 * step | discs >> step) | above & (discs >> 3 * step | discs << step)
    return spaces & empty


@kernel
def _put(codes: Ints, end: int, relation: int, squares: int) -> int:
    while squares:
        codes[end] = 64 * relation + count_bits(~squares & squares - 1)
        squares, end = squares & squares - 1, end + 1
    return end


@kernel
def _playable(discs: int) -> int:
    return discs + BOTTOM & BOARD


@callback
def _turn(playout: "ConnectFourPlayout", move: Ints) -> None:
    if move[0] != NO_MOVE:
        own, playout.turns = playout.own | playout.squares[move[0]], playout.turns + 1
        playout.own, playout.opponent, playout.mover = playout.opponent, own, 1 - playout.mover
    theirs, end, playout.moves = playout.opponent, 0, 0
    squares, wins = _playable(playout.own | theirs), _threats(playout.own, BOARD)
    while squares:
        playout.squares[playout.moves] = square = squares & -squares
        mine, squares = playout.own | square, squares ^ square
        empty = BOARD & ~(mine | theirs)
        masks = (
            mine,
            theirs,
            _playable(mine | theirs),
            _threats(mine, empty),
            _threats(theirs, empty),
            1 - playout.mover,
        )
        for relation in range(len(masks)):
            end = _put(playout.codes, end, relation, masks[relation])
        playout.results[playout.moves] = WIN if square & wins else GOES_ON if empty else DRAW
        playout.moves += 1
        playout.starts[playout.moves] = end


@dataclass
class ConnectFourPlayout(Playout):
    squares: Ints  # [move]: the mask of its disc
    own: int = 0
    opponent: int = 0
    turn = staticmethod(_turn)

    def begin(self, seed: int) -> None:
        self.own = self.opponent = self.mover = self.turns = 0


class SquaresView(View):
    """The discs, the squares where the next can fall, and those that would give a side four."""

    relations = dict.fromkeys(("own", "opponent", "playable", "own_threat", "opponent_threat"), _SQUARE) | {
        "moved_first": ()
    }

    def __init__(self) -> None:
        self._playout, self._no_move = self._new_playout(), np.array([NO_MOVE])

    def atom(self, code: int) -> Atom:
        relation, (column, row) = code // 64, divmod(code % 64, 7)
        name = list(self.relations)[relation]
        return (name,) if relation == MOVED_FIRST else (name, str(column + 1), str(row + 1))

    def playout(self, opponent: Player | None = None, seat: int = 0) -> Playout | None:
        return self._new_playout() if opponent is None else None

    def _new_playout(self) -> ConnectFourPlayout:
        codes, starts = np.empty(COLUMNS * MOST_ATOMS, np.int64), np.zeros(COLUMNS + 1, np.int64)
        return ConnectFourPlayout(codes, starts, np.empty(COLUMNS), 0, 0, 0, np.empty(COLUMNS, np.int64))

    def after_states(self, match: Match) -> AfterStates:
        assert isinstance(match, OpenSpielMatch)
        playout, own, opponent = self._playout, 0, 0
        for column in match.state.history():
            own, opponent = opponent, own | (own | opponent) + (1 << 7 * column) & ~(own | opponent)
        playout.own, playout.opponent, playout.mover = own, opponent, match.mover
        _turn(playout, self._no_move)
        return AfterStates(playout.codes, playout.starts, playout.results[: match.moves])
