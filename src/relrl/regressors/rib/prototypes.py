"""What a RIB has learned, as plain atoms and numbers: the form that is saved and explained."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from relrl.base.options import Options, configure
from relrl.logic.atoms import State, format_atom, format_atoms
from relrl.logic.packing import SetPacker, unpack_sets
from relrl.regressors.rib.memory import Prototype
from relrl.regressors.rib.regressor import Rib
from relrl.regressors.rib.settings import RibSettings, resolve
from relrl.worlds.protocol import World


@dataclass(frozen=True)
class Prototypes:
    rib: RibSettings = field(default_factory=RibSettings)
    items: tuple[Prototype, ...] = field(default=(), repr=False)
    unit = "prototype"

    def __len__(self) -> int:
        return len(self.items)

    @property
    def settings(self) -> Options:
        return asdict(self.rib)

    def regressor(self, world: World) -> Rib:
        return Rib(self.rib, partial(self.rib.new_distance, world), self.items)

    def snapshot(self, regressor: Rib) -> Self:
        return replace(self, items=regressor.prototypes)

    def adapted(self, world: World, options: Options, published: Options) -> Self:
        return replace(self, rib=resolve(options, published, world))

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
            actions = [format_atom(prototype.action) for prototype in prototypes]
            width = min(max(map(len, actions)), 40)
            for action, prototype in zip(actions, prototypes, strict=True):
                state = format_atoms(prototype.state) or "the empty state"
                yield f"{prototype.value:9.4g}  {action:{width}}  in  {state}"

    def pack(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        packer = SetPacker()
        sets = [[packer.add(part) for part in (p.state, frozenset({p.action}), p.goal, p.facts)] for p in self.items]
        names, arrays = packer.pack()
        return {"settings": self.settings, "names": names}, arrays | {
            "prototypes": np.array(sets, np.int32).reshape(-1, 4),
            "values": np.array([p.value for p in self.items], np.float64),
            "reversals": np.array([p.reversals for p in self.items], np.int64),
            "trends": np.array([p.trend for p in self.items], np.int8),
        }

    @classmethod
    def unpack(cls, values: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Self:
        sets = unpack_sets(values["names"], arrays)
        numbers = [arrays[name] for name in ("values", "reversals", "trends")]
        if [(a.dtype.kind, a.ndim) for a in numbers] != [("f", 1), ("i", 1), ("i", 1)]:
            raise ValueError("an array has the wrong type or shape")
        if not np.isfinite(numbers[0]).all() or (numbers[1] < 0).any() or (arrays["prototypes"] < 0).any():
            raise ValueError("a prototype is out of range")
        items = []
        for row, *learned in zip(arrays["prototypes"].tolist(), *(a.tolist() for a in numbers), strict=True):
            state, [action], goal, facts = (sets[index] for index in row)
            items.append(Prototype(state, action, goal, facts, *learned))
        return cls(configure(RibSettings, values["settings"], "rib"), tuple(items))
