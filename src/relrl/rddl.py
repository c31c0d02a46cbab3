"""RDDL worlds under their public name, `relrl.rddl`."""

from relrl.worlds.rddl import *  # noqa: F403
from relrl.worlds.rddl import __all__ as __all__
