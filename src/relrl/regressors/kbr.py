"""KBR: a Gaussian process over (state, action) pairs, whose covariance is a kernel on labelled walks inside an RBF."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Annotated, Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from relrl.base.arrays import Floats, Singles
from relrl.base.clock import checkpoint
from relrl.base.kernels import routine
from relrl.base.options import Ranged, Within
from relrl.features.walks import BUCKETS, Walks
from relrl.logic.atoms import Atom, State
from relrl.regressors.examples import Examples, Prototype, example_of, unpack_examples
from relrl.regressors.protocol import Arrays, Regressor
from relrl.worlds.protocol import World, named_in
from relrl.worlds.situations import Situation

MAX_CAPACITY, STATES_KEPT = 5000, 4
SAME = 1e-5
"""Pairs whose counts are this close, in squared distance, are one example."""


@dataclass(frozen=True)
class KbrSettings(Ranged):
    length: Annotated[int, Within(0, 8)] = 4
    step_weight: Annotated[float, Within(0, 1)] = 0.5
    sharpness: Annotated[float, Within(1e-6, 1e6)] = 0.3
    """The RBF is `exp(-sharpness * squared distance)`."""
    noise: Annotated[float, Within(1e-6, 1e6)] = 0.001
    capacity: Annotated[int, Within(2, MAX_CAPACITY)] = 1500
    names: bool = False


class Kbr(Regressor):
    """Keeps the inverse covariance of the examples, so a new target costs linear time and a new example quadratic.

    Past the capacity, the example that the others predict best is dropped.
    """

    def __init__(self, settings: KbrSettings, walks: Walks, examples: Iterable[Prototype] = ()) -> None:
        self._settings, self._walks, room = settings, walks, settings.capacity + 1
        self.examples: list[Prototype] = []
        self._counts, self._inverse = np.zeros((BUCKETS, room), np.float32), np.zeros((room, room))
        # The last two are the inverse's products with the values, and with ones.
        self._norms, self._values, self._weights, self._ones = np.zeros((4, room))
        self._kept: WeakKeyDictionary[Situation, Floats] = WeakKeyDictionary()
        self._recent = lru_cache(STATES_KEPT)(partial(_counted, walks))
        start = list(examples)
        self._take(start[: settings.capacity])
        for example in start[settings.capacity :]:
            self._add(example, self._walks.counts(example.situation)[0])

    def __len__(self) -> int:
        return len(self.examples)

    def predict(self, situation: Situation) -> Floats:
        """The prior mean is the lowest value stored, so that a pair unlike any example does not look good."""
        size = len(self)
        if not size:
            return np.zeros(len(situation.actions))
        prior, weights = self._posterior()
        predictions: Floats = prior + np.exp(-self._settings.sharpness * self._compared(situation)[1]) @ weights
        return predictions.clip(max=self._values[:size].max())

    def learn(self, situation: Situation, action: int, target: float) -> None:
        checkpoint()
        (counts, distances), size = (each[action] for each in self._compared(situation)), len(self)
        if size and distances[place := int(distances.argmin())] < SAME:
            old = self.examples[place]
            self.examples[place] = new = old.moved_towards(target)
            self._values[place] = new.value
            self._weights[:size] += (new.value - old.value) * self._inverse[place, :size]
        else:
            self._add(example_of(situation, action, target), counts)

    def _posterior(self) -> tuple[float, Floats]:
        """The prior mean, and the weight of each example's covariance."""
        size = len(self)
        prior = float(self._values[:size].min())
        return prior, self._weights[:size] - prior * self._ones[:size]

    def _compared(self, situation: Situation) -> tuple[Singles, Floats]:
        """Its actions' counts, and their squared distances. A world often stays in a state, so equal ones are one."""
        situation, counts = self._recent(situation.state, situation.goal, situation.facts, *situation.actions)
        if situation not in self._kept:
            self._kept[situation] = self._squared_distances(counts)
        return counts, self._kept[situation]

    def _squared_distances(self, counts: Singles) -> Floats:
        _compare(counts, self._counts, self._norms, squares := np.zeros((len(counts), len(self))))
        return squares

    def _take(self, examples: list[Prototype]) -> None:
        """Begin with these. One inversion is far quicker than adding each."""
        self.examples, size = examples, len(examples)
        for place, example in enumerate(examples):
            self._put(place, example, self._walks.counts(example.situation)[0])
        squares = self._squared_distances(self._counts[:, :size].T.copy())
        inverse = np.linalg.inv(np.exp(-self._settings.sharpness * squares) + self._settings.noise * np.eye(size))
        self._inverse[:size, :size] = inverse = (inverse + inverse.T) / 2
        self._weights[:size], self._ones[:size] = inverse @ self._values[:size], inverse.sum(axis=1)

    def _put(self, place: int, example: Prototype, counts: Singles) -> None:
        self._counts[:, place], self._values[place] = counts, example.value
        self._norms[place] = np.square(counts, dtype=np.float64).sum()

    def _add(self, example: Prototype, counts: Singles) -> None:
        """The partitioned inverse."""
        size, inverse = len(self), self._inverse
        covariances = np.exp(-self._settings.sharpness * self._squared_distances(counts[None])[0])
        column = np.append(inverse[:size, :size] @ covariances, -1)
        inverse[size, : size + 1] = inverse[: size + 1, size] = self._weights[size] = self._ones[size] = 0
        self._put(size, example, counts)
        self.examples.append(example)
        self._change_inverse(column, 1 / (1 + self._settings.noise - covariances @ column[:size]))
        if size == self._settings.capacity:
            self._drop(int(np.abs(self._posterior()[1] / inverse.diagonal()).argmin()))

    def _drop(self, place: int) -> None:
        last, inverse = len(self) - 1, self._inverse
        self._change_inverse(inverse[place].copy(), -1 / inverse[place, place])
        for table in (inverse, inverse.T, self._counts.T, self._norms, self._values, self._weights, self._ones):
            table[place] = table[last]
        self.examples[place] = self.examples[last]
        self.examples.pop()

    def _change_inverse(self, column: Floats, share: float) -> None:
        """By a share of the column's product with itself."""
        size = len(column)
        _add_outer(self._inverse, column, share)
        self._weights[:size] += share * (column @ self._values[:size]) * column
        self._ones[:size] += share * column.sum() * column
        self._kept.clear()


def _counted(walks: Walks, state: State, goal: State, facts: State, *actions: Atom) -> tuple[Situation, Singles]:
    return (situation := Situation(state, actions, goal, facts)), walks.counts(situation)


@routine
def _compare(rows: Singles, columns: Singles, norms: Floats, squares: Floats) -> None:
    """The squared distance from each row to each column. In a small state, most buckets are empty."""
    for row in range(len(rows)):
        line, norm = squares[row], 0.0
        for bucket in range(BUCKETS):
            if rows[row, bucket]:
                count = rows[row, bucket] * 1.0
                others, norm = columns[bucket], norm + count * count
                for index in range(len(line)):
                    line[index] += count * others[index]
        for index in range(len(line)):
            line[index] = max(norm + norms[index] - 2 * line[index], 0.0)


@routine
def _add_outer(matrix: Floats, column: Floats, share: float) -> None:
    for row in range(len(column)):
        line, factor = matrix[row], share * column[row]
        for index in range(len(column)):
            line[index] += factor * column[index]


@dataclass(frozen=True)
class KbrExamples(Examples):
    """The examples decide the process, so they are all that is saved."""

    name = "kbr"
    config: KbrSettings = field(default_factory=KbrSettings)
    unit = "example"

    def regressor(self, world: World) -> Kbr:
        named = named_in(world, self.config.names)
        return Kbr(self.config, Walks(named, self.config.length, self.config.step_weight), self.items)

    def snapshot(self, regressor: Kbr) -> Self:
        return replace(self, items=tuple(regressor.examples))

    @classmethod
    def unpack(cls, values: Mapping[str, Any], arrays: Arrays) -> Self:
        settings = cls.configured(values["settings"])
        return cls(settings, unpack_examples(values["names"], arrays, settings.capacity))
