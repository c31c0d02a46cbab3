"""A game of backgammon in progress."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from relrl.base.arrays import Ints
from relrl.base.errors import IllegalActionError
from relrl.base.kernels import kernel
from relrl.logic.atoms import State
from relrl.worlds.backgammon import notation
from relrl.worlds.backgammon.board import BAR, CHECKERS, OFF, SIZE, START, THEIR_BAR, THEIR_OFF, roll, turn_round
from relrl.worlds.backgammon.moves import Moves, legal_moves, make_move, new_moves
from relrl.worlds.games import WIN, result_for

ROLLS = [((high, low), (1 if high == low else 2) / 36) for high in range(1, 7) for low in range(1, high + 1)]


class BackgammonMatch:
    """Player 0 has the opening roll. The dice depend only on the seed and the number of the turn.

    `position` is as the mover sees it, laid out as in `board`. Given `dice` replace those of the first turn.
    """

    def __init__(
        self, seed: int, position: Sequence[int] | Ints = START, dice: tuple[int, int] | None = None, turn: int = 0
    ) -> None:
        self.seed, self.turn, self.mover = seed, turn, turn % 2
        self.position = np.array(position, np.int8)
        self.dice = (max(dice), min(dice)) if dice else roll(seed, turn)
        self.result = result_for(1 - self.mover, WIN) if self.position[THEIR_OFF] == -CHECKERS else None

    # The moves are found when first asked for: they take room, and most branches of a search are never entered.

    @cached_property
    def moves(self) -> int:
        return legal_moves(self.position, *self.dice, self._room) if self.result is None else 0

    @cached_property
    def packed(self) -> Ints:
        return self._room.packed if self.moves else self._room.packed[:0]

    @cached_property
    def _room(self) -> Moves:
        return new_moves()

    @cached_property
    def _after(self) -> Ints:
        return np.empty(SIZE, np.int8)

    def play(self, move: int) -> None:
        if not 0 <= move < self.moves:
            raise IllegalActionError(f"there is no move number {move} in this position.")
        self.turn, self.mover = self.turn + 1, 1 - self.mover
        self.moves, self.dice = _next_turn(self.position, move, self.seed, self.turn, self._room, self._after)
        if not self.moves:
            self.result = result_for(1 - self.mover, WIN)

    def after(self, move: int) -> Ints:
        """The position after `move`, as its mover sees it."""
        make_move(self.position, self.packed[: self.moves][move], after := np.empty(SIZE, np.int8))
        return after

    def branches(self, move: int) -> Sequence[tuple[float, Self]]:
        position = _turned(self.after(move))
        return [(chance, type(self)(0, position, dice, self.turn + 1)) for dice, chance in ROLLS]

    def fork(self, seed: int) -> Self:
        return type(self)(seed, self.position, self.dice, self.turn)

    def estimate(self, player: int) -> float:
        return float(_lead(self._seen_by(player)))

    def estimates(self) -> list[float]:
        """The dice change no lead, so a search need not go through them."""
        afters = map(self.after, range(self.moves))
        return [math.inf if after[OFF] == CHECKERS else float(_lead(after)) for after in afters]

    def atoms(self, player: int) -> State:
        """`own(point, count)` and `opponent(point, count)`, where a point may also be `bar` or `off`."""
        places = {THEIR_BAR: "bar", BAR: "bar", OFF: "off", THEIR_OFF: "off"}
        return frozenset(
            ("own" if count > 0 else "opponent", places.get(index, str(index)), str(abs(count)))
            for index, count in enumerate(self._seen_by(player).tolist())
            if count
        )

    def name(self, move: int) -> str:
        return notation.write_move(self.position.tolist(), int(self.packed[move]))

    def announce(self, move: int) -> str:
        steps = notation.write_move(self.position.tolist(), int(self.packed[move]), for_opponent=True)
        return f"O rolls {self.dice[0]} and {self.dice[1]}: {steps}"

    def find(self, text: str) -> int:
        afters = [self.after(move).tolist() for move in range(self.moves)]
        return notation.find_move(text, self.position.tolist(), self.dice, afters)

    def picture(self, player: int) -> str:
        board = notation.draw_board(self._seen_by(player).tolist())
        if not self.moves:
            return board
        return f"{board}\n{'X' if player == self.mover else 'O'} rolls {self.dice[0]} and {self.dice[1]}."

    def _seen_by(self, player: int) -> Ints:
        return self.position if player == self.mover else _turned(self.position)


def _lead(position: Ints) -> int:
    """In pips."""
    points = enumerate(position[: BAR + 1].tolist())
    return -sum(count * (point if count > 0 else BAR - point) for point, count in points if count)


def _turned(position: Ints) -> Ints:
    turn_round(position, turned := np.empty(SIZE, np.int8))
    return turned


@kernel
def _next_turn(
    position: Ints, move: int, seed: int, turn: int, room: Moves, after: Ints
) -> tuple[int, tuple[int, int]]:
    make_move(position, room.packed[move], after)
    turn_round(after, position)
    high, low = roll(seed, turn)
    return 0 if after[OFF] == CHECKERS else legal_moves(position, high, low, room), (high, low)
