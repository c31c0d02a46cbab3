"""A distance for any world: the L1 distance between colour counts, over the number of rounds counted."""

from collections.abc import Callable

import numpy as np

from relrl.base.arrays import Floats, Ints
from relrl.base.clock import checkpoint
from relrl.base.errors import LimitError
from relrl.features.colours.graph import GraphMaker, action_edges
from relrl.features.colours.histograms import Histograms
from relrl.features.colours.refinement import FINGERPRINT_WORK, colour_actions
from relrl.worlds.situations import Situation

MAX_POINTS = 300_000
MAX_ENTRIES = 15_000_000
MAX_ENTRIES_OF_A_STATE = 30_000_000
ATOMS_REMEMBERED = 50_000
WORK_PER_CALL = 2_000_000


class ColourDistance:
    """Objects for which `named` is true keep their identity. All others are interchangeable."""

    def __init__(self, named: Callable[[str], bool] = lambda name: False, rounds: int = 2) -> None:
        self._graphs = GraphMaker(named)
        self._rounds = rounds
        self._histograms = Histograms()
        self._points: dict[int, int] = {}
        self._recent: dict[tuple[object, ...], Ints] = {}
        self._recent_atoms = 0

    @property
    def full(self) -> bool:
        return self._histograms.size > MAX_POINTS or self._histograms.entries > MAX_ENTRIES

    def points(self, situation: Situation) -> Ints:
        """Those of the latest situations are remembered, since a world comes back to its states."""
        key = situation.state, situation.goal, situation.facts, *situation.actions
        if (points := self._recent.get(key)) is None:
            if self._recent_atoms > ATOMS_REMEMBERED:
                self._recent, self._recent_atoms = {}, 0
            points = self._recent[key] = self._new_points(situation)
            self._recent_atoms += len(situation.state) + len(situation.goal) + len(key)
        return points

    def _new_points(self, situation: Situation) -> Ints:
        numbers, edges = self._graphs.graph(situation)
        work = FINGERPRINT_WORK + (self._rounds + 1) * (len(edges.objects) + len(edges.labels))
        batch = max(1, WORK_PER_CALL // work)
        limit = self._histograms.entries + MAX_ENTRIES_OF_A_STATE
        points = []
        for first in range(0, len(situation.actions), batch):
            checkpoint()
            actions = action_edges(situation.actions[first : first + batch], numbers)
            rows = colour_actions(edges, len(numbers), actions, self._rounds)
            new = []
            for index, fingerprint in enumerate(rows[:, -1].tolist()):
                if fingerprint not in self._points:
                    self._points[fingerprint] = len(self._points)
                    new.append(index)
                points.append(self._points[fingerprint])
            if new:
                self._histograms.extend(rows[new])
            if self._histograms.entries > limit:
                raise LimitError(
                    f"a state with {len(numbers):,} objects and {len(situation.actions):,} actions is too large for "
                    f"the colour distance, whose limit is {MAX_ENTRIES_OF_A_STATE:,} colours a state."
                )
        return np.array(points, np.int64)

    def between(self, points: Ints, others: Ints) -> Floats:
        distances = self._histograms.distances(points, others)
        distances /= self._rounds + 1
        return distances
