"""Showing a model a problem's goal in the forms that it has learned."""

from collections.abc import Mapping
from random import Random

from relrl.base.arrays import Floats
from relrl.logic.atoms import Atom
from relrl.policies.bound import BoundPolicy
from relrl.policies.protocol import Policy
from relrl.worlds.goal_forms import HasGoalForms
from relrl.worlds.protocol import World
from relrl.worlds.situations import Situation


class Rereading(Policy):
    """A policy for problems whose goal its model reads in another way. `readings` has each with that reading."""

    def __init__(self, policy: Policy, readings: Mapping[HasGoalForms, HasGoalForms]) -> None:
        self._policy, self._readings = policy, readings

    def values(self, situation: Situation) -> Floats:
        return self._policy.values(self._reread(situation))

    def choose(self, situation: Situation, rng: Random) -> Atom:
        return self._policy.choose(self._reread(situation), rng)

    def deliberate(self, situation: Situation, rng: Random, seconds: float, steps_left: int) -> Atom | None:
        return self._policy.deliberate(self._reread(situation), rng, seconds, steps_left)

    def bind(self, world: World) -> BoundPolicy:
        readings = (reading for problem, reading in self._readings.items() if problem is world)
        return self._policy.bind(next(readings, world))

    def _reread(self, situation: Situation) -> Situation:
        readings = (reading for problem, reading in self._readings.items() if problem.has_made(situation))
        return reading.situation_like(situation) if (reading := next(readings, None)) else situation
