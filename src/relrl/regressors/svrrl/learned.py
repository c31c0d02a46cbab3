"""What a relational value has learned, in the form that is saved and explained."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from relrl.base.arrays import are_equal
from relrl.base.errors import LimitError, OptionError, WorldError
from relrl.base.options import Options
from relrl.regressors.protocol import Arrays, Configured, Packed
from relrl.regressors.svrrl import explanation, storage
from relrl.regressors.svrrl.settings import TableSettings
from relrl.regressors.svrrl.value import RelationalValue
from relrl.worlds.games import Game
from relrl.worlds.protocol import World
from relrl.worlds.views import AtomCoder, AtomIndex, relations_of

_FIXED = ("fit", "structure", "radius", "view")


@dataclass(frozen=True, eq=False)
class Tables(Configured):
    name = "tables"
    config: TableSettings = field(default_factory=TableSettings)
    values: Mapping[str, Any] = field(default_factory=dict, repr=False)
    arrays: Arrays = field(default_factory=dict, repr=False)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tables) and self.pack()[0] == other.pack()[0] and are_equal(self.arrays, other.arrays)

    def __len__(self) -> int:
        return len(self._detached)

    @property
    def unit(self) -> str:
        return "prototype" if self.config.fit == "bayes" else "weight"

    def regressor(self, world: World, *, learning: bool = True) -> RelationalValue:
        index = world.view(self.config.view) if isinstance(world, Game) else AtomCoder(relations_of(world))
        return self._value(index, learning)

    def snapshot(self, regressor: RelationalValue) -> Self:
        return type(self)(self.config, *storage.store(regressor))

    def adapted(self, world: World, options: Options, published: Options) -> Self:
        views = list(world.views()) if isinstance(world, Game) else [TableSettings.view]
        kept = {name: self.settings[name] for name in _FIXED if self.values}
        for name, value in kept.items():
            if options.get(name, value) != value:
                raise OptionError(f"this model was trained with {name}={value}, which cannot change when carrying on.")
        settings = self.configured(given := {"view": views[0], **published, **kept, **options})
        if settings.view not in views:
            raise OptionError(f"this world has no view {settings.view!r}. Known: {', '.join(views)}.")
        if isinstance(world, Game) and settings.fit == "td" and given.get("structure", "patterns") == "patterns":
            settings = self.configured({**_for_patterns(world, settings.view), **given})
        return replace(self, config=settings)

    def explain(self) -> Iterator[str]:
        return explanation.explain(self._detached)

    def pack(self) -> Packed:
        return {"settings": self.settings, **self.values}, dict(self.arrays)

    @classmethod
    def unpack(cls, values: Mapping[str, Any], arrays: Arrays) -> Self:
        content = {key: values[key] for key in ("names", "progress", "relations", "joins")}
        content |= {"patterns": values["patterns"]} if "patterns" in values else {}
        tables = cls(cls.configured(values["settings"]), content, arrays)
        try:
            len(tables)
        except (LimitError, WorldError) as error:
            raise ValueError(error) from None
        return tables

    @cached_property
    def _detached(self) -> RelationalValue:
        """The value without a world: it can be read, but scores nothing."""
        return self._value(AtomCoder({}), learning=False)

    def _value(self, index: AtomIndex, learning: bool) -> RelationalValue:
        value = RelationalValue(self.config, index, learning=learning)
        if self.values:
            storage.restore(value, self.values, self.arrays)
        return value


def _for_patterns(game: Game, view: str) -> Options:
    """Without chance, values are sharper and errors less noisy. Replay pays most where a game takes long to play."""
    steps = {"rate": 0.15, "scale": 0.03} if game.has_chance else {"rate": 0.3, "scale": 0.3, "fading": 1 / 30_000}
    replay = (1 if game.has_chance else 2) if game.view(view).playout() else 8
    return {"structure": "patterns", "conjunctions": 4000, "trace": 0.6, "average": 0.2, "replay": replay, **steps}
