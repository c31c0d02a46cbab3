"""The regressors by name."""

from typing import Any

from relrl.regressors.kbr import KbrExamples
from relrl.regressors.protocol import Learned
from relrl.regressors.rib import Prototypes
from relrl.regressors.rules import Rules
from relrl.regressors.tables import Tables

REGRESSORS: dict[str, type[Learned[Any]]] = {"kbr": KbrExamples, "rib": Prototypes, "rules": Rules, "tables": Tables}
"""Calling one without arguments gives the regressor before any learning."""
