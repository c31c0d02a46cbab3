"""Policies: all that running a model needs."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from random import Random
from typing import Protocol, runtime_checkable

from relrl.base.arrays import Floats
from relrl.base.errors import IllegalActionError, OptionError
from relrl.logic.atoms import Atom, format_atom
from relrl.policies.bound import BoundPolicy
from relrl.policies.exploration import greedy
from relrl.policies.trails import Trail
from relrl.regressors.protocol import Predictor
from relrl.regressors.simple import Checked, SimpleRegressor
from relrl.worlds.games import Match, situation_in
from relrl.worlds.protocol import Episode, World
from relrl.worlds.situations import Situation

RIVALS = 2


@runtime_checkable
class Chooser(Protocol):
    """All that a user's own policy needs."""

    def choose(self, situation: Situation, rng: Random) -> Atom: ...


class Policy(ABC):
    @abstractmethod
    def values(self, situation: Situation) -> Floats:
        """A value for each of the situation's actions. Higher is better."""

    def choose(self, situation: Situation, rng: Random) -> Atom:
        """The action of the highest value. Ties are broken at random."""
        if not situation.actions:
            raise IllegalActionError("there is no action to choose: the episode is over, at its goal or in a dead end.")
        return situation.actions[greedy(self.values(situation).tolist(), rng)]

    def bind(self, world: World) -> BoundPolicy:
        """The fastest way to run it there. Use only the one that was bound last."""
        return BoundPolicy(self.choose, self.values, self.account, world)

    def trail(self, episode: Episode) -> Trail | None:
        """Its greedy runs from where the episode stands, if it has a faster way than through the world."""
        return None

    def deliberate(self, situation: Situation, rng: Random, seconds: float, steps_left: int) -> Atom | None:
        """Its choice after thinking for so long, where it can imagine the world by itself."""
        return None

    def account(self, situation: Situation, chosen: Atom) -> Iterator[str]:
        """Lines about the chosen action and its nearest rivals."""
        values = dict(zip(situation.actions, self.values(situation).tolist(), strict=True))
        for action in [chosen, *sorted(values.keys() - {chosen}, key=lambda each: (-values[each], each))[:RIVALS]]:
            title = "Chosen" if action == chosen else "Passed over"
            yield f"{title}: {format_atom(action)}, whose value is {values[action]:.4g}"
            yield from self.reasons(situation, action)

    def reasons(self, situation: Situation, action: Atom) -> Iterator[str]:
        """What the action's value is made of, where that can be told."""
        yield from ()


class GreedyPolicy(Policy):
    """Goes by a regressor's predictions."""

    def __init__(self, regressor: Predictor | SimpleRegressor) -> None:
        if not hasattr(regressor, "predict"):
            raise OptionError("GreedyPolicy takes a regressor. For a model, use model.policy(world).")
        self._regressor = Checked(regressor) if isinstance(regressor, SimpleRegressor) else regressor

    def values(self, situation: Situation) -> Floats:
        return self._regressor.predict(situation)


class PolicyPlayer:
    """A policy that learned a game from one side, as a player."""

    def __init__(self, policy: Chooser) -> None:
        self._policy = policy

    def move(self, match: Match, rng: Random) -> int:
        situation = situation_in(match, match.mover)
        return situation.actions.index(self._policy.choose(situation, rng))


class ModelPlayer(PolicyPlayer):
    _policy: Policy

    def explain(self, match: Match, move: int) -> Iterator[str]:
        situation = situation_in(match, match.mover)
        return self._policy.account(situation, situation.actions[move])
