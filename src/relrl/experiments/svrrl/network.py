"""A backgammon network in the style of TD-Gammon: the raw board, one hidden layer, and the chance of winning."""

from random import Random
from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Floats, Ints
from relrl.base.kernels import kernel
from relrl.base.logistic import probability
from relrl.worlds.backgammon.board import BAR, CHECKERS, OFF, SIZE, START, THEIR_BAR, THEIR_OFF, roll, turn_round
from relrl.worlds.backgammon.match import BackgammonMatch
from relrl.worlds.backgammon.moves import Moves, legal_moves, make_move
from relrl.worlds.games import Match

INPUTS = 2 * 24 * 4 + 5  # Four for each side of each point; each side's bar and checkers off; and a constant.
OUTPUT = INPUTS  # The row of the weights that leads from the hidden units to the output.


class Room(NamedTuple):
    inputs: Ints  # The inputs that are not 0, ...
    levels: Floats  # ... and their values.
    hidden: Floats
    after: Ints


def new_room(hidden: int) -> Room:
    return Room(np.empty(INPUTS, np.int64), np.empty(INPUTS), np.empty(hidden), np.empty(SIZE, np.int8))


class NetworkPlayer:
    """`weights` has a row for each input and one for the output, and a column for each hidden unit."""

    def __init__(self, weights: Floats) -> None:
        self.weights, self.room = weights, new_room(weights.shape[1])

    def move(self, match: Match, rng: Random) -> int:
        assert isinstance(match, BackgammonMatch)
        return best_move(self.weights, match.position, match.packed, match.moves, self.room)


@kernel
def _encode(position: Ints, room: Room) -> int:
    count = 0
    for point in range(1, BAR):
        checkers, first = abs(position[point]), 8 * (point - 1) + 4 * (position[point] < 0)
        for unit in range(min(checkers, 4)):
            room.inputs[count], room.levels[count] = first + unit, 1 if unit < 3 else (checkers - 3) / 2
            count += 1
    extras = position[BAR] / 2, -position[THEIR_BAR] / 2, position[OFF] / CHECKERS, -position[THEIR_OFF] / CHECKERS, 1.0
    for index in range(len(extras)):
        room.inputs[count], room.levels[count] = INPUTS - len(extras) + index, extras[index]
        count += extras[index] > 0
    return count


@kernel
def value(weights: Floats, position: Ints, room: Room) -> float:
    """The mover's chance of winning after moving to `position`. Hidden units are `x / (1 + |x|)`."""
    hidden, total = room.hidden, 0.0
    for unit in range(len(hidden)):
        hidden[unit] = 0
    for entry in range(_encode(position, room)):
        row, level = weights[room.inputs[entry]], room.levels[entry]
        for unit in range(len(hidden)):
            hidden[unit] += level * row[unit]
    for unit in range(len(hidden)):
        hidden[unit] /= 1 + abs(hidden[unit])
    for unit in range(len(hidden)):
        total += weights[OUTPUT, unit] * hidden[unit]
    return probability(total)


@kernel
def descend(weights: Floats, position: Ints, target: float, rate: float, room: Room) -> float:
    """One step down the gradient of the squared error. Returns the value before it."""
    before = value(weights, position, room)
    step = rate * (target - before) * before * (1 - before)
    for unit in range(len(room.hidden)):
        level = room.hidden[unit]
        room.hidden[unit] = step * weights[OUTPUT, unit] * (1 - abs(level)) ** 2
        weights[OUTPUT, unit] += step * level
    for entry in range(_encode(position, room)):
        for unit in range(len(room.hidden)):
            weights[room.inputs[entry], unit] += room.levels[entry] * room.hidden[unit]
    return before


@kernel
def best_move(weights: Floats, position: Ints, packed: Ints, count: int, room: Room) -> int:
    best, best_value = 0, -1.0
    for move in range(count if count > 1 else 0):
        make_move(position, packed[move], room.after)
        chance = 2.0 if room.after[OFF] == CHECKERS else value(weights, room.after, room)
        if chance > best_value:
            best, best_value = move, chance
    return best


@kernel
def play(networks: tuple[Floats, Floats], seed: int, moves: Moves, room: Room, history: Ints) -> int:
    """One game, whose after-states go into the rows of `history` from 1 on. Returns their number; 0 if they run out."""
    position = history[0]
    turn_round(START, position)
    for turn in range(len(history) - 1):
        high, low = roll(seed, turn)
        move = best_move(networks[turn % 2], position, moves.packed, legal_moves(position, high, low, moves), room)
        make_move(position, moves.packed[move], history[turn + 1])
        if history[turn + 1, OFF] == CHECKERS:
            return turn + 1
        turn_round(history[turn + 1], position)
    return 0
