"""Finding out how much each rule matters, and dropping those that do not."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from statistics import fmean

import numpy as np

from relrl.features.expressions.feature import Feature, Weights
from relrl.learners.gradient.collectors import Case, Collector, Score
from relrl.learners.gradient.parallel import Parallel
from relrl.policies.rules.importance import Importance, deciding

MOST_CHOICES, LEAST_CASES = 2500, 12


class Ablation:
    """It uses the cases in their order, until they have had `enough` choices."""

    def __init__(
        self,
        collector: Collector,
        parallel: Parallel,
        cases: Sequence[Case],
        weights: Weights,
        enough: float = math.inf,
    ) -> None:
        self._enough = min(enough, MOST_CHOICES)
        self._collector, self._parallel, self._cases = collector, parallel, cases
        self._begin(weights)

    def _begin(self, weights: Weights) -> None:
        scorer = self._collector.pool().scorer(weights)
        counts, choices = np.zeros(len(scorer.rules)), 0
        for number, case in enumerate(self._cases, start=1):
            for contributions, chosen in self._collector.choices(case, scorer):
                counts, choices = counts + deciding(contributions, chosen), choices + 1
            if choices >= self._enough and number >= LEAST_CASES:
                self._cases = self._cases[:number]
                break
        self.weights, self._scores = weights, self._run(weights)
        self._known: dict[Feature, Importance] = {}
        self._decides: dict[Feature, float] = dict(zip(scorer.rules, (counts / max(choices, 1)).tolist(), strict=True))

    def without(self, feature: Feature) -> Weights:
        return {other: weight for other, weight in self.weights.items() if other != feature}

    def drop(self, feature: Feature) -> None:
        self._begin(self.without(feature))

    def decides(self, feature: Feature) -> float:
        return self._decides.get(feature, 0.0)

    def importance(self, feature: Feature) -> Importance:
        if feature not in self._known:
            self._known[feature] = self._measure(feature)
        return self._known[feature]

    def _measure(self, feature: Feature) -> Importance:
        pairs = list(zip(self._scores, self._run(self.without(feature)), strict=True))
        ratios = [math.log(other.cost / own.cost) for own, other in pairs if own.cost > 0 and other.cost > 0]
        solved = fmean(own.solved - other.solved for own, other in pairs)
        reward = fmean(own.reward - other.reward for own, other in pairs)
        figures = self.decides(feature), solved, math.expm1(fmean(ratios or [0])), reward
        return Importance(*(round(each, 4) for each in figures))

    def _run(self, weights: Weights) -> list[Score]:
        return self._parallel.map(
            partial(self._collector.test, scorer=self._collector.pool().scorer(weights)), self._cases
        )


def droppable(weights: Weights) -> Iterator[Feature]:
    """From the weakest up. One that agrees with its prior, such as "the nearest first", always stays."""
    for feature, weight in sorted(weights.items(), key=lambda rule: abs(rule[1])):
        if weight * feature.prior() <= 0:
            yield feature
