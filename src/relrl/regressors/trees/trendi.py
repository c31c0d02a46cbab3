"""Trendi: a TG tree with a RIB in each leaf."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Annotated, Any, Self

import numpy as np

from relrl.base.arrays import Floats
from relrl.base.clock import uninterrupted
from relrl.base.errors import ModelError
from relrl.base.options import Within, require_range
from relrl.logic.vocabulary import Named
from relrl.regressors.examples import Examples, Prototype, unpack_examples
from relrl.regressors.protocol import Arrays, Packed, Regressor
from relrl.regressors.rib.regressor import Rib
from relrl.regressors.rib.settings import MAX_PROTOTYPES, RibSettings
from relrl.regressors.trees.forest import Forest, explain_forest, pack_forest, symbols_in, unpack_forest
from relrl.regressors.trees.growth import Grower, GrowthSettings, Leaf
from relrl.worlds.protocol import Distance, World
from relrl.worlds.situations import Situation


@dataclass(frozen=True)
class TrendiSettings(GrowthSettings):
    min_sample: int = 100
    max_leaves: int = 100
    capacity: Annotated[int, Within(2)] = 500
    """The most prototypes in one leaf."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("capacity times max_leaves", self.capacity * self.max_leaves, 2, MAX_PROTOTYPES)


class Trendi(Grower, Regressor):
    def __init__(self, start: "TrendiTree", world: World) -> None:
        super().__init__(start.config, world, start.forest)
        self._world, self._rib_settings = world, RibSettings(capacity=start.config.capacity, names=start.config.names)
        self._distance = self._rib_settings.new_distance(world)
        self._ribs: dict[Leaf, Rib] = {}
        self._waiting = self._runs(start.items)
        """The prototypes of the leaves that have not been used yet. To make a RIB takes time for each."""

    def __len__(self) -> int:
        return sum(map(len, self._ribs.values())) + sum(map(len, self._waiting.values()))

    @property
    def prototypes(self) -> tuple[Prototype, ...]:
        """Leaf by leaf."""
        trees = (tree for _, tree in sorted(self.trees.items()))
        leaves = (leaf for tree in trees for leaf in sorted(tree.leaf_at.values(), key=lambda leaf: leaf.path))
        shares = (self._ribs[leaf].prototypes if leaf in self._ribs else self._waiting.get(leaf, ()) for leaf in leaves)
        return tuple(chain.from_iterable(shares))

    def predict(self, situation: Situation) -> Floats:
        values = np.zeros(len(situation.actions))
        for tree, leaf, places, part, _ in self.shares(situation):
            values[places] = rib.predict(part) if (rib := self._rib(leaf)) else tree.values[leaf.node]
        return values

    def learn(self, situation: Situation, action: int, target: float) -> None:
        _, leaf, places, part, _ = share = self.plant(situation, action)
        self._rib(leaf).learn(part, places.index(action), target)
        if self.observe(share, action, target):
            with uninterrupted():  # Or a limit that cut in here would lose the leaf's prototypes.
                self._ribs |= self._share_out(self._ribs.pop(leaf).prototypes)

    def _rib(self, leaf: Leaf) -> Rib:
        if leaf not in self._ribs:
            self._ribs[leaf] = Rib(self._rib_settings, self._shared_distance, self._waiting.get(leaf, ()))
            self._waiting.pop(leaf, None)
        return self._ribs[leaf]

    def _runs(self, prototypes: Sequence[Prototype]) -> dict[Leaf, Sequence[Prototype]]:
        """They come leaf by leaf, so bisection finds where each leaf's end."""

        def leaf_of(place: int) -> Leaf:
            return self.plant(prototypes[place].situation, 0).leaf

        runs, start = {}, 0
        while start < len(prototypes):
            if (leaf := leaf_of(start)) in runs:
                raise ModelError("this model is damaged: its prototypes are not in the order of its leaves.")
            end = bisect_left(range(len(prototypes)), True, start + 1, key=lambda place: leaf_of(place) is not leaf)
            runs[leaf], start = prototypes[start:end], end
        return runs

    def _share_out(self, prototypes: Iterable[Prototype]) -> dict[Leaf, Rib]:
        shares: defaultdict[Leaf, list[Prototype]] = defaultdict(list)
        for each in prototypes:
            shares[self.plant(each.situation, 0).leaf].append(each)
        return {leaf: Rib(self._rib_settings, self._shared_distance, some) for leaf, some in shares.items()}

    def _shared_distance(self) -> Distance:
        if self._distance.full:
            self._distance = self._rib_settings.new_distance(self._world)
        return self._distance


@dataclass(frozen=True)
class TrendiTree(Examples):
    name = "trendi"
    config: TrendiSettings = field(default_factory=TrendiSettings)
    forest: Forest = field(default_factory=dict, repr=False)

    def regressor(self, world: World) -> Trendi:
        return Trendi(self, world)

    def snapshot(self, regressor: Trendi) -> Self:
        return replace(self, forest=regressor.forest, items=regressor.prototypes)

    def symbols(self) -> Named:
        return symbols_in(self.forest)

    def explain(self) -> Iterator[str]:
        yield ""
        yield "The leaves, each with its first mean value. An action's value comes from its leaf's prototypes."
        yield from explain_forest(self.forest)
        yield from super().explain()

    def pack(self) -> Packed:
        values, arrays = super().pack()
        return values | {"trees": pack_forest(self.forest)}, arrays

    @classmethod
    def unpack(cls, values: Mapping[str, Any], arrays: Arrays) -> Self:
        items = unpack_examples(values["names"], arrays, MAX_PROTOTYPES)
        return cls(cls.configured(values["settings"]), items, unpack_forest(values["trees"]))
