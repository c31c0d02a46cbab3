"""Searches that begin afresh, each with other ties, the next strategy and more turns than the last.

A greedy search that has come far and stalls is slowed by all that waits in its lists. A local one starts from the
furthest state so far with empty lists (after Xie, Müller and Holte, AAAI 2014). Half the time it starts earlier on the
path to there, in case that ends in a trap.
"""

from collections.abc import Iterable, Sequence
from math import inf
from random import Random

from relrl.planning.ground.space import GroundSpace
from relrl.search.ground.landmarks import Landmarks
from relrl.search.ground.lazy_search import NO_STEPS, LazySearch, Strategy

FIRST_TURNS = 6


class Restarts:
    def __init__(
        self, space: GroundSpace, landmarks: Landmarks, strategies: Sequence[Strategy], growth: float, rng: Random
    ) -> None:
        self._space, self._landmarks, self._strategies, self._growth = space, landmarks, strategies, growth
        self._rng, self._begun, self._turns_left = rng, 0, 0.0
        self._path, self._landmarks_left, self._least = NO_STEPS, inf, inf

    def is_due(self, search: LazySearch | None) -> bool:
        """Ask before each turn of the present search. Its turns are counted from when it last reached a landmark."""
        if search and search.least_landmarks < self._least:
            self._least, self._turns_left = search.least_landmarks, FIRST_TURNS * self._growth**self._begun
        self._turns_left -= 1
        return self._turns_left < 0

    def begin(self, leads: Iterable[LazySearch] = ()) -> LazySearch:
        """It is local if it is given searches to go on from."""
        for lead in leads:
            if lead.least_landmarks <= self._landmarks_left:
                self._path, self._landmarks_left = lead.path_to(lead.best), lead.least_landmarks
        share = min(2 * self._rng.random(), 1) ** 0.5
        strategy, prefix = (
            self._strategies[self._begun % len(self._strategies)],
            self._path[: round(share * len(self._path))],
        )
        self._begun, self._least = self._begun + 1, inf
        return LazySearch(self._space, self._landmarks, strategy, self._rng.getrandbits(60), prefix)
