"""Conjunctions of literals, and the tables that they compile to."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Ints
from relrl.base.bundles import Bundle
from relrl.logic.atoms import Atom
from relrl.logic.symbols import Symbols

SIGN, PREDICATE, ARITY, TERMS = 0, 1, 2, 3
EQUALITY = -1


class Literal(NamedTuple):
    """An atom that may hold variables (`?x`), or its negation. The predicate `=` compares its two terms."""

    atom: Atom
    positive: bool = True

    def ground(self, binding: Mapping[str, str]) -> "Literal":
        return Literal((self.atom[0], *(binding.get(term, term) for term in self.atom[1:])), self.positive)


@dataclass(eq=False)
class Conjunctions(Bundle):
    """Several lists of literals. A term is an object's number, or `-1 - i` for the i-th variable."""

    literals: Ints  # [literal, SIGN, PREDICATE, ARITY, or TERMS + position]
    starts: Ints  # [conjunction]: its first literal. One more entry closes the last.


def compile_conjunctions(
    conjunctions: Iterable[tuple[Sequence[str], Sequence[Literal]]], symbols: Symbols
) -> Conjunctions:
    """Tables for (variables, literals) pairs."""
    width = TERMS + max(2, symbols.width - 1)
    rows: list[list[int]] = []
    starts = [0]
    for variables, literals in conjunctions:
        numbers = {variable: -1 - index for index, variable in enumerate(variables)}
        for (name, *terms), positive in literals:
            row = [positive, EQUALITY if name == "=" else symbols.name_ids[name], len(terms)]
            row += [numbers[term] if term in numbers else symbols.object_ids[term] for term in terms]
            rows.append(row + [0] * (width - len(row)))
        starts.append(len(rows))
    return Conjunctions(np.array(rows, np.int32).reshape(-1, width), np.array(starts, np.int32))
