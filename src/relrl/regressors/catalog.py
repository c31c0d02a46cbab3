"""The regressors by name."""

from typing import Any

from relrl.regressors.kbr import KbrExamples
from relrl.regressors.protocol import Learned
from relrl.regressors.rib import Prototypes
from relrl.regressors.rules import Rules
from relrl.regressors.tables import Tables
from relrl.regressors.trees import TgTree, TildeTree, TrendiTree

REGRESSORS: dict[str, type[Learned[Any]]] = {
    "kbr": KbrExamples,
    "rib": Prototypes,
    "rules": Rules,
    "tables": Tables,
    "tg": TgTree,
    "tilde": TildeTree,
    "trendi": TrendiTree,
}
"""Calling one without arguments gives the regressor before any learning."""
