"""Whole games in compiled code, and what all views share. A view adds the kernel that describes a turn's moves."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from relrl.base.arrays import Ints
from relrl.base.kernels import kernel, routine
from relrl.logic.atoms import Atom
from relrl.worlds.backgammon.board import BAR, CHECKERS, OFF, SIZE, START, THEIR_OFF, roll, turn_round
from relrl.worlds.backgammon.codes import fields_of
from relrl.worlds.backgammon.match import BackgammonMatch
from relrl.worlds.backgammon.measures import ROLLS
from relrl.worlds.backgammon.moves import MAX_MOVES, Moves, legal_moves, make_move, new_moves
from relrl.worlds.backgammon.players import RANDOM, BuiltInPlayer, choose
from relrl.worlds.games import WIN, Match, Player, View
from relrl.worlds.views import GOES_ON, NO_MOVE, AfterStates, Playout

MAX_ATOMS = 128  # In one after-state.
NOBODY = -1


@dataclass
class BackgammonPlayout(Playout):
    position: Ints
    boards: Ints  # An after-state as the mover sees it, and as the other does.
    shots: Ints  # For `count_shots`.
    room: Ints  # The arrays of `Moves`.
    opponent: int
    opponents_seat: int
    variant: int  # Tells apart the views that share a kernel.
    seed: int = 0
    describe: ClassVar[Callable[..., None]]
    """Takes it, a position, packed moves and their number, and sets the after-states."""

    def begin(self, seed: int) -> None:
        self.position[:], self.seed, self.turns = START, seed, 0


class CodedView(View):
    """A relation's number is its place in `relations`."""

    kind: ClassVar[type[BackgammonPlayout]]
    variant: ClassVar[int] = 0

    def __init__(self) -> None:
        self._names, self._room = list(self.relations), self._new_playout(RANDOM, NOBODY)

    def atom(self, code: int) -> Atom:
        relation, *values = fields_of(code)
        name = self._names[relation]
        return (name, *map(str, values[: len(self.relations[name])]))

    def after_states(self, match: Match) -> AfterStates:
        assert isinstance(match, BackgammonMatch)
        self.kind.describe(room := self._room, match.position, match.packed, match.moves)
        return AfterStates(room.codes, room.starts, room.results[: match.moves])

    def playout(self, opponent: Player | None = None, seat: int = 0) -> Playout | None:
        if opponent is None:
            return None if self.blames else self._new_playout(RANDOM, NOBODY)
        return self._new_playout(opponent.kind, 1 - seat) if isinstance(opponent, BuiltInPlayer) else None

    def _new_playout(self, opponent: int, seat: int) -> BackgammonPlayout:
        states = np.empty(MAX_MOVES * MAX_ATOMS, np.int64), np.zeros(MAX_MOVES + 1, np.int64), np.empty(MAX_MOVES)
        boards, shots = np.empty((2, SIZE), np.int8), np.empty(BAR + ROLLS, np.int64)
        return self.kind(
            *states, 0, 0, 0, START.copy(), boards, shots, np.array(new_moves()), opponent, seat, self.variant
        )


@routine
def advance(playout: BackgammonPlayout, move: int) -> None:
    """Play the move unless it is `NO_MOVE`, and then the opponent's. The packed moves that follow are `room[0]`."""
    room, position, after = (
        Moves(playout.room[0], playout.room[1], playout.room[2]),
        playout.position,
        playout.boards[0],
    )
    while True:
        if move != NO_MOVE:
            make_move(position, room.packed[move], after)
            turn_round(after, position)
            playout.turns += 1
        high, low = roll(playout.seed, playout.turns)
        playout.mover = playout.turns % 2
        playout.moves = legal_moves(position, high, low, room) if position[THEIR_OFF] > -CHECKERS else 0
        if not playout.moves or playout.mover != playout.opponents_seat:
            return
        move = choose(playout.opponent, position, room.packed, playout.moves, playout.seed, playout.turns, after)


@kernel
def close(playout: BackgammonPlayout, move: int, end: int) -> None:
    """The move's after-state is `boards[0]`, and its codes reach up to `end`."""
    playout.starts[move + 1] = end
    playout.results[move] = WIN if playout.boards[0, OFF] == CHECKERS else GOES_ON
