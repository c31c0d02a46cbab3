"""A backgammon network in the style of TD-Gammon: the raw board, one hidden layer, and the chance of winning."""

from dataclasses import dataclass
from random import Random

import numpy as np

from relrl.base.arrays import Floats, Ints
from relrl.base.bits import lowest_bit
from relrl.base.bundles import Bundle
from relrl.base.kernels import kernel, routine
from relrl.base.logistic import probability
from relrl.worlds.backgammon.board import (
    BAR,
    CHECKERS,
    OFF,
    SIZE,
    START,
    THEIR_BAR,
    THEIR_OFF,
    roll,
    turn_round,
    without_lowest,
)
from relrl.worlds.backgammon.match import BackgammonMatch
from relrl.worlds.backgammon.moves import Moves, legal_moves, make_move, new_moves
from relrl.worlds.backgammon.players import BuiltInPlayer, choose
from relrl.worlds.games import DRAW, LOSS, WIN, Game, Match, Player

INPUTS = 2 * 24 * 4 + 5  # Four for each side of each point; each side's bar and checkers off; and a constant.
OUTPUT = INPUTS  # The row of the weights that leads from the hidden units to the output.
NETWORK = -1  # In the place of a built-in player's kind.


@dataclass
class Room(Bundle):
    inputs: Ints  # The inputs that differ between two positions, ...
    levels: Floats  # ... and by how much.
    sums: Floats  # [hidden unit]: its input, in the position before a move
    hidden: Floats
    after: Ints
    empty: Ints  # A board without checkers.


def new_room(hidden: int) -> Room:
    return Room(np.empty(INPUTS, np.int64), np.empty(INPUTS), *np.empty((2, hidden)), *np.zeros((2, SIZE), np.int8))


class NetworkPlayer:
    """`weights` has a row for each input and one for the output, and a column for each hidden unit."""

    def __init__(self, weights: Floats) -> None:
        self.weights, self.room = weights, new_room(weights.shape[1])
        self.moves, self.history = new_moves(), np.empty((Game.max_moves + 1, SIZE), np.int8)

    def move(self, match: Match, rng: Random) -> int:
        assert isinstance(match, BackgammonMatch)
        return best_move(self.weights, match.position, match.packed, match.moves, self.room)

    def play_out(self, game: Game, opponent: Player, seat: int, seed: int, rng: Random) -> tuple[float, int] | None:
        """As `Game.play_out`, against a built-in player."""
        if not isinstance(opponent, BuiltInPlayer):
            return None
        kinds = (opponent.kind, NETWORK) if seat else (NETWORK, opponent.kind)
        turns = play((self.weights, self.weights), kinds, seed, self.moves, self.room, self.history)
        return (WIN if turns % 2 else LOSS, turns) if turns else (DRAW, game.max_moves)


@kernel
def _level(checkers: int, unit: int) -> float:
    return (checkers > unit) * (1.0 if unit < 3 else (checkers - 3) / 2)


@kernel
def _encode(position: Ints, before: Ints, room: Room) -> int:
    """The number of inputs that differ from those `before`, without the constant."""
    count, changed = 0, 0
    for point in range(1, BAR):
        changed |= (position[point] != before[point]) << point
    while changed:
        point, changed = lowest_bit(changed), without_lowest(changed)
        for side in range(2):
            now, was = max(position[point] * (1 - 2 * side), 0), max(before[point] * (1 - 2 * side), 0)
            for unit in range(min(now, was, 3), min(max(now, was), 4)):
                room.inputs[count] = 8 * (point - 1) + 4 * side + unit
                room.levels[count] = _level(now, unit) - _level(was, unit)
                count += 1
    for index, (place, whole) in enumerate(((BAR, 2), (THEIR_BAR, -2), (OFF, CHECKERS), (THEIR_OFF, -CHECKERS))):
        room.inputs[count], room.levels[count] = INPUTS - 5 + index, (position[place] - before[place]) / whole
        count += position[place] != before[place]
    return count


@routine
def _sum(weights: Floats, position: Ints, before: Ints, sums_before: Floats, room: Room, sums: Floats) -> int:
    """The hidden units' inputs. A move changes few of the network's, so they are found from those `before`."""
    count = _encode(position, before, room)
    for unit in range(len(sums)):
        sums[unit] = sums_before[unit]
    for entry in range(count):
        row, level = weights[room.inputs[entry]], room.levels[entry]
        for unit in range(len(sums)):
            sums[unit] += level * row[unit]
    return count


@kernel
def _log_odds(weights: Floats, hidden: Floats) -> float:
    """That the mover wins. The hidden units come with their inputs x, and leave as `x / (1 + |x|)`."""
    outputs, even, odd = weights[OUTPUT], 0.0, 0.0
    for unit in range(len(hidden)):
        hidden[unit] /= 1 + abs(hidden[unit])
    for unit in range(1, len(hidden), 2):  # Two sums need not wait for each other.
        even, odd = even + outputs[unit - 1] * hidden[unit - 1], odd + outputs[unit] * hidden[unit]
    return float(even + odd + len(hidden) % 2 * outputs[-1] * hidden[-1])


@kernel
def descend(weights: Floats, position: Ints, target: float, rate: float, room: Room) -> float:
    """One step down the gradient of the squared error. Returns the chance of winning before it."""
    count = _sum(weights, position, room.empty, weights[INPUTS - 1], room, room.hidden)
    room.inputs[count], room.levels[count] = INPUTS - 1, 1
    before = probability(_log_odds(weights, room.hidden))
    step = rate * (target - before) * before * (1 - before)
    for unit in range(len(room.hidden)):
        level = room.hidden[unit]
        room.hidden[unit] = step * weights[OUTPUT, unit] * (1 - abs(level)) ** 2
        weights[OUTPUT, unit] += step * level
    for entry in range(count + 1):
        row, level = weights[room.inputs[entry]], room.levels[entry]
        for unit in range(len(row)):
            row[unit] += level * room.hidden[unit]
    return before


@routine
def best_move(weights: Floats, position: Ints, packed: Ints, count: int, room: Room) -> int:
    if count == 1:
        return 0
    best, best_value = 0, -np.inf
    _sum(weights, position, room.empty, weights[INPUTS - 1], room, room.sums)
    for move in range(count):
        make_move(position, packed[move], room.after)
        _sum(weights, room.after, position, room.sums, room, room.hidden)
        value = np.inf if room.after[OFF] == CHECKERS else _log_odds(weights, room.hidden)
        if value > best_value:
            best, best_value = move, value
    return best


@kernel
def play(
    networks: tuple[Floats, Floats], kinds: tuple[int, int], seed: int, moves: Moves, room: Room, history: Ints
) -> int:
    """One game, whose after-states go into the rows of `history` from 1 on. Returns their number; 0 if they run out."""
    position = history[0]
    turn_round(START, position)
    for turn in range(len(history) - 1):
        high, low = roll(seed, turn)
        count = legal_moves(position, high, low, moves)
        if kinds[turn % 2] == NETWORK:
            move = best_move(networks[turn % 2], position, moves.packed, count, room)
        else:
            move = choose(kinds[turn % 2], position, moves.packed, count, seed, turn, room.after)
        make_move(position, moves.packed[move], history[turn + 1])
        if history[turn + 1, OFF] == CHECKERS:
            return turn + 1
        turn_round(history[turn + 1], position)
    return 0
