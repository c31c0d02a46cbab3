"""Translating between named atoms and the rows that kernels work on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import overload

import numpy as np

from relrl.base.arrays import Ints
from relrl.logic.atoms import Atom


class Symbols:
    """Numbers for predicates (or actions) and objects, in the order of their names: rows sort as atoms do."""

    def __init__(self, arities: Mapping[str, int], objects: Iterable[str]) -> None:
        self.names = sorted(arities)
        self.arities = [arities[name] for name in self.names]
        self.objects = sorted(objects)
        self.name_ids = {name: index for index, name in enumerate(self.names)}
        self.object_ids = {name: index for index, name in enumerate(self.objects)}
        self.width = 1 + max(self.arities, default=0)

    def row(self, atom: Atom) -> Ints | None:
        """The atom as an unpadded row, or None if it has an unknown name or the wrong arity."""
        try:
            row = [self.name_ids[atom[0]], *map(self.object_ids.__getitem__, atom[1:])]
        except LookupError:
            return None
        return np.array(row, np.int32) if len(row) == 1 + self.arities[row[0]] else None

    def rows(self, atoms: Iterable[Atom]) -> Ints:
        """Known atoms as rows, grouped by predicate."""
        groups: defaultdict[str, list[Atom]] = defaultdict(list)
        for atom in atoms:
            groups[atom[0]].append(atom)
        rows = np.zeros((sum(map(len, groups.values())), self.width), np.int32)
        start = 0
        for name, group in groups.items():
            block = rows[start : start + len(group)]
            block[:, 0] = self.name_ids[name]
            for column in range(1, len(group[0])):
                block[:, column] = list(map(self.object_ids.__getitem__, map(itemgetter(column), group)))
            start += len(group)
        return rows

    def listed(self, atoms: Sequence[Atom]) -> "AtomList":
        """Known atoms, in their order."""
        if isinstance(atoms, AtomList):
            return atoms
        rows = np.empty((len(atoms), self.width), np.int32)
        rows[sorted(range(len(atoms)), key=lambda index: atoms[index])] = self.rows(sorted(atoms))
        return AtomList(self, rows)

    def atom(self, row: Sequence[int]) -> Atom:
        return (self.names[row[0]], *map(self.objects.__getitem__, row[1 : 1 + self.arities[row[0]]]))


class AtomList(Sequence[Atom]):
    """Rows that read as a list of atoms. An atom is built only when it is asked for."""

    def __init__(self, symbols: Symbols, rows: Ints) -> None:
        self.symbols = symbols
        self.rows = rows

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, index: int) -> Atom: ...
    @overload
    def __getitem__(self, index: slice) -> "AtomList": ...
    def __getitem__(self, index: int | slice) -> "Atom | AtomList":
        if isinstance(index, slice):
            return AtomList(self.symbols, self.rows[index])
        return self.symbols.atom(self.rows[index].tolist())

    def __iter__(self) -> Iterator[Atom]:
        symbols, (heads, *columns) = self.symbols, self.rows.T.tolist()
        if not symbols.objects:  # Then not even the padding stands for one.
            columns = []
        names = (map(symbols.objects.__getitem__, column) for column in columns)
        padded = zip(map(symbols.names.__getitem__, heads), *names, strict=True)
        return (atom[: 1 + symbols.arities[head]] for head, atom in zip(heads, padded, strict=True))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))
