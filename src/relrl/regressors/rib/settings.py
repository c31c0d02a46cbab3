"""RIB's options, and the defaults that depend on the world."""

import logging
from dataclasses import dataclass
from typing import Any, Literal

from relrl.base.errors import OptionError
from relrl.base.options import Options, configure, require_range
from relrl.features.aliasing import find_aliased, find_unrelated_value
from relrl.features.colours import ColourDistance
from relrl.logic.atoms import format_atom, format_atoms
from relrl.worlds.protocol import Distance, HasDistance, World, constants_of, is_built_in, name_of

MAX_PROTOTYPES = 1_000_000


@dataclass(frozen=True)
class RibSettings:
    predictor: Literal["scaled", "variance", "neighbours"] = "scaled"
    neighbours: int = 3
    slope: float = 0.1
    """The paper's M: the most that a value can change over a distance of 1."""
    update: Literal["mean", "replace", "max"] = "mean"
    local_limit: float = 0.0
    global_limit: float = 0.0
    forget: Literal["contribution", "proximity", "variance"] = "contribution"
    capacity: int = 5000
    distance: Literal["colours", "world"] = "colours"
    rounds: int = 2
    names: bool = False
    goal: bool = True

    def __post_init__(self) -> None:
        require_range("neighbours", self.neighbours, 1, 1000)
        require_range("slope", self.slope, 1e-9)
        require_range("local_limit", self.local_limit, 0)
        require_range("global_limit", self.global_limit, 0)
        require_range("capacity", self.capacity, 2, MAX_PROTOTYPES)
        require_range("rounds", self.rounds, 0, 20)

    def new_distance(self, world: World) -> Distance:
        if self.distance == "colours":
            return ColourDistance((lambda name: True) if self.names else constants_of(world).__contains__, self.rounds)
        if not isinstance(world, HasDistance):
            raise OptionError(
                f"this RIB uses the world's own distance, and {name_of(world)} has none. "
                "Train with --regressor rib:distance=colours, which works on any world."
            )
        return world.distance()


def resolve(options: Options, published: Options, world: World) -> RibSettings:
    """`options`, completed with the `published` settings and the defaults that agree with them."""
    chosen: dict[str, Any] = dict(options)
    if "neighbours" in options:
        chosen.setdefault("predictor", "neighbours")
    # Published settings belong together: nearest neighbours, for one, stall when the maximum is kept.
    if chosen.get("predictor") in (None, published.get("predictor")):
        chosen = dict(published) | chosen
    given = configure(RibSettings, chosen, "rib")
    if isinstance(world, HasDistance) and not ("rounds" in chosen or given.names):
        chosen.setdefault("distance", "world")
    if (given.predictor, given.update) == ("variance", "max") and "capacity" not in chosen:
        chosen.setdefault("forget", "variance")
    settings = RibSettings(**chosen)
    if settings.forget == "variance" and "capacity" in options:
        raise OptionError("rib's capacity needs forget=contribution or forget=proximity.")
    if settings.distance == "colours" and "names" not in options and _goes_by_names(world, settings):
        chosen["names"] = True
    return configure(RibSettings, chosen, "rib")


def _goes_by_names(world: World, settings: RibSettings) -> bool:
    if is_built_in(world):
        return False
    if replaced := find_unrelated_value(world):
        evidence = f"a step turns {format_atom(replaced[0])} into {format_atom(replaced[1])}, yet no atom relates them"
    elif aliased := find_aliased(world, settings.new_distance(world)):
        first, second = (
            f"{format_atom(pair.action)} in {{{format_atoms(pair.episode.situation.state):.200}}}" for pair in aliased
        )
        evidence = f"{first} and {second} differ only in names, yet lead to different results"
    else:
        return False
    logging.getLogger("relrl").warning(
        f"{name_of(world)}: {evidence}. Objects are therefore told apart by name, and the model will not carry over "
        "to other objects. To have it carry over, describe them with atoms, or list the special ones in `constants`."
    )
    return True
