"""RIB, relational instance-based regression. `docs/rib.md` gives our reading of it."""

from relrl.regressors.rib.prototypes import Prototypes
from relrl.regressors.rib.regressor import Rib
from relrl.regressors.rib.settings import RibSettings

__all__ = ["Prototypes", "Rib", "RibSettings"]
