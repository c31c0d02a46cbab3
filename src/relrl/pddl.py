"""The PDDL reader and simulator under their public name, `relrl.pddl`."""

from relrl.worlds.pddl import *  # noqa: F403
from relrl.worlds.pddl import __all__ as __all__
