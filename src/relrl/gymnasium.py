"""The adapters for Gymnasium under their public name, `relrl.gymnasium`."""

from relrl.worlds.gymnasium import *  # noqa: F403
from relrl.worlds.gymnasium import __all__ as __all__
