"""Sampled first-order features, after Walker, Shavlik and Maclin (2004).

Random conjunctions that hold for neither very few nor nearly all examples are the features of several ridge
regressions, whose mean is the value.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from random import Random
from statistics import fmean
from typing import Annotated, Any, NamedTuple, Self

import numpy as np

from relrl.base.arrays import Floats, Singles, with_room
from relrl.base.clock import checkpoint
from relrl.base.options import Ranged, Within, is_number
from relrl.base.seeds import stream
from relrl.features.queries.asking import Batch
from relrl.features.queries.language import MOST_LITERALS, Query, action_text, query_text
from relrl.features.queries.storage import predicates_of, unpack_action, unpack_query
from relrl.logic.atoms import Action, Atom
from relrl.logic.vocabulary import Named
from relrl.regressors.example_set import MAX_EXAMPLES, ExampleSet, Place
from relrl.regressors.examples import Prototype, pack_examples, unpack_examples
from relrl.regressors.protocol import Arrays, Configured, Packed
from relrl.regressors.trees.candidates import Candidates
from relrl.regressors.trees.descent import predict_by
from relrl.worlds.protocol import World
from relrl.worlds.situations import Situation

DRAWS = 1000
"""Of conjunctions of each length."""
MOST_STEMS = 100
MOST_JUDGES = 400
"""The examples on which a conjunction's share is counted."""
GROWTH = 2
"""Features are drawn anew when the number of targets, or of one action's examples, has grown by this factor."""


@dataclass(frozen=True)
class SampledSettings(Ranged):
    fits: Annotated[int, Within(1, 100)] = 5
    features: Annotated[int, Within(1, 1000)] = 200
    """In one fit."""
    literals: Annotated[int, Within(1, MOST_LITERALS)] = 3
    least_share: Annotated[float, Within(0, 0.5)] = 0.02
    """A feature holds for at least this share of the examples, and fails for as many."""
    ridge: Annotated[float, Within(1e-6, 1e6)] = 1.0
    capacity: Annotated[int, Within(1, MAX_EXAMPLES)] = 5000
    names: bool = False


class Linear(NamedTuple):
    """A mean of linear fits is linear itself. It predicts nothing outside the range of its examples."""

    features: tuple[Query, ...]
    weights: tuple[float, ...]
    bias: float
    lowest: float
    highest: float


def sample_features(
    action: Action, examples: Sequence[Prototype], candidates: Candidates, settings: SampledSettings, rng: Random
) -> list[Query]:
    """Conjunctions grow by random literals. Of those that hold for the same examples, the first and shortest stays."""
    judges = rng.sample(examples, min(len(examples), MOST_JUDGES))
    least, stems, kept = max(1, settings.least_share * len(judges)), list[Query]([()]), dict[bytes, Query]()
    for _ in range(settings.literals):
        checkpoint()
        longer = [query for stem in stems for query in candidates.language.extensions(action, stem)]
        batch = Batch(candidates.boards, action, drawn := rng.sample(longer, min(len(longer), DRAWS)))
        viable = []
        for query, column in zip(drawn, batch.ask_each(judges).T, strict=True):
            if (count := column.sum()) >= least:
                viable.append(query)
                if len(judges) - count >= least:
                    kept.setdefault(column.tobytes(), query)
        stems = rng.sample(viable, min(len(viable), MOST_STEMS))
    return list(kept.values())


class _Ensemble:
    """The fits for one kind of action. Each has a random part of one draw of features."""

    def __init__(
        self, action: Action, examples: list[Prototype], candidates: Candidates, settings: SampledSettings
    ) -> None:
        self._examples, self.drawn_at, self._ridge = examples, len(examples), settings.ridge
        rng = stream(0, "features", *action, len(examples))
        pool = sample_features(action, examples, candidates, settings, rng)
        parts = [rng.sample(pool, min(len(pool), settings.features)) for _ in range(settings.fits)]
        used = set().union(*parts)
        columns = {query: column for column, query in enumerate(filter(used.__contains__, pool))}
        self._parts = [np.array([columns[query] for query in part], np.int64) for part in parts if part]
        self.batch = Batch(candidates.boards, action, tuple(columns))
        self._table, self._products = np.zeros((0, len(columns)), np.float32), np.zeros((len(columns), len(columns)))
        self._known = 0
        self._solvers: list[Callable[[Floats], Floats]] = []

    def fit(self) -> Linear:
        if (size := len(self._examples)) > self._known:
            self._take(self.batch.ask_each(self._examples[self._known :]).astype(np.float32))
        values = np.array([each.value for each in self._examples])
        scale, shares = np.ptp(values) or 1, self._products.diagonal() / size
        moments = ((values - values.mean()) / scale).astype(np.float32) @ self._table[:size]
        weights = np.zeros(len(shares))
        for part, solve in zip(self._parts, self._solvers, strict=True):
            weights[part] += solve(moments[part]) * (scale / len(self._parts))
        numbers = values.mean() - shares @ weights, values.min(), values.max()
        return Linear(tuple(self.batch.tests), tuple(weights.tolist()), *map(float, numbers))

    def _take(self, answers: Singles) -> None:
        """New values for old examples leave the normal equations' left side as it is."""
        from scipy.linalg import cho_factor, cho_solve  # It is slow to import.

        size = self._known + len(answers)
        self._table = with_room(self._table, size)
        self._table[self._known : size], self._known = answers, size
        self._products += answers.T @ answers
        counts = self._products.diagonal()
        scatter = self._products - np.outer(counts, counts / size) + self._ridge * np.eye(len(counts))
        factors = (cho_factor(scatter[part][:, part], check_finite=False) for part in self._parts)
        self._solvers = [partial(cho_solve, each, check_finite=False) for each in factors]


class _Predictor:
    def __init__(self, linear: Linear, batch: Batch) -> None:
        self.linear, self._batch, self._weights = linear, batch, np.array(linear.weights)

    def predict(self, situation: Situation, actions: Sequence[Atom]) -> Floats:
        values: Floats = self.linear.bias + self._batch.ask(situation, actions) @ self._weights
        return values.clip(self.linear.lowest, self.linear.highest)


class Sampled:
    """It is fitted anew after each episode that has changed an example."""

    def __init__(self, start: "SampledFeatures", world: World) -> None:
        self._start, self._candidates = start, Candidates(world, start.config.names)
        self._ensembles: dict[Action, _Ensemble] = {}
        self._changed: set[Action] = set()
        self._taught: set[Place] = set()
        self._targets = self._drawn_at = len(start.examples)
        self.predictors = {
            kind: _Predictor(linear, Batch(self._candidates.boards, kind, linear.features))
            for kind, linear in start.linears.items()
        }

    def __len__(self) -> int:
        return sum(1 + len(each.linear.weights) for each in self.predictors.values())

    @cached_property
    def examples(self) -> ExampleSet:
        return ExampleSet(self._candidates.named, self._start.config.capacity, self._start.examples)

    def predict(self, situation: Situation) -> Floats:
        return predict_by(self.predictors, situation)

    def learn(self, situation: Situation, action: int, target: float) -> None:
        has_changed = self.examples.learn(situation, action, target)
        self._targets += 1
        if place := self.examples.place(situation, action):
            self._taught.add(place)
            self._changed |= {place[0]} if has_changed else set()

    def end_episode(self) -> None:
        if self._taught and self._targets >= GROWTH * self._drawn_at:
            self._forget()
        for kind in sorted(self._changed):
            examples, ensemble = self.examples.of_kind[kind], self._ensembles.get(kind)
            if not ensemble or len(examples) >= GROWTH * ensemble.drawn_at:
                ensemble = self._ensembles[kind] = _Ensemble(kind, examples, self._candidates, self._start.config)
            self.predictors[kind] = _Predictor(ensemble.fit(), ensemble.batch)
        self._changed.clear()

    def _forget(self) -> None:
        """Drop old examples of low value: greedy play would never correct them, and an outlier bends a whole fit."""
        examples = {
            (kind, index): each for kind, some in self.examples.of_kind.items() for index, each in enumerate(some)
        }
        usual = fmean(examples[place].value for place in self._taught)
        kept = [each for place, each in examples.items() if place in self._taught or each.value >= usual]
        self.examples = ExampleSet(self._candidates.named, self._start.config.capacity, kept)
        self._ensembles, self._changed = {}, set(self.examples.of_kind)
        self._taught, self._drawn_at = set(), self._targets


@dataclass(frozen=True)
class SampledFeatures(Configured):
    name = "sampled"
    config: SampledSettings = field(default_factory=SampledSettings)
    linears: Mapping[Action, Linear] = field(default_factory=dict, repr=False)
    examples: Sequence[Prototype] = field(default=(), repr=False)
    unit = "weight"

    def __len__(self) -> int:
        return sum(1 + len(linear.weights) for linear in self.linears.values())

    def regressor(self, world: World) -> Sampled:
        return Sampled(self, world)

    def snapshot(self, regressor: Sampled) -> Self:
        linears = {kind: each.linear for kind, each in sorted(regressor.predictors.items())}
        return replace(self, linears=linears, examples=tuple(regressor.examples))

    def symbols(self) -> Named:
        return list(self.linears), predicates_of(query for each in self.linears.values() for query in each.features)

    def explain(self) -> Iterator[str]:
        """The features from the largest weight down."""
        for kind, linear in self.linears.items():
            yield ""
            yield f"{action_text(kind)} is worth {linear.bias:.4g}" + ", plus for each that holds:" * any(
                linear.features
            )
            for weight, query in sorted(
                zip(linear.weights, linear.features, strict=True), key=lambda each: -abs(each[0])
            ):
                yield f"{weight:+11.4g}  {query_text(query)}"

    def pack(self) -> Packed:
        names, arrays = pack_examples(self.examples)
        linears = [[*kind, *linear] for kind, linear in self.linears.items()]
        return {"settings": self.settings, "names": names, "linears": linears}, arrays

    @classmethod
    def unpack(cls, values: Mapping[str, Any], arrays: Arrays) -> Self:
        linears = {}
        for name, arity, features, weights, *numbers in values["linears"]:
            if len(features) != len(weights) or not all(map(is_number, [*weights, *numbers])):
                raise ValueError("a weight is out of range")
            parts = tuple(map(unpack_query, features)), tuple(map(float, weights))
            linears[unpack_action(name, arity)] = Linear(*parts, *map(float, numbers))
        return cls(cls.configured(values["settings"]), linears, unpack_examples(values["names"], arrays, MAX_EXAMPLES))
