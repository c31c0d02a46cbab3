"""Making a world from its name, PDDL or RDDL files, or a class in a Python file."""

import inspect
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, cast

from relrl.base.errors import OptionError, WorldError, quote, suggest
from relrl.base.files import PathLike
from relrl.base.options import parse_options, parse_spec
from relrl.base.scripts import run_script
from relrl.worlds.pddl.source import is_text
from relrl.worlds.pddl.world import PddlWorld
from relrl.worlds.protocol import World
from relrl.worlds.simple_game import SimpleGame

if TYPE_CHECKING:
    from relrl.worlds.rddl.world import RddlWorld

BUILT_IN = {
    "backgammon": "relrl.worlds.backgammon:Backgammon",
    "blocks": "relrl.worlds.blocks:Blocks",
    "connect-four": "relrl.worlds.open_spiel:ConnectFour",
}
_PYTHON_CLASS = re.compile(r"(?P<file>.+?\.py)(?::(?P<name>[^:]*)(?::(?P<options>.*))?)?")


def make(world: PathLike, /, *problems: PathLike, **options: Any) -> World:
    """A built-in world (`"blocks:size=9"`), a PDDL or RDDL domain with files or folders, or `"file.py:Class"`.

    PDDL text can stand in place of any PDDL file.
    """
    if not isinstance(world, str | os.PathLike):
        raise OptionError(f"make takes the name or the file of a world, but got a {type(world).__name__}.")
    spec = os.fspath(world)
    if is_rddl(spec):
        from relrl.worlds.rddl.world import RddlWorld  # It needs an extra.

        return _build(lambda: RddlWorld(spec, problems), "an RDDL world", options)
    if is_pddl(spec, problems):
        return _build(lambda: PddlWorld(spec, problems), "a PDDL world", options)
    if script_in(spec):
        factory, name, written = _load_class(spec, "world")
    elif (name := _built_in_name(spec)) in BUILT_IN:
        factory, written = resolve_name(BUILT_IN[name]), parse_spec(spec)[1]
    else:
        raise OptionError(
            f"{quote(spec)} is not a built-in world, a PDDL or RDDL domain file or file.py:Class."
            + suggest(name, BUILT_IN)
        )
    if problems:
        raise OptionError(f"{name} takes no problem files, but got {quote(problems[0])}. Options follow a colon.")
    return _build(factory, name, written | options)


def stage_of(spec: str, world: World, stage: str) -> list[str]:
    """The arguments of `make` for a stage of a curriculum: a world, or for a domain only the problems of `stage`."""
    if not isinstance(world, PddlWorld) or not is_pddl(spec, [stage]):
        return [spec, stage] if is_rddl(spec) else [stage]
    source = world.source
    if source.named:
        return [spec, stage]
    domains = list(dict.fromkeys(str(domain) for problem, domain in source.domain_of.items() if domain != problem))
    return [*domains, stage] if len(domains) == 1 else [stage, *domains]


def files_of(spec: str, world: World) -> list[str]:
    """The files that `world` was made from by `make(spec, ...)`."""
    if isinstance(world, PddlWorld):
        return world.files
    if is_rddl(spec):
        return cast("RddlWorld", world).files
    return [script] if (script := script_in(spec)) else []


def script_in(spec: str) -> str | None:
    """The file, if `spec` has the form `file.py:Class:key=value`."""
    return match["file"] if (match := _PYTHON_CLASS.fullmatch(spec)) else None


def from_script(spec: str, role: str) -> object:
    """What `file.py:Class:key=value` makes, where that is not a world. Messages call it a `role`."""
    return _build(*_load_class(spec, role))


def is_rddl(spec: str) -> bool:
    return spec.lower().endswith(".rddl") and not _PYTHON_CLASS.fullmatch(spec) and not is_text(spec)


def is_pddl(spec: str, problems: Sequence[PathLike]) -> bool:
    """Whether `spec` is meant as a PDDL file, folder or text. A built-in name alone wins over a file of that name."""
    if is_text(spec):
        return True
    if _PYTHON_CLASS.fullmatch(spec) or is_rddl(spec):
        return False
    if _built_in_name(spec) in BUILT_IN:
        return bool(problems) and Path(spec).is_file()
    return bool(problems) or os.path.lexists(spec) or spec.lower().endswith(".pddl")


def _built_in_name(spec: str) -> str:
    return spec.partition(":")[0].strip().lower()


def _build(factory: Callable[..., World], name: str, options: dict[str, Any]) -> World:
    if inspect.isabstract(factory):
        missing = ", ".join(sorted(getattr(factory, "__abstractmethods__", ())))
        is_game = isinstance(factory, type) and issubclass(factory, SimpleGame)
        needs = (
            "Game needs start, mover, moves, play, winner and atoms"
            if is_game
            else "World needs start, actions and step"
        )
        raise WorldError(f"{name} lacks {missing}. A Simple{needs}.")
    signature = inspect.signature(factory)
    try:
        signature.bind(**options)
    except TypeError as error:
        for key in sorted(options.keys() - signature.parameters):
            raise OptionError(f"{name} has no option {quote(key)}.{suggest(key, signature.parameters)}") from None
        raise OptionError(f"{name}: {error}. Give it after a colon, as key=value.") from None
    return factory(**options)


def _load_class(spec: str, role: str) -> tuple[Callable[..., World], str, dict[str, Any]]:
    """The class, its name and its options."""
    match = _PYTHON_CLASS.fullmatch(spec)
    assert match is not None
    path, name = Path(match["file"]), match["name"] or ""
    module = run_script(path, role)
    classes = {key: value for key, value in vars(module).items() if isinstance(value, type)}
    if name not in classes:
        own = [key for key, value in classes.items() if value.__module__ == module.__name__]
        cause = f"there is no class {quote(name)}" if name else f"name the {role}'s class, as in {path}:Class"
        raise OptionError(f"{path}: {cause}.{suggest(name, own)}")
    return classes[name], name, parse_options(match["options"] or "")
