"""The regressors by name."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from relrl.base.errors import OptionError, quote, suggest
from relrl.base.scripts import run_script
from relrl.policies.rules.rule_set import Rules
from relrl.regressors.kbr import KbrExamples
from relrl.regressors.protocol import Learned
from relrl.regressors.rib.prototypes import Prototypes
from relrl.regressors.sampled import SampledFeatures
from relrl.regressors.simple import Dumped, SimpleRegressor, learned_class
from relrl.regressors.svrrl.learned import Tables
from relrl.regressors.trees.tg import TgTree
from relrl.regressors.trees.tilde import TildeTree
from relrl.regressors.trees.trendi import TrendiTree

FILES_VARIABLE = "RELRL_REGRESSORS"

BUILT_IN: dict[str, type[Learned[Any]]] = {
    "kbr": KbrExamples,
    "rib": Prototypes,
    "rules": Rules,
    "sampled": SampledFeatures,
    "tables": Tables,
    "tg": TgTree,
    "tilde": TildeTree,
    "trendi": TrendiTree,
}
"""Calling one without arguments gives the regressor before any learning."""

_registered: dict[str, type[Learned[Any]]] = {}
_files_run: dict[str, bytes] = {}
"""With the content that was run."""
_from_files: set[type[Learned[Any]]] = set()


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


def regressor_files() -> list[str]:
    return list(filter(None, os.environ.get(FILES_VARIABLE, "").split(os.pathsep)))


def known_regressors() -> Mapping[str, type[Learned[Any]]]:
    """The user names files in the environment, where commands and their workers find them. A model has no say."""
    for file in regressor_files():
        content = Path(file).read_bytes() if Path(file).is_file() else _files_run.get(file, b"")
        if _files_run.get(file) != content:
            _files_run[file] = content  # First, because the file may itself ask for a regressor.
            before = set(_registered.values())
            try:
                run_script(Path(file), "regressor", f" It is named in {FILES_VARIABLE}.")
            except Exception:
                del _files_run[file]
                raise
            _from_files.update(set(_registered.values()) - before)
    return BUILT_IN | _registered


def registered_here(name: str) -> type[SimpleRegressor] | None:
    """The user's class of that name, unless other processes find it by themselves."""
    learned = regressor_named(name)
    return None if name in BUILT_IN or learned in _from_files else cast(type[Dumped], learned).kind


def regressor_named(name: str) -> type[Learned[Any]]:
    if name not in (known := known_regressors()):
        raise OptionError(
            f"unknown regressor {quote(name)}.{suggest(name, known, listed=20)} "
            f"One of your own must be named in {FILES_VARIABLE}, on a cluster's workers too."
        )
    return known[name]
