"""Atoms and sets of them as a list of names and integer arrays, for the model file."""

from collections.abc import Collection, Iterable, Mapping
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from relrl.logic.atoms import Atom, State

MAX_ROWS = 4_000_000


class SetPacker:
    """Stores each name, atom and set once. The result does not depend on the order of Python's sets."""

    def __init__(self) -> None:
        self._sets: dict[State, int] = {}

    def add(self, atoms: State) -> int:
        return self._sets.setdefault(atoms, len(self._sets))

    def pack(self) -> tuple[list[str], dict[str, NDArray[Any]]]:
        atoms = {atom: index for index, atom in enumerate(sorted(frozenset().union(*self._sets)))}
        names, arrays = pack_atoms(atoms)
        return names, arrays | _ragged("set", (sorted(atoms[atom] for atom in group) for group in self._sets))


def pack_atoms(atoms: Collection[Atom]) -> tuple[list[str], dict[str, NDArray[Any]]]:
    names = {name: index for index, name in enumerate(sorted(set(chain.from_iterable(atoms))))}
    return list(names), _ragged("atom", ([names[name] for name in atom] for atom in atoms))


def unpack_atoms(names: list[str], arrays: Mapping[str, NDArray[Any]]) -> list[Atom]:
    """Damage raises `ValueError` or `KeyError`."""
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ValueError("the names are not text")
    items, starts = _table("atom", arrays, len(names))
    atoms = [tuple(map(names.__getitem__, items[start:end].tolist())) for start, end in pairwise(starts)]
    if not all(atoms):
        raise ValueError("an atom is empty")
    return atoms


class PackedSets:
    """The sets, in the order in which they were added. Each is made when it is first asked for."""

    def __init__(self, names: list[str], arrays: Mapping[str, NDArray[Any]]) -> None:
        self._atoms = unpack_atoms(names, arrays)
        self._items, self._starts = _table("set", arrays, len(self._atoms))
        self._made: dict[int, State] = {}
        self.sizes = np.diff(self._starts)

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, index: int) -> State:
        if (atoms := self._made.get(index)) is None:
            row = self._items[self._starts[index] : self._starts[index + 1]].tolist()
            atoms = self._made[index] = frozenset(map(self._atoms.__getitem__, row))
        return atoms


def _ragged(name: str, rows: Iterable[Collection[int]]) -> dict[str, NDArray[Any]]:
    rows = list(rows)
    return {
        f"{name}_items": np.fromiter(chain.from_iterable(rows), np.int32),
        f"{name}_starts": np.cumsum([0, *map(len, rows)], dtype=np.int64),
    }


def _table(name: str, arrays: Mapping[str, NDArray[Any]], bound: int) -> tuple[NDArray[Any], NDArray[Any]]:
    items, starts = arrays[f"{name}_items"], arrays[f"{name}_starts"]
    if any(array.ndim != 1 or array.dtype.kind != "i" for array in (items, starts)) or not len(starts):
        raise ValueError(f"the {name} table has the wrong type or shape")
    if len(starts) > MAX_ROWS:
        raise ValueError(f"it has more {name}s than the limit of {MAX_ROWS:,}")
    sizes = np.diff(starts)
    if starts[0] != 0 or starts[-1] != len(items) or (sizes < 0).any():
        raise ValueError(f"the {name} table does not add up")
    if len(items) and not 0 <= items.min() <= items.max() < bound:
        raise ValueError(f"the {name} table points outside itself")
    return items, starts
