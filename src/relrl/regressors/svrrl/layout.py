"""Which tables each relation has, and which atoms, cells and conjunctions have been met."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from relrl.base.arrays import Floats, with_room
from relrl.base.errors import LimitError, WorldError
from relrl.logic.atoms import Atom, format_atom
from relrl.regressors.svrrl.scoring import CELL, FIRST, FIRST_PAIR, NEXT_PAIR, SECOND, VERSION, Scorer, insert
from relrl.worlds.views import Attribute

Group: TypeAlias = tuple[int, ...]
"""The positions of the attributes that a table looks at. The empty group is the relation's bias."""

ANY = ""
WINS, LOSSES, BLAME = 0, 1, 2
MAX_ATOMS = 500_000
MAX_ARITY = 32


@dataclass
class Relation:
    name: str
    attributes: tuple[Attribute, ...]
    groups: list[Group]
    """A partition of the attributes: those of one group are joined, or linked by a tree."""
    tables: dict[Group, int]
    """The tables that are scored, each with the times it counts. Only a tree has other factors than 1."""
    atoms: list[int] = field(default_factory=list, compare=False)


def pattern_of(atom: Atom, group: Group) -> Atom:
    """The atom with `ANY` outside the group: the name of its cell in that table."""
    return (atom[0], *[value if position in group else ANY for position, value in enumerate(atom[1:])])


def group_of(pattern: Atom) -> Group:
    return tuple(position for position, value in enumerate(pattern[1:]) if value != ANY)


class Layout:
    """Lists of atoms and patterns begin with a blank, so that they line up with the scorer's arrays."""

    def __init__(self) -> None:
        self.relations: dict[tuple[str, int], Relation] = {}
        self.atoms: list[Atom] = [()]
        self.patterns: list[Atom] = [()]
        """Each cell's pattern, or a blank for that of a conjunction."""
        self.pairs = 0
        self.counts: Floats = np.zeros((1, 3))  # [atom, WINS, LOSSES or BLAME]
        self.atom_ids: dict[Atom, int] = {}
        self.cell_ids: dict[Atom, int] = {}
        self._codes = 0
        self.scorer = Scorer(
            slots=np.zeros((64, 2), np.int64),
            cells=np.zeros((1, 1), np.int32),
            marks=np.zeros((1, 3), np.int64),
            sums=np.zeros((1, 2)),
            pairs=np.zeros((1, 4), np.int32),
            weights=np.zeros(1),
            clock=np.ones(2, np.int64),
        )

    def relation_of(self, atom: Atom) -> Relation:
        return self.relations[atom[0], len(atom) - 1]

    def add_atom(self, atom: Atom) -> int:
        """The atom's number. Its relation must be known."""
        if atom not in self.atom_ids:
            if (number := len(self.atoms)) > MAX_ATOMS:
                raise LimitError(f"this world shows more distinct atoms than the limit of {MAX_ATOMS:,}.")
            relation = self.relation_of(atom)
            _check_numbers(atom, relation.attributes)
            if number == len(self.counts):
                self.counts = with_room(self.counts, number + 1)
                self._make_room(number + 1, "cells", "marks", "sums")
            self.atom_ids[atom] = number
            self.atoms.append(atom)
            relation.atoms.append(number)
            self._place(number, relation)
        return self.atom_ids[atom]

    def add_codes(self, codes: Sequence[int], atoms: Sequence[int]) -> None:
        self._codes += len(codes)
        if 3 * self._codes > len(old := self.scorer.slots):
            self.scorer.slots = np.zeros((4 << self._codes.bit_length(), 2), np.int64)
            insert(self.scorer.slots, old)
        insert(self.scorer.slots, np.column_stack([codes, atoms]))

    def add_cell(self, pattern: Atom) -> int:
        self.patterns.append(pattern)
        if len(self.patterns) > len(self.scorer.weights):
            self._make_room(len(self.patterns), "weights")
        if pattern:
            self.cell_ids[pattern] = len(self.patterns) - 1
        return len(self.patterns) - 1

    def add_pair(self, first: int, second: int, cell: int) -> None:
        self.pairs += 1
        self._make_room(self.pairs + 1, "pairs")
        scorer = self.scorer
        following = scorer.marks[first, FIRST_PAIR]
        scorer.pairs[self.pairs, [FIRST, SECOND, CELL, NEXT_PAIR]] = first, second, cell, following
        scorer.marks[first, FIRST_PAIR] = self.pairs

    def rearrange(self, relation: Relation) -> None:
        """Call this after changing the relation's tables."""
        for atom in relation.atoms:
            self._place(atom, relation)
        self.weights_changed()

    def weights_changed(self) -> None:
        self.scorer.clock[VERSION] += 1

    def _make_room(self, rows: int, *names: str) -> None:
        for name in names:
            setattr(self.scorer, name, with_room(getattr(self.scorer, name), rows))

    def _place(self, number: int, relation: Relation) -> None:
        patterns = [pattern_of(self.atoms[number], group) for group in relation.tables]
        cells = [self.cell_ids.get(pattern) or self.add_cell(pattern) for pattern in patterns]
        if (missing := len(cells) - self.scorer.cells.shape[1]) > 0:
            self.scorer.cells = np.pad(self.scorer.cells, ((0, 0), (0, missing)))
        self.scorer.cells[number] = cells + [0] * -missing


def _check_numbers(atom: Atom, attributes: Sequence[Attribute]) -> None:
    for value, attribute in zip(atom[1:], attributes, strict=True):
        if attribute.span and not (value.removeprefix("-").isdecimal() and len(value) < 16):
            raise WorldError(
                f"{attribute.name} has a span, so it must be a whole number, but found {format_atom(atom)}."
            )
