"""The built-in players, and whole games between them in one kernel."""

from random import Random

import numpy as np

from relrl.base.arrays import Ints
from relrl.base.bits import draw
from relrl.base.kernels import kernel
from relrl.worlds.backgammon import pubeval_weights
from relrl.worlds.backgammon.board import (
    BAR,
    CHECKERS,
    OFF,
    SIZE,
    START,
    THEIR_BAR,
    THEIR_OFF,
    is_race,
    roll,
    turn_round,
)
from relrl.worlds.backgammon.match import BackgammonMatch
from relrl.worlds.backgammon.moves import Moves, legal_moves, make_move
from relrl.worlds.games import Match

RANDOM, PUBEVAL, PUBEVAL_2000 = 0, 1, 2
KINDS = {"random": RANDOM, "pubeval": PUBEVAL, "pubeval-2000": PUBEVAL_2000}
WON = 1e8

_WEIGHTS = np.array([pubeval_weights.CONTACT, pubeval_weights.RACE])
# A point with n checkers has five inputs. Their weighted sum, by [is a race, point, n + CHECKERS]:
_INPUTS = np.array([[n == -1, n == 1, n >= 2, n == 3, max(n - 3, 0) / 2] for n in range(-CHECKERS, CHECKERS + 1)])
_POINT_SCORES = np.zeros((2, BAR, len(_INPUTS)))
_POINT_SCORES[:, :0:-1] = _WEIGHTS[:, :120].reshape(2, 24, 5) @ _INPUTS.T


class BuiltInPlayer:
    """`random` takes each distinct result of the turn equally often. The pubevals take the first of equal moves."""

    def __init__(self, name: str) -> None:
        self.kind = KINDS[name]
        self._after = np.empty(SIZE, np.int8)

    def move(self, match: Match, rng: Random) -> int:
        assert isinstance(match, BackgammonMatch)
        return choose(self.kind, match.position, match.packed, match.moves, match.seed, match.turn, self._after)


@kernel
def pubeval(position: Ints, race: bool, bar_input: int = THEIR_BAR) -> float:
    """Tesauro's score of the position after a move."""
    if position[OFF] == CHECKERS:
        return WON
    score = _WEIGHTS[int(race), 120] * -position[bar_input] / 2 + _WEIGHTS[int(race), 121] * position[OFF] / CHECKERS
    for point in range(1, BAR):
        score += _POINT_SCORES[int(race), point, position[point] + CHECKERS]
    return float(score)


@kernel
def pubeval_2000(position: Ints) -> float:
    """As in Sanner's program of 2000: the bar input gets the opponent's checkers off, and "race" means all home."""
    outside = 0
    for point in range(7, BAR + 1):
        outside += position[point] > 0
    return pubeval(position, outside == 0, THEIR_OFF)


@kernel
def choose(kind: int, position: Ints, packed: Ints, count: int, seed: int, turn: int, after: Ints) -> int:
    if kind == RANDOM:
        return draw(~seed, turn, count)  # Another stream than that of the dice.
    race, best, best_score = is_race(position), 0, -np.inf
    for move in range(count):
        make_move(position, packed[move], after)
        score = pubeval(after, race, THEIR_BAR) if kind == PUBEVAL else pubeval_2000(after)
        if score > best_score:
            best, best_score = move, score
    return best


@kernel
def play_out(kinds: tuple[int, int], seed: int, moves: Moves, boards: Ints) -> int:
    """The number of turns of a whole game. Whoever moved last won it."""
    position, after = boards[0], boards[1]
    turn_round(START, position)
    turn = 0
    while position[THEIR_OFF] > -CHECKERS:
        high, low = roll(seed, turn)
        count = legal_moves(position, high, low, moves)
        move = choose(kinds[turn % 2], position, moves.packed, count, seed, turn, after)
        make_move(position, moves.packed[move], after)
        turn_round(after, position)
        turn += 1
    return turn
