"""Comparing policies by greedy runs, and keeping the best."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import product
from random import Random
from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Floats
from relrl.base.clock import TimeLimit, seconds_left
from relrl.base.seeds import stream
from relrl.features.expressions.feature import Feature, Weights, any_relaxed
from relrl.learners.gradient.ablation import Ablation, droppable
from relrl.learners.gradient.collectors import Collector
from relrl.learners.gradient.curriculum import challenges, validation_cases
from relrl.learners.gradient.parallel import Parallel
from relrl.policies.rules.importance import Importance
from relrl.policies.rules.rule_set import RuleBook

LEAPS, LEAP_GAIN = (-8, -3, 3, 8), 0.01
PRICE_OF_RELAXING = 0.04
"""Rules about the relaxed plan make each step slower, and need a problem small enough to ground."""
MOST_KEPT = 8
FOLDS, LEAST_CASES = 10, 20


class Validated(NamedTuple):
    merit: float
    solves_all: bool
    weights: Weights
    folds: Floats
    """The merit on each part of the cases, which shows how far it is luck."""
    rounds: int = 0
    """Of the restart that learned it."""


class Validation:
    """On one set of problems. `book` holds the best policy so far, which begins as the one that it held before."""

    def __init__(self, book: RuleBook, collector: Collector, parallel: Parallel, seed: int, episodes: float) -> None:
        """A training of few `episodes` is validated on fewer cases, or those would take nearly all of its time."""
        self._book, self._parallel = book, parallel
        cases = validation_cases(collector, stream(seed, "validation"))
        self._cases = cases[:: max(int(len(cases) / max(episodes, LEAST_CASES)), 1)]
        self.collector, self.admitted = collector, len(collector)
        self._finalists: list[Weights] = []
        self._begin_anew()

    def _begin_anew(self) -> None:
        self.best: Validated | None = None
        self._best_plain, self._contenders = -math.inf, list[Validated]()
        for weights in filter(None, (self._book.weights, self._book.plain, *self._finalists)):
            if self.collector.pool().has(weights):
                self.validate(weights)

    def show(self, weights: Weights) -> None:
        """Until a policy has been validated, any is better than none."""
        if self.best is None:
            self._book.weights = _rounded(weights)

    def validate(self, weights: Weights, rounds: int = 0) -> Validated:
        return self._enter(self._score(_rounded(weights))._replace(rounds=rounds))

    def _enter(self, validated: Validated) -> Validated:
        self._contenders.append(validated)
        self.best = self.choose(self._contenders)
        self._book.weights = self.best.weights
        if not any_relaxed(validated.weights) and validated.merit >= self._best_plain:
            self._best_plain, self._book.plain = validated.merit, validated.weights
        return validated

    def choose(self, contenders: Sequence[Validated]) -> Validated:
        """Of those that luck alone may have put behind the first, the one that has learned longest, or came last."""
        first = max(contenders, key=lambda each: each.merit)
        close = [each for each in contenders if each.merit >= first.merit - self._doubt(each, first)]
        return max(reversed(close), key=lambda each: each.rounds if self.collector.pace.doubt else 0)

    def _doubt(self, one: Validated, other: Validated) -> float:
        return self.collector.pace.doubt * float(np.std(one.folds - other.folds)) / math.sqrt(FOLDS - 1)

    def _can_spare(self, feature: Feature, without: Validated, whole: Validated) -> bool:
        """A product gets no benefit of the doubt: so many are tried that some join by luck."""
        return without.merit >= whole.merit + self._doubt(without, whole) * (1 if len(feature.factors) < 2 else 0)

    def leap(self, validated: Validated) -> Validated:
        """Try each action much higher and lower. The gradient is blind to orders that the policy never draws."""
        for action, leap in product(self.collector.pool().actions, LEAPS if self.collector.pace.leaps else ()):
            bias = Feature(action)
            tried = self._score(_rounded({**validated.weights, bias: validated.weights.get(bias, 0) + leap}))
            validated = tried if tried.merit > validated.merit + LEAP_GAIN else validated
        return validated

    def prune(self, validated: Validated) -> None:
        """Drop each weak rule, from the weakest up, that does not earn its price."""
        for feature in droppable(validated.weights):
            if abs(validated.weights[feature]) < self.collector.pace.pruned_below:
                without = self._score({other: each for other, each in validated.weights.items() if other != feature})
                if self._can_spare(feature, without, validated):
                    validated = self._enter(without._replace(rounds=validated.rounds))
        self._finalists.append(validated.weights)

    def weigh(self, collector: Collector, parallel: Parallel, rng: Random, choices: float) -> None:
        """Drop the book's rules that do not matter, and note how much the others do. A strong one must never decide."""
        book, self.collector, self._parallel, self.admitted = self._book, collector, parallel, len(collector)
        self._cases = [case for case in self._cases if case.problem < len(collector)]
        ablation = Ablation(collector, parallel, rng.sample(self._cases, len(self._cases)), book.weights, choices)
        with TimeLimit(seconds_left() / 2):
            self._drop_idle(ablation)
        book.weights = ablation.weights
        book.importance = importance = dict[Feature, Importance]()
        for feature in sorted(book.weights, key=lambda each: -abs(book.weights[each])):
            importance[feature] = ablation.importance(feature)

    def _drop_idle(self, ablation: Ablation) -> None:
        whole = None
        for feature in droppable(ablation.weights):
            is_weak = abs(ablation.weights[feature]) < self.collector.pace.pruned_below
            is_minor = is_weak or not ablation.decides(feature)
            if is_minor and len(ablation.weights) > 1 and not ablation.importance(feature).is_loss:
                whole = whole or self._score(ablation.weights)
                if self._can_spare(feature, without := self._score(ablation.without(feature)), whole):
                    whole = without
                    ablation.drop(feature)

    def challenge(self, rng: Random) -> None:
        """Run the best policy with other ties, and from now on validate on some cases that it fails.

        A mistake that is rare in small problems is certain in a large one.
        """
        collector = self.collector
        if self.best and self.best.solves_all:
            cases = challenges(len(collector), rng)
            scores = self._parallel.map(
                partial(collector.test, scorer=collector.pool().scorer(self.best.weights)), cases
            )
            if failed := [case for case, score in zip(cases, scores, strict=True) if not score.solved]:
                self._cases += failed[:MOST_KEPT]
                self._begin_anew()

    def _score(self, weights: Weights) -> Validated:
        collector, cases, scorer = self.collector, self._cases, self.collector.pool().scorer(weights)
        scores = self._parallel.map(
            lambda case: collector.test(case, scorer if case.problem < self.admitted else None), cases
        )
        solves_all = all(score.solved or case.detour for case, score in zip(cases, scores, strict=True))
        price = collector.pace.price_of_a_rule / len(collector) * len(weights)
        price += PRICE_OF_RELAXING * any_relaxed(weights)
        folds = np.array([collector.merit(scores[fold::FOLDS]) for fold in range(FOLDS)])
        return Validated(collector.merit(scores) - price, solves_all, weights, folds)


def _rounded(weights: Weights) -> Weights:
    """To one decimal, so that the rules as printed are the model exactly."""
    return {feature: round(weight, 1) for feature, weight in weights.items() if round(weight, 1)}
