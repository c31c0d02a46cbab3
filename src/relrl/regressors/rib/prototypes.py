"""What a RIB has learned, as plain atoms and numbers: the form that is saved and explained."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, Self

from numpy.typing import NDArray

from relrl.base.options import Options, configure
from relrl.regressors.examples import Prototype, explain_examples, pack_examples, unpack_examples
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
        return explain_examples(self.items)

    def pack(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        names, arrays = pack_examples(self.items)
        return {"settings": self.settings, "names": names}, arrays

    @classmethod
    def unpack(cls, values: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Self:
        items = unpack_examples(values["names"], arrays, MAX_PROTOTYPES)
        return cls(configure(RibSettings, values["settings"], "rib"), items)
