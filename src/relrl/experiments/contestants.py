"""The policies of a comparison that do not learn: its baselines, and the opponent in a game."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from relrl.base.errors import OptionError, quote, suggest
from relrl.base.options import as_list
from relrl.experiments.labels import distinct, object_name
from relrl.experiments.parcels import Parcel, Sent, received
from relrl.models.model import Model, as_model
from relrl.policies.protocol import Chooser
from relrl.running.baseline import BASELINES
from relrl.worlds.catalog import from_script, script_in
from relrl.worlds.game_search.opponents import players_of
from relrl.worlds.games import Game, Player
from relrl.worlds.protocol import World, name_of


def built_in_names(world: World) -> Collection[str]:
    return players_of(world) if isinstance(world, Game) else BASELINES


def labelled(baselines: Iterable[Any] | Mapping[str, Any], taken: Iterable[str]) -> dict[str, Any]:
    """Each baseline under a label that no other has, and no learner."""
    if isinstance(baselines, Mapping):
        labels, given = list(map(str, baselines)), list(baselines.values())
    else:
        given = as_list(baselines)
        labels = [label_of(each) for each in given]
    return dict(zip(distinct(labels, taken), given, strict=True))


def label_of(given: object) -> str:
    if isinstance(given, Model):
        return given.source.path if given.source else f"{given.recipe.learner} model"
    return str(given) if isinstance(given, str | Path) else object_name(given)


def contestant_from(sent: Sent) -> Any:
    """What `evaluate` takes. A `file.py:Class` is run, and made into an object."""
    given = received(sent)
    return from_script(str(given), "policy") if not isinstance(sent, Parcel) and script_in(str(given)) else given


def require_contestant(sent: Sent, world: World) -> None:
    names, given = built_in_names(world), contestant_from(sent)
    if isinstance(given, type):
        raise OptionError(f"{given.__name__} is a class. Pass an instance of it: {given.__name__}().")
    if isinstance(given, str) and given not in names and not Path(given).exists():
        raise OptionError(
            f"{quote(given)} is not a model's file, file.py:Class or a built-in policy for {name_of(world)}."
            + suggest(given, names)
        )
    plays = isinstance(world, Game) and isinstance(given, Player)
    if not (plays or isinstance(given, str | Path | Model | Chooser)):
        raise OptionError(
            f"{quote(type(given).__name__)} is not a policy. One of your own needs a method choose(situation, rng)"
            + (" or move(match, rng)." if isinstance(world, Game) else ".")
        )


def files_of_contestant(sent: Sent | None, world: World) -> list[str]:
    if sent is None or isinstance(sent, Parcel) or sent in built_in_names(world):
        return []
    return [script_in(str(sent)) or str(sent)]


def runs_users_code(sent: Sent | None) -> bool:
    return isinstance(sent, Parcel) or bool(script_in(str(sent)))


def full_name_of_contestant(sent: Sent, world: World) -> str:
    """A model is named with where it comes from."""
    given = received(sent)
    if isinstance(given, Model):
        return f"a model ({given.origin})"
    if files_of_contestant(sent, world) and not runs_users_code(sent):
        return f"{given} ({as_model(given).origin})"
    return label_of(given)
