"""(State, action) pairs with values, as the regressors that keep examples update, explain and save them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import eq
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from relrl.logic.atoms import Atom, State, format_atom, format_atoms
from relrl.logic.packing import PackedSets, SetPacker
from relrl.regressors.protocol import Arrays, Configured, Packed
from relrl.worlds.situations import Situation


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

    def moved_towards(self, target: float) -> "Prototype":
        """Follows targets that pull one way, and averages noise out."""
        if (error := target - self.value) == 0:
            return self
        errors = self.errors.after(error)
        return self._replace(value=self.value + errors.step * error, errors=errors)


@dataclass(frozen=True)
class Examples(Configured):
    """What the `Learned` forms that keep examples share."""

    config: Any
    items: Sequence[Prototype] = field(default=(), repr=False)
    unit = "prototype"

    def __len__(self) -> int:
        return len(self.items)

    def explain(self) -> Iterator[str]:
        """The prototypes from the most valuable down, under the goal and the facts that they share."""
        groups: defaultdict[tuple[State, State], list[Prototype]] = defaultdict(list)
        for prototype in sorted(self.items, key=lambda prototype: -prototype.value):
            groups[prototype.goal, prototype.facts].append(prototype)
        for (goal, facts), prototypes in groups.items():
            yield ""
            if goal:
                yield f"goal:  {format_atoms(goal)}"
            if facts:
                yield f"given: {format_atoms(facts)}"
            width = min(max(len(format_atom(action)) for action in {each.action for each in prototypes}), 40)
            for prototype in prototypes:
                action, state = format_atom(prototype.action), format_atoms(prototype.state) or "the empty state"
                yield f"{prototype.value:9.4g}  {action:{width}}  in  {state}"

    def pack(self) -> Packed:
        names, arrays = pack_examples(self.items)
        return {"settings": self.settings, "names": names}, arrays


def example_of(situation: Situation, action: int, value: float) -> Prototype:
    return Prototype(situation.state, situation.actions[action], situation.goal, situation.facts, value)


def pack_examples(items: Sequence[Prototype]) -> tuple[list[str], Arrays]:
    packer = SetPacker()
    sets = [[packer.add(part) for part in (p.state, frozenset({p.action}), p.goal, p.facts)] for p in items]
    names, arrays = packer.pack()
    return names, arrays | {
        "prototypes": np.array(sets, np.int32).reshape(-1, 4),
        "values": np.array([p.value for p in items], np.float64),
        "errors": np.array([p.errors for p in items], np.float64).reshape(-1, len(Errors._fields)),
    }


def unpack_examples(names: Any, arrays: Arrays, most: int) -> Sequence[Prototype]:
    rows, q, errors = arrays["prototypes"], arrays["values"], arrays["errors"]
    if len(rows) > most:
        raise ValueError(f"it has more prototypes than the limit of {most:,}")
    if (q.shape, errors.shape) != ((len(rows),), (len(rows), len(Errors._fields))):
        raise ValueError("an array has the wrong shape")
    if not (np.isfinite(q).all() and np.isfinite(errors).all()) or (errors[:, 0] < 0).any() or (rows < 0).any():
        raise ValueError("a prototype is out of range")
    sets = PackedSets(names, arrays)
    if rows.shape[1:] != (4,) or rows.dtype.kind != "i" or rows.max(initial=-1) >= len(sets):
        raise ValueError("a prototype points outside the sets")
    if (sets.sizes[rows[:, 1]] != 1).any():
        raise ValueError("a prototype has no single action")
    return _Unpacked(sets, rows, q.astype(np.float64), errors.astype(np.float64))


class _Unpacked(Sequence[Prototype]):
    """A file's prototypes, each made when it is asked for. They equal a tuple of the same."""

    def __init__(self, sets: PackedSets, *columns: NDArray[Any]) -> None:
        self._sets, self._columns = sets, columns

    def __len__(self) -> int:
        return len(self._columns[0])

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return _Unpacked(self._sets, *(column[place] for column in self._columns))
        return self._prototype(*(column[place].tolist() for column in self._columns))

    def __iter__(self) -> Iterator[Prototype]:
        return map(self._prototype, *(column.tolist() for column in self._columns))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and all(map(eq, self, other))

    def _prototype(self, row: list[int], value: float, errors: list[float]) -> Prototype:
        state, [action], goal, facts = map(self._sets.__getitem__, row)
        return Prototype(state, action, goal, facts, value, Errors(*errors))
