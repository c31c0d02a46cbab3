"""The regressors by name."""

from relrl.regressors.protocol import Learned
from relrl.regressors.rib import Prototypes

REGRESSORS: dict[str, type[Learned]] = {"rib": Prototypes}
"""Calling one without arguments gives the regressor before any learning."""

DEFAULT_REGRESSOR = "rib"
