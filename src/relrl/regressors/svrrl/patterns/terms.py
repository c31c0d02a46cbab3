"""A layout's atoms as numbers, so that a selector is an interval for each attribute."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Flags, Ints, with_room
from relrl.regressors.svrrl.layout import Layout
from relrl.regressors.svrrl.patterns.language import AT_LEAST, AT_MOST, Selector, is_whole, place_of

SYMBOLS = 10**10  # The numbers of symbols lie above all whole numbers.
X, Y, PLACED = 0, 1, 2


class Intervals(NamedTuple):
    """The selectors of one relation."""

    selectors: Ints  # Their numbers.
    lows: Ints  # [selector, attribute]
    highs: Ints

    def hold(self, terms: Ints) -> Flags:
        """By [atom, selector]."""
        return np.asarray(((self.lows <= terms[:, None]) & (terms[:, None] <= self.highs)).all(axis=2))


class Terms:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.numbers: Ints = np.zeros((1, 1), np.int64)  # [atom, attribute]
        self.places: Ints = np.zeros((1, 3), np.int64)  # [atom, X, Y or PLACED]
        self.corners = 0, 0, 0, 0
        """The least and the greatest X and Y, with the origin between them."""
        self.known = 1
        self._symbols: dict[str, int] = {}

    def catch_up(self) -> None:
        atoms = self.layout.atoms
        self.numbers, self.places = with_room(self.numbers, len(atoms)), with_room(self.places, len(atoms))
        for number in range(self.known, len(atoms)):
            atom = atoms[number]
            if (missing := len(atom) - 1 - self.numbers.shape[1]) > 0:
                self.numbers = np.pad(self.numbers, ((0, 0), (0, missing)))
            self.numbers[number, : len(atom) - 1] = [self._number(term) for term in atom[1:]]
            if place := place_of(atom, self.layout.relation_of(atom).attributes):
                (x, y), (left, bottom, right, top) = place, self.corners
                self.places[number] = x, y, True
                self.corners = min(left, x), min(bottom, y), max(right, x), max(top, y)
        self.known = len(atoms)

    def intervals(self, selectors: Sequence[Selector]) -> dict[tuple[str, int], Intervals]:
        by_relation: dict[tuple[str, int], list[int]] = {}
        for number, selector in enumerate(selectors):
            by_relation.setdefault((selector.relation, selector.arity), []).append(number)
        found = {}
        for key, numbers in by_relation.items():
            lows, highs = (np.full((len(numbers), key[1]), limit) for limit in (-SYMBOLS, 2 * SYMBOLS))
            for row, number in enumerate(numbers):
                for position, comparison, value in selectors[number].bounds:
                    lows[row, position] = -SYMBOLS if comparison == AT_MOST else self._number(value)
                    highs[row, position] = SYMBOLS - 1 if comparison == AT_LEAST else self._number(value)
            found[key] = Intervals(np.array(numbers), lows, highs)
        return found

    def _number(self, term: str) -> int:
        return int(term) if is_whole(term) else self._symbols.setdefault(term, SYMBOLS + len(self._symbols))
