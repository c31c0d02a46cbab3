"""What a RIB has learned, as plain atoms and numbers: the form that is saved and explained."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, Self

from numpy.typing import NDArray

from relrl.base.options import Options, configure
from relrl.regressors.examples import Prototype, explain_examples, pack_examples, unpack_examples
from relrl.regressors.rib.adaptive import AdaptiveRib
from relrl.regressors.rib.metric import Metric
from relrl.regressors.rib.regressor import Rib
from relrl.regressors.rib.settings import MAX_PROTOTYPES, OF_THE_LEARNED_DISTANCE, RibSettings, resolve
from relrl.worlds.protocol import World, named_in


@dataclass(frozen=True)
class Prototypes:
    rib: RibSettings = field(default_factory=RibSettings)
    items: tuple[Prototype, ...] = field(default=(), repr=False)
    metric: Metric | None = field(default=None, repr=False)
    """The learned distance, once it has been fitted."""
    unit = "prototype"

    def __len__(self) -> int:
        return len(self.items)

    @property
    def settings(self) -> Options:
        return asdict(self.rib)

    def regressor(self, world: World) -> Rib:
        if self.rib.distance == "learned":
            return AdaptiveRib(self.rib, named_in(world, self.rib.names), self.items, self.metric)
        return Rib(self.rib, partial(self.rib.new_distance, world), self.items)

    def snapshot(self, regressor: Rib) -> Self:
        return replace(
            self, items=regressor.prototypes, metric=regressor.metric if isinstance(regressor, AdaptiveRib) else None
        )

    def adapted(self, world: World, options: Options, published: Options) -> Self:
        if self.items and self.rib.update != "max":
            published = {}  # Averages may be too high, and keeping the maximum would leave them so.
        kept = {"names": True} if self.rib.names else {}  # Or prototypes that differ in names would be merged.
        rib = resolve({**kept, **options}, published, world)
        same = all(getattr(rib, key) == getattr(self.rib, key) for key in ("distance", "predictor", "rounds", "goal"))
        return replace(self, rib=rib, metric=self.metric if same else None)

    def explain(self) -> Iterator[str]:
        if self.metric:
            yield from self.metric.explain(self.rib)
        yield from explain_examples(self.items)

    def pack(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """Without the learned distance, a model holds nothing that the first release could not read."""
        unused = () if self.rib.distance == "learned" else OF_THE_LEARNED_DISTANCE
        names, arrays = pack_examples(self.items)
        values = {"settings": {key: value for key, value in self.settings.items() if key not in unused}, "names": names}
        if self.metric:
            values["metric"], more = self.metric.pack()
            arrays |= more
        return values, arrays

    @classmethod
    def unpack(cls, values: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Self:
        items = unpack_examples(values["names"], arrays, MAX_PROTOTYPES)
        metric = Metric.unpack(values["metric"], arrays) if "metric" in values else None
        return cls(configure(RibSettings, values["settings"], "rib"), items, metric)
