"""Policies: all that running a model needs."""

from random import Random
from typing import Protocol, runtime_checkable

from relrl.base.arrays import Floats
from relrl.learners.exploration import greedy
from relrl.logic.atoms import Atom, Situation
from relrl.regressors.protocol import Regressor


@runtime_checkable
class Policy(Protocol):
    def choose(self, situation: Situation, rng: Random) -> Atom: ...


class GreedyPolicy:
    """Takes the action with the highest predicted value. Ties are broken at random."""

    def __init__(self, regressor: Regressor) -> None:
        self._regressor = regressor

    def values(self, situation: Situation) -> Floats:
        """A value for each of the situation's actions."""
        return self._regressor.predict(situation)

    def choose(self, situation: Situation, rng: Random) -> Atom:
        return situation.actions[greedy(self.values(situation).tolist(), rng)]
