"""Gymnasium, both ways: an environment as a world, and a world as an environment."""

from relrl.base.extras import require_extra

require_extra("gymnasium", "gymnasium", "Gymnasium's adapter")

from relrl.worlds.gymnasium.env import WorldEnv  # noqa: E402
from relrl.worlds.gymnasium.world import GymnasiumWorld  # noqa: E402

__all__ = ["GymnasiumWorld", "WorldEnv"]
