"""Althöfer's "EinStein würfelt nicht!", from a fixed start: a game with chance that no method was developed on.

A die picks the stone to move; if that is gone, the next higher or lower one. It steps towards the far corner and takes
any stone there, even its own side's. Reaching that corner wins, as does taking all the other's stones.
"""

import relrl

HOME = {(0, 0): 1, (1, 0): 5, (2, 0): 3, (0, 1): 6, (1, 1): 2, (0, 2): 4}


def seen(square, player):
    return (4 - square[0], 4 - square[1]) if player else square


class Einstein(relrl.SimpleGame):
    def start(self):
        return 0, {seen(square, side): (side, number) for square, number in HOME.items() for side in (0, 1)}, None

    def chance(self, state):
        return [(1 / 6, (state[0], state[1], die)) for die in range(1, 7)]

    def mover(self, state):
        return state[0]

    def moves(self, state):
        player, stones, die = state
        own, step = {number: square for square, (side, number) in stones.items() if side == player}, 1 - 2 * player
        nearest = {max((n for n in own if n <= die), default=0), min((n for n in own if n >= die), default=0)}
        for x, y in (own[number] for number in nearest if number):
            for to in (x + step, y), (x, y + step), (x + step, y + step):
                if 0 <= min(to) <= max(to) <= 4:
                    yield (x, y), to

    def play(self, state, move):
        stones = dict(state[1])
        stones[move[1]] = stones.pop(move[0])
        return 1 - state[0], stones, None

    def winner(self, state):
        player, stones, _ = state
        is_reached = stones.get(seen((0, 0), player), (player,))[0] != player
        return 1 - player if is_reached or all(side != player for side, _ in stones.values()) else None

    def atoms(self, state, player):
        return [
            ("own" if side == player else "opponent", number, *seen(square, player))
            for square, (side, number) in state[1].items()
        ]
