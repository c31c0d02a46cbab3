"""What FAA and FC share: Sanner, "Greedy Optimal Structure Learning".

Joining two features raises the log-likelihood by `M * I(a; b | W)`, for M samples and the outcome W. A join is made
only if that exceeds its description length, `ln(N) / 2` for each of its `2 (|a| - 1)(|b| - 1)` new parameters.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Floats, Ints
from relrl.logic.atoms import Atom
from relrl.regressors.svrrl.experience import Trajectory

RECENT_STATES = 10_000


class Join(NamedTuple):
    """For attributes, `first` and `second` are patterns of their names. For a conjunction they are atoms."""

    episode: int
    kind: str
    first: Atom
    second: Atom
    surplus: float


def plogp(counts: Floats | Ints) -> Floats:
    return np.asarray(counts * np.log(np.where(counts > 0, counts, 1)))


class RecentStates:
    """The after-states of the latest episodes."""

    def __init__(self, most: int) -> None:
        self._most = most
        self.episodes: deque[Trajectory] = deque()
        self.states = 0

    def add(self, episode: Trajectory) -> None:
        self.episodes.append(episode)
        self.states += len(episode.players)
        while self.states - len(self.episodes[0].players) >= self._most:
            self.states -= len(self.episodes.popleft().players)

    def occurrences(self) -> tuple[Ints, Ints]:
        """All their atoms, and a number for the episode of each."""
        sizes = [len(episode.atoms) for episode in self.episodes]
        return np.concatenate([episode.atoms for episode in self.episodes]), np.repeat(np.arange(len(sizes)), sizes)
