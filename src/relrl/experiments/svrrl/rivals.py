"""The slides' two rivals, small and for comparison. They follow the ideas of the originals, not their details."""

import numpy as np

from relrl.base.arrays import Floats, Ints
from relrl.base.kernels import kernel
from relrl.experiments.svrrl.network import INPUTS, NETWORK, NetworkPlayer, Room, descend, play

TD_HIDDEN, TD_RATE, TD_TRACE = 40, 0.1, 0.7
HC_HIDDEN, HC_NOISE, HC_STEP, HC_BOUT = 20, 0.05, 0.05, 4


class _Rival:
    def __init__(self, weights: Floats, rng: np.random.Generator) -> None:
        self.player, self.games, self._rng = NetworkPlayer(weights), 0, rng

    def _play(self, first: Floats, second: Floats, dice: int) -> int:
        self.games += 1
        player = self.player
        return play((first, second), (NETWORK, NETWORK), dice, player.moves, player.room, player.history)


class TdGammon(_Rival):
    """Self-play, learning lambda-returns at the end of each game."""

    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng(seed)
        super().__init__(rng.uniform(-0.1, 0.1, (INPUTS + 1, TD_HIDDEN)), rng)

    def improve(self) -> None:
        weights = self.player.weights
        turns = self._play(weights, weights, int(self._rng.integers(2**62)))
        _sweep(weights, self.player.history, turns, self.player.room)


class HcGammon(_Rival):
    """Hill climbing: the champion moves a little towards a random mutant that beats it in 3 of 4 games."""

    def __init__(self, seed: int) -> None:
        super().__init__(np.zeros((INPUTS + 1, HC_HIDDEN)), np.random.default_rng(seed))

    def improve(self) -> None:
        champion, wins = self.player.weights, 0
        mutant = champion + self._rng.normal(0, HC_NOISE, champion.shape)
        for dice in self._rng.integers(2**62, size=HC_BOUT // 2).tolist():
            first, second = self._play(mutant, champion, dice), self._play(champion, mutant, dice)
            wins += (first % 2 == 1) + (second > 0 and second % 2 == 0)
        if wins >= HC_BOUT - 1:
            champion += HC_STEP * (mutant - champion)


@kernel
def _sweep(weights: Floats, history: Ints, turns: int, room: Room) -> None:
    target = 1.0
    for turn in range(turns, 0, -1):
        before = descend(weights, history[turn], target, TD_RATE, room)
        target = 1 - (TD_TRACE * target + (1 - TD_TRACE) * before)
