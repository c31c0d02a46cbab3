"""Choosing joins: Sanner, "Greedy Optimal Structure Learning".

Joining two features raises the log-likelihood by `M * I(a; b | W)`, for M samples and the outcome W. A join is made
only if that exceeds its description length, `ln(N) / 2` for each of its `2 (|a| - 1)(|b| - 1)` new parameters.
"""

import math
from collections import deque
from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Floats, Ints
from relrl.regressors.tables.experience import Trajectory
from relrl.regressors.tables.layout import LOSSES, WINS, Group, Layout, Relation

FREQUENT_ATOMS = 192
RECENT_STATES = 10_000


class AttributeJoin(NamedTuple):
    surplus: float
    first: Group
    second: Group


class Conjunction(NamedTuple):
    surplus: float
    first: int
    second: int
    counts: Floats
    """By [outcome, first is true, second is true]."""


def _plogp(counts: Floats | Ints) -> Floats:
    return np.asarray(counts * np.log(np.where(counts > 0, counts, 1)))


def information(first: Ints, second: Ints, counts: Floats) -> float:
    """`M * I(first; second | W)`, where each row of `counts` holds the wins and losses of one pair of values."""
    both, gain = _joint(first, second), 0.0
    for outcome in counts.T:
        joint, ours, theirs = (_plogp(np.bincount(key, outcome)).sum() for key in (both, first, second))
        gain += joint - ours - theirs + _plogp(outcome.sum())
    return float(gain)


def best_attribute_join(
    layout: Layout, relation: Relation, samples: float, recent: tuple[Ints, Ints], *, tree: bool
) -> AttributeJoin | None:
    """FAA joins two whole groups. A `tree` links one attribute of each, as in Kruskal's algorithm.

    `recent` holds the latest atoms and the episode of each. Values that last through an episode are one piece of
    evidence and not many, so the information must still be beyond chance when divided by how often they repeat.
    """
    if len(relation.groups) < 2:
        return None
    counts = layout.counts[relation.atoms][:, [WINS, LOSSES]]
    seen = counts.sum(axis=1) > 0
    atoms, counts = np.array(relation.atoms)[seen], counts[seen]
    places = np.full(len(layout.atoms), -1)
    places[atoms] = np.arange(len(atoms))
    latest = places[recent[0]]
    latest, episodes = latest[latest >= 0], recent[1][latest >= 0]
    if not len(latest):
        return None
    parts = [[(position,) for position in group] if tree else [group] for group in relation.groups]
    values = {part: _values(layout, relation, atoms, part) for group in parts for part in group}
    best, to_beat = None, 0.0
    for first, second in (pair for ours, theirs in combinations(parts, 2) for pair in product(ours, theirs)):
        a, b = values[first], values[second]
        freedom = float(a.max()) * float(b.max())
        cost = freedom * math.log(samples)
        # The information is at most the entropy of either side, which spares most of the counting.
        if freedom and counts.sum() * math.log(1 + min(a.max(), b.max())) - cost > to_beat:
            gain = information(a, b, counts)
            if gain - cost > to_beat and gain / _repeats(_joint(a, b)[latest], episodes) > _by_chance(freedom, samples):
                best, to_beat = AttributeJoin(gain - cost, first, second), gain - cost
    return best


def _by_chance(freedom: float, samples: float) -> float:
    """What independent attributes exceed once in `samples` tries: Laurent and Massart's bound on a chi-square."""
    return freedom + math.sqrt(2 * freedom * math.log(samples)) + math.log(samples)


def _joint(first: Ints, second: Ints) -> Ints:
    return np.unique(first.astype(np.int64) * (int(second.max()) + 1) + second, return_inverse=True)[1]


def _repeats(values: Ints, episodes: Ints) -> float:
    """How many times the value of an average occurrence occurs in its episode."""
    times = np.unique(episodes * (int(values.max()) + 1) + values, return_counts=True)[1]
    return float(times @ times / len(values))


def _values(layout: Layout, relation: Relation, atoms: Ints, group: Group) -> Ints:
    """A number, from 0 without gaps, for each atom's values in the group."""
    if group in relation.tables:
        keys = layout.scorer.cells[atoms, list(relation.tables).index(group)]
    else:
        keys = np.array([layout.atoms[atom][1 + group[0]] for atom in atoms.tolist()])
    return np.unique(keys, return_inverse=True)[1]


class RecentStates:
    """Counts for all pairs of atoms would be too many, so FC looks at the frequent ones of recent after-states."""

    def __init__(self) -> None:
        self._episodes: deque[Trajectory] = deque()
        self._states = 0

    def add(self, episode: Trajectory) -> None:
        self._episodes.append(episode)
        self._states += len(episode.players)
        while self._states - len(self._episodes[0].players) >= RECENT_STATES:
            self._states -= len(self._episodes.popleft().players)

    def occurrences(self) -> tuple[Ints, Ints]:
        """All their atoms, and a number for the episode of each."""
        sizes = [len(episode.atoms) for episode in self._episodes]
        return np.concatenate([episode.atoms for episode in self._episodes]), np.repeat(np.arange(len(sizes)), sizes)

    def conjunctions(self) -> Iterator[Conjunction]:
        """The pairs that are worth their description, the best first.

        The after-states of one episode share their outcome and most of their atoms, so an episode counts as one sample.
        """
        if len(self._episodes) < 2:
            return
        frequent, counts = self._pair_counts()
        gain = _plogp(counts).sum(axis=(0, 1, 2)) + _plogp(counts.sum(axis=(1, 2))).sum(axis=0)
        gain -= _plogp(counts.sum(axis=1)).sum(axis=(0, 1)) + _plogp(counts.sum(axis=2)).sum(axis=(0, 1))
        # Naming the pair is part of its description. Without that, one of so many would pass by chance.
        cost = math.log(len(self._episodes)) + math.log(max(math.comb(len(frequent), 2), 1))
        surplus = np.triu(gain * len(self._episodes) / self._states - cost, 1)
        surplus[counts[:, 1, 1].sum(axis=0) == 0] = 0  # Atoms that exclude each other have no conjunction.
        for flat in np.argsort(-surplus, axis=None, kind="stable")[: np.count_nonzero(surplus > 0)].tolist():
            i, j = divmod(flat, len(frequent))
            yield Conjunction(float(surplus[i, j]), int(frequent[i]), int(frequent[j]), counts[..., i, j])

    def _pair_counts(self) -> tuple[Ints, Floats]:
        """The frequent atoms, and counts by [outcome, first is true, second is true, first, second]."""
        atoms, _ = self.occurrences()
        sizes = np.concatenate([np.diff(episode.starts) for episode in self._episodes])
        outcomes = np.concatenate([episode.outcomes for episode in self._episodes]).astype(np.float32)
        frequency = np.bincount(atoms, minlength=1)
        frequent = np.argsort(-frequency, kind="stable")[: min(FREQUENT_ATOMS, np.count_nonzero(frequency))]
        column = np.full(len(frequency), len(frequent))
        column[frequent] = np.arange(len(frequent))
        true = np.zeros((len(sizes), len(frequent) + 1), np.float32)
        true[np.repeat(np.arange(len(sizes)), sizes), column[atoms]] = 1
        true = true[:, :-1]
        counts = np.empty((2, 2, 2, len(frequent), len(frequent)))
        for outcome, shares in ((WINS, outcomes), (LOSSES, 1 - outcomes)):
            rows = true[shares > 0]
            both = (rows.T * shares[shares > 0]) @ rows  # Exact: all terms are halves or ones.
            each = np.diag(both)
            counts[outcome] = [[shares.sum() - each[:, None] - each + both, each - both], [each[:, None] - both, both]]
        return frequent, counts
