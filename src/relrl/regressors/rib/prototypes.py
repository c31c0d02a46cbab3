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
from relrl.regressors.rib.memory import Errors, Prototype
from relrl.regressors.rib.regressor import Rib
from relrl.regressors.rib.settings import MAX_PROTOTYPES, RibSettings, resolve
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
        if self.items and self.rib.update != "max":
            published = {}  # Averages may be too high, and keeping the maximum would leave them so.
        kept = {"names": True} if self.rib.names else {}  # Or prototypes that differ in names would be merged.
        return replace(self, rib=resolve({**kept, **options}, published, world))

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
            "errors": np.array([p.errors for p in self.items], np.float64).reshape(-1, len(Errors._fields)),
        }

    @classmethod
    def unpack(cls, values: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Self:
        rows, q, errors = arrays["prototypes"], arrays["values"], arrays["errors"]
        if len(rows) > MAX_PROTOTYPES:
            raise ValueError(f"it has more prototypes than the limit of {MAX_PROTOTYPES:,}")
        if (q.shape, errors.shape) != ((len(rows),), (len(rows), len(Errors._fields))):
            raise ValueError("an array has the wrong shape")
        if not (np.isfinite(q).all() and np.isfinite(errors).all()) or (errors[:, 0] < 0).any() or (rows < 0).any():
            raise ValueError("a prototype is out of range")
        sets, items = unpack_sets(values["names"], arrays), []
        for row, value, error in zip(rows.tolist(), q.astype(np.float64).tolist(), errors.tolist(), strict=True):
            state, [action], goal, facts = (sets[index] for index in row)
            items.append(Prototype(state, action, goal, facts, value, Errors(*error)))
        return cls(configure(RibSettings, values["settings"], "rib"), tuple(items))
