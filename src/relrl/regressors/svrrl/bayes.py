"""The relational naive Bayes value with non-parametric tables: Sanner, "Efficient Policy Evaluation".

A table is a list of prototypes with counts of wins and losses. A cell reads and updates the prototypes that lie
within the radius, each with the weight `1 - distance`; if there is none, it becomes one.
"""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Flags, Floats, Ints, grown
from relrl.base.errors import LimitError
from relrl.base.kernels import kernel
from relrl.logic.atoms import Atom
from relrl.regressors.protocol import Arrays
from relrl.regressors.svrrl.experience import Trajectory
from relrl.regressors.svrrl.joint_nodes import count_pairs, weigh_pairs
from relrl.regressors.svrrl.layout import BLAME, LOSSES, WINS, Group, Layout, Relation, group_of
from relrl.regressors.svrrl.neighbours import Neighbourhood
from relrl.regressors.svrrl.settings import TableSettings

FIRST_TOTAL = 100.0
MAX_RATIO = 0.99
MAX_MATCHES = 2_000_000
PROTOTYPE, NEXT_MATCH = 0, 1


class Counts(NamedTuple):
    totals: Floats  # [WINS or LOSSES]: after-states
    own: Floats  # [cell, WINS or LOSSES]: above 0 only for a prototype
    factors: Floats  # [cell]: the times that its table counts
    in_tree: Flags  # [cell]
    first_match: Ints  # [cell]
    matches: Ints  # [match, PROTOTYPE or NEXT_MATCH]
    closeness: Floats  # [match]
    joint: Floats  # [conjunction, WINS or LOSSES, first is true, second is true]


class BayesFit:
    """Unless it is `learning`, a cell without a match stays without one, and scores 0."""

    def __init__(self, layout: Layout, settings: TableSettings, learning: bool) -> None:
        self._layout, self._radius, self._learning = layout, settings.radius, learning
        self._counts = Counts(
            totals=np.full(2, FIRST_TOTAL),
            own=np.zeros((1, 2)),
            factors=np.zeros(1),
            in_tree=np.zeros(1, np.bool_),
            first_match=np.zeros(1, np.int32),
            matches=np.zeros((1, 2), np.int32),
            closeness=np.zeros(1),
            joint=np.zeros((1, 2, 2, 2)),
        )
        self._tree = settings.structure == "tan"
        self._known = self._matches = 1
        self._tables: defaultdict[tuple[str, int, Group], list[int]] = defaultdict(list)
        self._neighbourhoods: dict[tuple[str, int, Group], Neighbourhood] = {}

    def __len__(self) -> int:
        return int(np.count_nonzero(self._counts.own[:, WINS] * self._counts.factors)) + self._layout.pairs

    def first_tables(self, groups: list[Group]) -> dict[Group, int]:
        return dict.fromkeys(groups or [()], 1)

    def join(self, relation: Relation, first: Group, second: Group) -> None:
        """P(a, b) takes the place of P(a) P(b), and starts with the full history."""
        joined, layout = tuple(sorted(first + second)), self._layout
        for group, change in ((first, -1), (second, -1), (joined, 1)):
            relation.tables[group] = relation.tables.get(group, 0) + change
            self._counts.factors[self._tables[relation.name, len(relation.attributes), group]] = relation.tables[group]
            if not relation.tables[group]:
                del relation.tables[group]
        layout.rearrange(relation)
        self.catch_up()
        history = layout.counts[relation.atoms]
        history[:, LOSSES] += history[:, BLAME]
        cells = layout.scorer.cells[relation.atoms, list(relation.tables).index(joined)]
        _count(self._counts, cells[:, None], np.arange(len(cells)), history)
        self._refresh(0)

    def conjoin(self, counts: Floats) -> None:
        self._counts = grown(self._counts, joint=self._layout.pairs + 1)
        self._counts.joint[self._layout.pairs] = counts + 1
        self.catch_up()
        self._refresh(0)

    def catch_up(self) -> None:
        patterns, first = self._layout.patterns, self._known
        if first < len(patterns):
            self._make_room(len(patterns))
            for cell in range(first, len(patterns)):
                if patterns[cell]:
                    self._add(cell, patterns[cell])
            self._known = len(patterns)
            self._refresh(first)

    def learn(self, trajectory: Trajectory, blames: list[tuple[int, float]], trace: float) -> None:
        scorer, counts = self._layout.scorer, self._counts
        shares = np.column_stack([trajectory.outcomes, 1 - trajectory.outcomes])
        counts.totals[:] += shares.sum(axis=0)
        _count(counts, scorer.cells, trajectory.atoms, np.repeat(shares, np.diff(trajectory.starts), axis=0))
        if blames:
            atoms = np.array([atom for atom, _ in blames], np.int32)
            _count(counts, scorer.cells, atoms, np.array([(0.0, losses) for _, losses in blames]))
        count_pairs(scorer, counts.joint, self._layout.pairs, trajectory)
        self._refresh(0)

    def arrays(self) -> Arrays:
        counts = self._counts
        joint = counts.joint[: self._layout.pairs + 1]
        return {"totals": counts.totals.copy(), "own": counts.own[: self._known].copy(), "joint": joint.copy()}

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {"totals": (2,), "own": (len(self._layout.patterns), 2), "joint": (self._layout.pairs + 1, 2, 2, 2)}

    def restore(self, arrays: Arrays) -> None:
        own = arrays["own"]
        counts = np.concatenate([arrays["totals"], own[own.any(axis=1)].ravel(), arrays["joint"][1:].ravel()])
        if not 1 <= counts.min() <= counts.max() < 1e15:
            raise ValueError("a count is out of range")
        self._make_room(len(self._layout.patterns))
        self._counts.own[: len(own)] = own
        self._counts = self._counts._replace(totals=arrays["totals"].copy(), joint=arrays["joint"].copy())
        self.catch_up()
        self._refresh(0)

    def _add(self, cell: int, pattern: Atom) -> None:
        relation, group, counts = self._layout.relation_of(pattern), group_of(pattern), self._counts
        key = relation.name, len(relation.attributes), group
        self._tables[key].append(cell)
        counts.factors[cell] = relation.tables.get(group, 0)
        counts.in_tree[cell] = self._tree and len(relation.attributes) > 1
        if key not in self._neighbourhoods:
            self._neighbourhoods[key] = Neighbourhood([relation.attributes[i].span for i in group], self._radius)
        near = self._neighbourhoods[key].add(cell, [pattern[1 + position] for position in group])
        prototypes = [(other, distance) for other, distance in near if counts.own[other, WINS]]
        if self._learning and not prototypes and not counts.own[cell, WINS]:
            counts.own[cell] = 1
        for other, distance in prototypes:
            self._match(cell, other, distance)
        if counts.own[cell, WINS]:
            for other, distance in [(cell, 0.0), *near]:
                self._match(other, cell, distance)

    def _match(self, cell: int, prototype: int, distance: float) -> None:
        counts, match = self._counts, self._matches
        if match == MAX_MATCHES:
            raise LimitError(f"cells match prototypes more often than the limit of {MAX_MATCHES:,}. Lower the radius.")
        if match == len(counts.closeness):
            self._counts = counts = grown(counts, matches=match + 1, closeness=match + 1)
        counts.matches[match] = prototype, counts.first_match[cell]
        counts.closeness[match], counts.first_match[cell] = 1 - distance, match
        self._matches += 1

    def _make_room(self, cells: int) -> None:
        self._counts = grown(self._counts, own=cells, factors=cells, in_tree=cells, first_match=cells)

    def _refresh(self, first: int) -> None:
        """Compute the weights of the cells from `first` on. From 0, that takes in all that depends on the totals."""
        scorer = self._layout.scorer
        constant = _weigh_cells(self._counts, scorer.weights, first, self._known)
        if not first:
            scorer.weights[0] = constant + weigh_pairs(scorer, self._counts.joint, self._layout.pairs)
            self._layout.weights_changed()


@kernel
def _count(counts: Counts, cells: Ints, atoms: Ints, amounts: Floats) -> None:
    for entry in range(len(atoms)):
        for table in range(cells.shape[1]):
            match = counts.first_match[cells[atoms[entry], table]]
            while match:
                own = counts.own[counts.matches[match, PROTOTYPE]]
                for outcome in (WINS, LOSSES):
                    own[outcome] += counts.closeness[match] * amounts[entry, outcome]
                match = counts.matches[match, NEXT_MATCH]


@kernel
def _weigh_cells(counts: Counts, weights: Floats, first: int, end: int) -> float:
    """A true atom adds `logit P(f | win) - logit P(f | loss)`. Returns the log-odds of a state where none is true."""
    constant = math.log(counts.totals[WINS] / counts.totals[LOSSES])
    for cell in range(max(first, 1), end):
        match, wins, losses, closeness = counts.first_match[cell], 0.0, 0.0, 0.0
        if not match or not counts.factors[cell]:
            weights[cell] = 0
            continue
        while match:
            wins += counts.closeness[match] * counts.own[counts.matches[match, PROTOTYPE], WINS]
            losses += counts.closeness[match] * counts.own[counts.matches[match, PROTOTYPE], LOSSES]
            closeness += counts.closeness[match]
            match = counts.matches[match, NEXT_MATCH]
        if_won, if_lost = wins / closeness / counts.totals[WINS], losses / closeness / counts.totals[LOSSES]
        if counts.in_tree[cell]:  # A tree divides rates by each other, which odds would distort.
            weights[cell] = counts.factors[cell] * math.log(if_won / if_lost)
            continue
        if_won, if_lost = min(if_won, MAX_RATIO), min(if_lost, MAX_RATIO)
        weights[cell] = counts.factors[cell] * math.log(if_won * (1 - if_lost) / (if_lost * (1 - if_won)))
        if counts.own[cell, WINS]:
            constant += counts.factors[cell] * math.log((1 - if_won) / (1 - if_lost))
    return constant
