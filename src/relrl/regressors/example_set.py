"""The examples of a regressor that is fitted anew to all of them."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias
from weakref import WeakKeyDictionary

from relrl.base.arrays import Ints
from relrl.features.colours.distance import ColourDistance
from relrl.logic.atoms import Action, action_of
from relrl.regressors.examples import Prototype, example_of
from relrl.worlds.situations import Situation

MAX_EXAMPLES = 100_000

Place: TypeAlias = tuple[Action, int]


class ExampleSet:
    """Pairs that are alike up to the names of objects are one example. Past the capacity, no new one is taken."""

    def __init__(self, named: Callable[[str], bool], capacity: int, start: Iterable[Prototype]) -> None:
        self._named, self._capacity = named, capacity
        self._distance = ColourDistance(named, rounds=0)
        self._points: WeakKeyDictionary[Situation, Ints] = WeakKeyDictionary()
        self._places: dict[int, Place] = {}
        self.of_kind: dict[Action, list[Prototype]] = {}
        """An example keeps its place in its list."""
        for example in start:
            self.put(example.situation, 0, example)

    def __iter__(self) -> Iterator[Prototype]:
        return (self.of_kind[kind][index] for kind, index in self._places.values())

    def place(self, situation: Situation, action: int) -> Place | None:
        point = self._point(situation, action)  # This may replace `_places`.
        return self._places.get(point)

    def get(self, situation: Situation, action: int) -> Prototype | None:
        place = self.place(situation, action)
        return self.of_kind[place[0]][place[1]] if place else None

    def put(self, situation: Situation, action: int, example: Prototype) -> None:
        if (point := self._point(situation, action)) in self._places:
            kind, index = self._places[point]
            self.of_kind[kind][index] = self.of_kind[kind][index]._replace(value=example.value, errors=example.errors)
        elif len(self._places) < self._capacity:
            examples = self.of_kind.setdefault(kind := action_of(example.action), [])
            self._places[point] = kind, len(examples)
            examples.append(example)

    def learn(self, situation: Situation, action: int, target: float) -> bool:
        """Move the pair's value towards `target`. Returns whether that is worth a new fit."""
        old = self.get(situation, action)
        new = old.moved_towards(target) if old else example_of(situation, action, target)
        self.put(situation, action, new)
        return not old or abs(new.value - old.value) > 1e-4 * abs(old.value)

    def _point(self, situation: Situation, action: int) -> int:
        if (points := self._points.get(situation)) is None:
            if self._distance.full:
                self._renumber()
            points = self._points[situation] = self._distance.points(situation)
        return int(points[action])

    def _renumber(self) -> None:
        distance = ColourDistance(self._named, rounds=0)
        points = [int(distance.points(example.situation)[0]) for example in self]
        self._distance, self._places = distance, dict(zip(points, self._places.values(), strict=True))
        self._points.clear()
