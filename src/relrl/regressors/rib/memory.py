"""The prototypes that a RIB holds, in the order in which they were stored."""

from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Flags, Floats, Ints, with_room
from relrl.logic.atoms import Atom, Situation, State


class Errors(NamedTuple):
    """Running means of a prototype's errors, in which the n-th has the weight n."""

    number: float = 0.0
    mean: float = 0.0
    mean_square: float = 0.0

    def after(self, error: float) -> "Errors":
        number = self.number + 1
        share = 2 / (number + 1)
        mean, mean_square = self.mean + share * (error - self.mean), self.mean_square
        return Errors(number, mean, mean_square + share * (error * error - mean_square))

    @property
    def step(self) -> float:
        """The share of the errors that is drift and not noise, but at least the step of a running mean."""
        drift = self.mean * self.mean / self.mean_square if self.mean_square > 0 else 1.0
        return min(max(drift, 2 / (self.number + 1)), 1.0)


class Prototype(NamedTuple):
    state: State
    action: Atom
    goal: State
    facts: State
    value: float
    errors: Errors = Errors()

    @property
    def situation(self) -> Situation:
        return Situation(self.state, [self.action], self.goal, self.facts)


class Memory:
    """`points`, `values` and `serials` have an entry for each prototype. Serial numbers only grow."""

    def __init__(self) -> None:
        self.prototypes: dict[int, Prototype] = {}
        self.stored = 0
        self._points: Ints = np.zeros(0, np.int64)
        self._values: Floats = np.zeros(0)
        self._serials: Ints = np.zeros(0, np.int64)
        self._resize()

    def __len__(self) -> int:
        return len(self.prototypes)

    def add(self, point: int, prototype: Prototype) -> None:
        """Store a prototype at a point that has none."""
        size = len(self)
        self._points, self._serials = with_room(self._points, size + 1), with_room(self._serials, size + 1)
        self._values = with_room(self._values, size + 1)
        self._points[size], self._values[size], self._serials[size] = point, prototype.value, self.stored
        self.prototypes[point] = prototype
        self.stored += 1
        self._resize()

    def revise(self, point: int, prototype: Prototype) -> None:
        """Change a prototype, leaving it in its place."""
        self.prototypes[point] = prototype
        self.values[(self.points == point).argmax()] = prototype.value

    def remove(self, unwanted: Flags) -> None:
        for point in self.points[unwanted].tolist():
            del self.prototypes[point]
        if len(self) < len(unwanted):
            for column in (self.points, self.values, self.serials):
                column[: len(self)] = column[~unwanted]
            self._resize()

    def _resize(self) -> None:
        size = len(self)
        self.points, self.values, self.serials = (
            self._points[:size],
            self._values[:size],
            self._serials[:size],
        )
