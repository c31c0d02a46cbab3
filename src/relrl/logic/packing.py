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
    atoms = [tuple(map(names.__getitem__, row)) for row in _rows("atom", arrays, len(names))]
    if not all(atoms):
        raise ValueError("an atom is empty")
    return atoms


def unpack_sets(names: list[str], arrays: Mapping[str, NDArray[Any]]) -> list[State]:
    """The sets, in the order in which they were added."""
    atoms = unpack_atoms(names, arrays)
    return [frozenset(map(atoms.__getitem__, row)) for row in _rows("set", arrays, len(atoms))]


def _ragged(name: str, rows: Iterable[Collection[int]]) -> dict[str, NDArray[Any]]:
    rows = list(rows)
    return {
        f"{name}_items": np.fromiter(chain.from_iterable(rows), np.int32),
        f"{name}_starts": np.cumsum([0, *map(len, rows)], dtype=np.int64),
    }


def _rows(name: str, arrays: Mapping[str, NDArray[Any]], bound: int) -> Iterable[list[int]]:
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
    return (items[start:end].tolist() for start, end in pairwise(starts))
