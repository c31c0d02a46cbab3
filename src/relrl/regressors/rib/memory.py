"""The prototypes that a RIB holds, in the order in which they were stored."""

import numpy as np

from relrl.base.arrays import Flags, Floats, Ints, with_room
from relrl.regressors.examples import Prototype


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
        if gone := np.flatnonzero(unwanted).tolist():
            for place in gone:
                del self.prototypes[self.points.item(place)]
            first, kept = gone[0], ~unwanted[gone[0] :]
            for column in (self.points, self.values, self.serials):
                column[first : len(self)] = column[first + 1 :] if len(gone) == 1 else column[first:][kept]
            self._resize()

    def _resize(self) -> None:
        size = len(self)
        self.points, self.values, self.serials = self._points[:size], self._values[:size], self._serials[:size]
