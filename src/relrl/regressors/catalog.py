"""The regressors by name."""

import importlib.util
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from relrl.base.errors import USER_MODULE, FileError, OptionError, quote, suggest
from relrl.regressors.kbr import KbrExamples
from relrl.regressors.protocol import Learned
from relrl.regressors.rib import Prototypes
from relrl.regressors.rules import Rules
from relrl.regressors.simple import SimpleRegressor, learned_class
from relrl.regressors.tables import Tables
from relrl.regressors.trees import TgTree, TildeTree, TrendiTree

FILES_VARIABLE = "RELRL_REGRESSORS"

BUILT_IN: dict[str, type[Learned[Any]]] = {
    "kbr": KbrExamples,
    "rib": Prototypes,
    "rules": Rules,
    "tables": Tables,
    "tg": TgTree,
    "tilde": TildeTree,
    "trendi": TrendiTree,
}
"""Calling one without arguments gives the regressor before any learning."""

_registered: dict[str, type[Learned[Any]]] = {}
_files_run: set[str] = set()


def register_regressor(name: str, kind: type[SimpleRegressor]) -> None:
    """Let `train`, `load` and the other functions of this process know a regressor of your own by `name`."""
    if not (isinstance(name, str) and re.fullmatch(r"[a-z][a-z0-9_-]*", name)) or name in BUILT_IN:
        raise OptionError(
            f"{quote(name)} cannot name a regressor. Take lower-case letters, digits and hyphens, "
            f"and none of {', '.join(BUILT_IN)}."
        )
    _registered[name] = learned_class(kind)


@contextmanager
def registered_for_now(kind: type[SimpleRegressor]) -> Iterator[str]:
    """Gives a name that no user can take."""
    learned = learned_class(kind)
    _registered[name := f"<{kind.__name__.lower()}>"] = learned
    try:
        yield name
    finally:
        del _registered[name]


def known_regressors() -> Mapping[str, type[Learned[Any]]]:
    """The user names files in the environment, where commands and their workers find them. A model has no say."""
    for file in filter(None, os.environ.get(FILES_VARIABLE, "").split(os.pathsep)):
        if file not in _files_run:
            _run(file)
    return BUILT_IN | _registered


def regressor_named(name: str) -> type[Learned[Any]]:
    if name not in (known := known_regressors()):
        raise OptionError(f"unknown regressor {quote(name)}.{suggest(name, known, listed=20)}")
    return known[name]


def _run(file: str) -> None:
    """As Python runs a script, so that it can import the files beside it."""
    path = Path(file)
    spec = importlib.util.spec_from_file_location(f"{USER_MODULE}regressor_{path.stem}", path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise FileError(f"{file}: there is no such Python file. It is named in {FILES_VARIABLE}.")
    _files_run.add(file)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    spec.loader.exec_module(module)
