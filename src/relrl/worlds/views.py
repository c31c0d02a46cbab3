"""After-states as coded atoms. A code is a number that stands for an atom, so that kernels can describe states."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from numbers import Real
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from relrl.base.arrays import Floats, Ints
from relrl.base.bundles import Bundle
from relrl.base.errors import WorldError
from relrl.logic.atoms import Atom

GOES_ON = -1.0
NO_MOVE = -1


class Attribute(NamedTuple):
    """One argument of a relation. With a `span` it is a number, and values that close count as alike.

    A `coordinate` says where on the board the atom is. A pattern may then hold at any place.
    """

    name: str
    span: float = 0.0
    coordinate: bool = False


class AfterStates(NamedTuple):
    codes: Ints  # The true atoms of all after-states, one after another. No code is negative.
    starts: Ints  # [after-state]: its first code. One more entry closes the last.
    results: Floats  # [after-state]: 1 for success, 0 for failure, 0.5 for a draw, or GOES_ON


@dataclass
class Playout(Bundle):
    """A match that stays in compiled code. It shows the after-states of the player to move, as `AfterStates` do.

    A subclass adds the position. Its `turn` is a callback that takes it and `[move]`, plays that move unless it is
    `NO_MOVE`, and sets all these fields. It may play on for an opponent or by a fixed rule. If that ends the match,
    there are no moves, and the mover has lost.
    """

    codes: Ints
    starts: Ints
    results: Floats
    moves: int
    mover: int
    turns: int
    turn: ClassVar[Callable[..., None]]

    def begin(self, seed: int) -> None:
        """Set up the position of `Game.new_match(seed)`."""
        raise NotImplementedError


class AtomIndex(Protocol):
    relations: Mapping[str, Sequence[Attribute]]
    """The attributes of relations. Those of a relation that is not listed are symbols without names."""

    def atom(self, code: int) -> Atom: ...


def relations_of(world: object) -> Mapping[str, Sequence[Attribute]]:
    """The world's attribute `relations`, if it has one."""
    relations = getattr(world, "relations", {})
    if not isinstance(relations, Mapping) or not all(
        isinstance(attributes, Sequence) and all(map(_is_attribute, attributes)) for attributes in relations.values()
    ):
        raise WorldError("relations must map each name to a list of relrl.Attribute(name, span), with no span below 0.")
    return relations


def _is_attribute(attribute: object) -> bool:
    return isinstance(attribute, Attribute) and isinstance(attribute.span, Real) and 0 <= float(attribute.span) < 1e15


class AtomCoder:
    """An index for states that are described in Python."""

    def __init__(self, relations: Mapping[str, Sequence[Attribute]]) -> None:
        self.relations = relations
        self._codes: dict[Atom, int] = {}
        self._atoms: list[Atom] = []

    def atom(self, code: int) -> Atom:
        return self._atoms[code]

    def encode(self, states: Iterable[Iterable[Atom]], results: Sequence[float]) -> AfterStates:
        """Atoms are sorted, because a sum of their weights depends on the order in its last digits."""
        rows = [list(map(self._code, self._sorted(state))) for state in states]
        return AfterStates(
            np.array(list(chain.from_iterable(rows)), np.int64),
            np.array(list(accumulate(map(len, rows), initial=0)), np.int64),
            np.array(results, np.float64),
        )

    def _sorted(self, state: Iterable[Atom]) -> list[Atom]:
        if not isinstance(state, Iterable):
            raise WorldError(f"a state must be described by a collection of atoms, not by {state!r:.200}.")
        atoms = list(state)
        try:
            return sorted(set(atoms))
        except TypeError:
            raise WorldError(f"atoms must be tuples of strings, but these are not: {atoms!r:.200}") from None

    def _code(self, atom: Atom) -> int:
        if atom not in self._codes:
            if not (isinstance(atom, tuple) and atom and all(isinstance(term, str) and term for term in atom)):
                raise WorldError(f"an atom must be a tuple of strings, such as ('disc', '3'), not {atom!r:.200}.")
            self._codes[atom] = len(self._atoms)
            self._atoms.append(atom)
        return self._codes[atom]
