"""Choosing joins: Sanner, "Greedy Optimal Structure Learning".

Joining two features raises the log-likelihood by `M * I(a; b | W)`, for M samples and the outcome W. A join is made
only if that exceeds its description length, `ln(N) / 2` for each of its `2 (|a| - 1)(|b| - 1)` new parameters.
"""

import math
from collections import deque
from collections.abc import Iterator
from itertools import combinations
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
    both = np.unique(first.astype(np.int64) * (int(second.max()) + 1) + second, return_inverse=True)[1]
    gain = 0.0
    for outcome in counts.T:
        joint, ours, theirs = (_plogp(np.bincount(key, outcome)).sum() for key in (both, first, second))
        gain += joint - ours - theirs + _plogp(outcome.sum())
    return float(gain)


def best_attribute_join(layout: Layout, relation: Relation, samples: float, *, tree: bool) -> AttributeJoin | None:
    """FAA joins two whole groups. A `tree` links one attribute of each, as in Kruskal's algorithm."""
    counts = layout.counts[relation.atoms][:, [WINS, LOSSES]]
    seen = counts.sum(axis=1) > 0
    if len(relation.groups) < 2 or not seen.any():
        return None
    atoms, counts = np.array(relation.atoms)[seen], counts[seen]
    parts = [[(position,) for position in group] if tree else [group] for group in relation.groups]
    values = {part: _values(layout, relation, atoms, part) for group in parts for part in group}
    best = None
    for ours, theirs in combinations(parts, 2):
        for first, second in ((first, second) for first in ours for second in theirs):
            cost = float(values[first].max()) * float(values[second].max()) * math.log(samples)
            # The information is at most the entropy of either side, which spares most of the counting.
            most = counts.sum() * math.log(1 + min(values[first].max(), values[second].max()))
            if cost and most - cost > (best.surplus if best else 0):
                surplus = information(values[first], values[second], counts) - cost
                if surplus > (best.surplus if best else 0):
                    best = AttributeJoin(surplus, first, second)
    return best


def _values(layout: Layout, relation: Relation, atoms: Ints, group: Group) -> Ints:
    """A number, from 0 without gaps, for each atom's values in the group."""
    if group in relation.tables:
        keys = layout.scorer.cells[atoms, list(relation.tables).index(group)]
    else:
        keys = np.array([layout.atoms[atom][1 + group[0]] for atom in atoms.tolist()])
    return np.unique(keys, return_inverse=True)[1]


class RecentStates:
    """Counts for all pairs of atoms would be too many, so FC looks at the frequent atoms of the latest after-states."""

    def __init__(self) -> None:
        self._episodes: deque[Trajectory] = deque()
        self._states = 0

    def add(self, episode: Trajectory) -> None:
        self._episodes.append(episode)
        self._states += len(episode.players)
        while self._states - len(self._episodes[0].players) >= RECENT_STATES:
            self._states -= len(self._episodes.popleft().players)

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
        atoms = np.concatenate([episode.atoms for episode in self._episodes])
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
