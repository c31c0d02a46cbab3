"""The patterns of a value, and their weights."""

import math
from collections.abc import Mapping

import numpy as np

from relrl.base.arrays import Floats, Ints, Singles
from relrl.base.kernels import routine
from relrl.regressors.svrrl.layout import Layout
from relrl.regressors.svrrl.patterns.language import Pattern
from relrl.regressors.svrrl.patterns.matching import LANES, Boards, Matcher, count_matches, draw, next_matched
from relrl.regressors.svrrl.patterns.terms import Terms

WEIGHT, AVERAGE, SQUARED_GRADIENTS, MEAN, CURVATURE = range(5)
MEMORY = 20_000  # The after-states that a pattern's mean matches and mean squared gradient follow.
MAX_WEIGHT = 20.0


class WeightedPatterns:
    """A pattern's parent, which lacks its last condition, is always among them."""

    def __init__(self, layout: Layout) -> None:
        self.terms = Terms(layout)
        self.assign({})

    def __len__(self) -> int:
        return len(self.patterns)

    def assign(self, columns: Mapping[Pattern, Floats]) -> None:
        self.terms.catch_up()
        self.matcher = Matcher(self.terms, patterns := sorted(columns))
        self.patterns = patterns
        # By [WEIGHT ... CURVATURE, pattern].
        self.numbers: Floats = np.array([columns[each] for each in self.patterns]).reshape(-1, 5).T.copy()
        self.weights = self.numbers[WEIGHT]

    def columns(self) -> dict[Pattern, Floats]:
        return dict(zip(self.patterns, self.numbers.T, strict=True))

    def catch_up(self) -> None:
        if self.patterns:
            self.terms.catch_up()
            self.matcher.catch_up()

    def importance(self) -> Floats:
        """What each does for positions that are still open: the root of its saliency in Optimal Brain Damage."""
        return np.asarray(np.abs(self.weights) * np.sqrt(self.numbers[CURVATURE]))

    def counts(self, atoms: Ints, starts: Ints) -> Singles:
        """The matches by [pattern, after-state]."""
        counts = np.zeros((len(self), len(starts) - 1), np.float32)
        if self.patterns:  # Until then, the matcher does not know the atoms.
            count_matches(self.matcher.boards, atoms, starts, counts)
        return counts


@routine
def descend(
    boards: Boards, numbers: Floats, atoms: Ints, starts: Ints, errors: Floats, rate: float, scale: float, sums: Floats
) -> float:
    """One step of AdaGrad for an episode. Returns the change of the constant that keeps the mean log-odds.

    Matches are counted from their mean. Common patterns would otherwise all pull the value the same way. A step is
    in proportion to the weight plus `scale`, because some patterns need weights near 0.05 and others near 5.
    """
    states, total_error, constant = len(starts) - 1, 0.0, 0.0
    for first in range(0, states, LANES):
        lanes, own = draw(boards, atoms, starts, first), errors[first:]
        node = next_matched(boards, 0, lanes)
        while node < len(boards.nodes):
            gradient = matches = 0.0
            for lane in range(lanes):
                gradient += own[lane] * boards.counts[lane]
                matches += boards.counts[lane]
            sums[WEIGHT, node] += gradient
            sums[MEAN, node] += matches
            node = next_matched(boards, node + 1, lanes)
    for state in range(states):
        total_error += errors[state]
    for node in range(len(boards.nodes)):
        gradient = sums[WEIGHT, node] - numbers[MEAN, node] * total_error
        numbers[SQUARED_GRADIENTS, node] += gradient**2
        weight = numbers[WEIGHT, node]
        step = rate * (abs(weight) + scale) * gradient / math.sqrt(numbers[SQUARED_GRADIENTS, node] + 1)
        numbers[WEIGHT, node] = min(max(weight + step, -MAX_WEIGHT), MAX_WEIGHT)
        constant -= (numbers[WEIGHT, node] - weight) * numbers[MEAN, node]
        numbers[MEAN, node] += (sums[MEAN, node] - states * numbers[MEAN, node]) / (MEMORY + states)
        numbers[CURVATURE, node] += (gradient**2 - states * numbers[CURVATURE, node]) / (MEMORY + states)
    return constant
