"""The RIB regressor: values of unseen (state, action) pairs come from the nearest stored ones."""

import math
from collections.abc import Callable, Iterable
from weakref import WeakKeyDictionary

import numpy as np

from relrl.base.arrays import Floats, Ints, with_room
from relrl.base.errors import ModelError, RelrlError
from relrl.regressors.examples import Prototype
from relrl.regressors.protocol import Regressor
from relrl.regressors.rib import forgetting
from relrl.regressors.rib.memory import Memory
from relrl.regressors.rib.predictors import lower_bounds, may_decide, neighbour_means, scaled_bounds
from relrl.regressors.rib.settings import RibSettings
from relrl.worlds.protocol import Distance
from relrl.worlds.situations import Situation

CELLS_AT_ONCE = 2_000_000
MANY = 20


class _Seen:
    """A situation's points, and their `values` when so many prototypes had been `stored`."""

    __slots__ = ("points", "stored", "values")
    values: Floats

    def __init__(self, points: Ints) -> None:
        self.points, self.stored = points, -1


class Rib(Regressor):
    _known: Floats  # [point]: its lower bound, ...
    _heard: Ints  # ... from the prototypes with serial numbers below this.

    def __init__(
        self, settings: RibSettings, new_distance: Callable[[], Distance], prototypes: Iterable[Prototype] = ()
    ) -> None:
        self.settings = settings
        self._new_distance = new_distance
        # Only under the paper's settings do predictions never fall, so that they can be raised in place.
        self._monotone = (settings.predictor, settings.update, settings.forget) == ("variance", "max", "variance")
        try:
            self._start(prototypes)
        except RelrlError:
            raise
        except (LookupError, ValueError) as error:  # They come from a file, and a world's distance trusts its input.
            raise ModelError(f"the model's prototypes do not fit the distance, which gave {error!r}.") from error

    def __len__(self) -> int:
        return len(self._memory)

    @property
    def prototypes(self) -> tuple[Prototype, ...]:
        return tuple(self._memory.prototypes.values())

    def predict(self, situation: Situation) -> Floats:
        seen = self._seen.get(situation) or self._see(situation)
        if seen.stored != self._memory.stored or not self._monotone:
            seen.values, seen.stored = self._estimate_in_parts(seen.points), self._memory.stored
        return seen.values.copy()

    def learn(self, situation: Situation, action: int, target: float) -> None:
        point = self._points(situation)[action : action + 1]
        if old := self._memory.prototypes.get(int(point[0])):
            new = self._updated(old, target)
        else:
            new = self._sample(situation, action, target) if self._admits(point, target) else None
        if new:
            self._store(point, new)

    def _sample(self, situation: Situation, action: int, target: float) -> Prototype:
        goal = situation.goal if self.settings.goal else frozenset()
        return Prototype(situation.state, situation.actions[action], goal, situation.facts, target)

    def _updated(self, old: Prototype, target: float) -> Prototype | None:
        error = target - old.value
        if error == 0 or (self.settings.update == "max" and error < 0):
            return None
        return old.moved_towards(target) if self.settings.update == "mean" else old._replace(value=target)

    def _admits(self, point: Ints, target: float) -> bool:
        settings, memory = self.settings, self._memory
        if settings.forget == "variance" and memory:
            bound = self._estimate(point) if self._monotone else self._bounds(point, 0)
            if target < bound[0] - forgetting.TOLERANCE:
                return False
        if not (settings.local_limit or settings.global_limit):
            return settings.forget == "variance" or bool(memory) or target != 0
        error = target - self._estimate(point)[0]
        return forgetting.passes_inflow_limits(error, self._distances(point)[0], memory.values, settings)

    def _store(self, point: Ints, prototype: Prototype) -> None:
        settings, memory, key = self.settings, self._memory, int(point[0])
        if settings.forget == "variance":
            distances = self._distances(point)[0]
            outdone = forgetting.dominated(prototype.value, distances, memory.values, settings.slope)
            memory.remove(outdone | (memory.points == key))
            memory.add(key, prototype)
        elif key in memory.prototypes:
            memory.revise(key, prototype)
        else:
            memory.add(key, prototype)
            self._keep_to_capacity()

    def _keep_to_capacity(self) -> None:
        """Scoring compares all prototypes with each other, so a tenth of the capacity is freed at once."""
        settings, memory = self.settings, self._memory
        score = forgetting.error_proximity if settings.forget == "proximity" else forgetting.error_contribution
        while len(memory) > settings.capacity:
            scores = score(self._distance, memory.points, memory.values, settings.neighbours)
            memory.remove(forgetting.worst(scores, len(memory) - settings.capacity + settings.capacity // 10))

    def _estimate_in_parts(self, points: Ints) -> Floats:
        if len(points) * len(self._memory.values) <= CELLS_AT_ONCE:
            return self._estimate(points)
        distinct, places = np.unique(points, return_inverse=True)
        parts = np.array_split(distinct, min(len(distinct), 1 + len(distinct) * len(self) // CELLS_AT_ONCE))
        return np.concatenate([self._estimate(part) for part in parts])[places]

    def _estimate(self, points: Ints) -> Floats:
        if not self._memory.prototypes:
            return np.zeros(len(points))
        if self._monotone:
            return self._raised_bounds(points)
        stored = self._memory.prototypes
        values = [stored[point].value if point in stored else math.nan for point in points.tolist()]
        estimates = np.array(values)
        if math.isnan(sum(values)):
            unknown = np.isnan(estimates)
            estimates[unknown] = self._generalise(*self._deciding(points[unknown], 0))
        return estimates

    def _deciding(self, points: Ints, first: int) -> tuple[Floats, Floats]:
        """The distances to the prototypes from `first` on, and their values. Those that cannot matter may be left out.

        A world's own distance may be costly, and the many actions of a large state lie close together.
        """
        settings, others, values = self.settings, self._memory.points[first:], self._memory.values[first:]
        if (
            min(len(points), len(others)) >= MANY
            and settings.distance == "world"
            and settings.predictor != "neighbours"
        ):
            slope = settings.slope * (np.abs(values).max() if settings.predictor == "scaled" else 1)
            reach = self._distance.between(points[:1], points).max()
            kept = may_decide(self._distance.between(points[:1], others)[0], reach, values, slope)
            kept[[values.argmin(), values.argmax()]] = True  # They set the scale.
            others, values = others[kept], values[kept]
        return self._distance.between(points, others), values

    def _generalise(self, distances: Floats, values: Floats) -> Floats:
        if self.settings.predictor == "variance":
            return lower_bounds(distances, values, self.settings.slope)
        if self.settings.predictor == "scaled":
            return scaled_bounds(distances, values, self.settings.slope)
        return neighbour_means(distances, values, self.settings.neighbours)

    def _raised_bounds(self, points: Ints) -> Floats:
        """Remembered bounds, raised by the prototypes stored since. One that was removed lay below another."""
        memory = self._memory
        heard = min(self._heard[points].tolist(), default=memory.stored)
        if heard < memory.stored:
            bounds = self._bounds(points, int(memory.serials.searchsorted(heard)))
            self._known[points] = np.maximum(self._known[points], bounds) if heard else bounds
            self._heard[points] = memory.stored
        return self._known[points]

    def _bounds(self, points: Ints, first: int) -> Floats:
        return lower_bounds(*self._deciding(points, first), self.settings.slope)

    def _distances(self, points: Ints) -> Floats:
        return self._distance.between(points, self._memory.points)

    def _points(self, situation: Situation) -> Ints:
        return (self._seen.get(situation) or self._see(situation)).points

    def _see(self, situation: Situation) -> _Seen:
        if self._distance.full and not self._started_full:
            self._start(self.prototypes)
        points = self._encode(self._distance, situation)
        if self._monotone and (room := 1 + max(points.tolist(), default=0)) > len(self._heard):
            self._known, self._heard = with_room(self._known, room), with_room(self._heard, room)
        seen = self._seen[situation] = _Seen(points)
        return seen

    def _encode(self, distance: Distance, situation: Situation) -> Ints:
        if not self.settings.goal:
            situation = Situation(situation.state, situation.actions, frozenset(), situation.facts)
        return distance.points(situation)

    def _start(self, prototypes: Iterable[Prototype]) -> None:
        """Take a new distance, which has met only `prototypes`. A time limit that cuts in changes nothing."""
        distance, memory = self._new_distance(), Memory()
        for prototype in prototypes:
            point = int(self._encode(distance, prototype.situation)[0])
            if point not in memory.prototypes:
                memory.add(point, prototype)
        self._distance, self._memory, self._started_full = distance, memory, distance.full
        self._seen: WeakKeyDictionary[Situation, _Seen] = WeakKeyDictionary()
        self._known = np.zeros(0)
        self._heard = np.zeros(0, np.int64)
