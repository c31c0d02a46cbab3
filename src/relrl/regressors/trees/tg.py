"""TG: a first-order regression tree that grows as the samples come, and keeps none of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from relrl.base.arrays import Floats
from relrl.logic.vocabulary import Named
from relrl.regressors.protocol import Arrays, Configured, Packed, Regressor
from relrl.regressors.trees.forest import Forest, count_leaves, explain_forest, pack_forest, symbols_in, unpack_forest
from relrl.regressors.trees.growth import Grower, GrowthSettings
from relrl.worlds.protocol import World
from relrl.worlds.situations import Situation


class Tg(Grower, Regressor):
    def __len__(self) -> int:
        return self.leaves

    def predict(self, situation: Situation) -> Floats:
        values = np.zeros(len(situation.actions))
        for share in self.shares(situation):
            for place in share.places:
                values[place] = share.tree.values[share.leaf.node]
        return values

    def learn(self, situation: Situation, action: int, target: float) -> None:
        """A leaf's value follows targets that pull one way, and averages the others."""
        tree, leaf, *_ = share = self.plant(situation, action)
        error = target - float(tree.values[leaf.node])
        leaf.errors = leaf.errors.after(error)
        tree.values[leaf.node] += leaf.errors.step * error
        self.observe(share, action, target)


@dataclass(frozen=True)
class TgTree(Configured):
    """The leaves' statistics are not saved: training that carries on gathers them anew."""

    name = "tg"
    config: GrowthSettings = field(default_factory=GrowthSettings)
    forest: Forest = field(default_factory=dict, repr=False)
    unit, units = "leaf", "leaves"

    def __len__(self) -> int:
        return count_leaves(self.forest)

    def regressor(self, world: World) -> Tg:
        return Tg(self.config, world, self.forest)

    def snapshot(self, regressor: Tg) -> Self:
        return replace(self, forest=regressor.forest)

    def symbols(self) -> Named:
        return symbols_in(self.forest)

    def explain(self) -> Iterator[str]:
        yield ""
        yield from explain_forest(self.forest)

    def pack(self) -> Packed:
        return {"settings": self.settings, "trees": pack_forest(self.forest)}, {}

    @classmethod
    def unpack(cls, values: Mapping[str, Any], arrays: Arrays) -> Self:
        return cls(cls.configured(values["settings"]), unpack_forest(values["trees"]))
