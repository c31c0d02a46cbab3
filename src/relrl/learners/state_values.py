"""TD learning of state values, with one step of look-ahead in place of action values."""

from weakref import WeakKeyDictionary

import numpy as np

from relrl.base.arrays import Floats
from relrl.base.clock import checkpoint
from relrl.base.errors import OptionError
from relrl.base.seeds import stream
from relrl.learners.look_ahead import WatchedRandom, sample_sequels
from relrl.learners.rules import Play, discounted
from relrl.learners.td import TdLearner, TdSettings
from relrl.logic.atoms import Atom, Sequel, Situation, State
from relrl.regressors.protocol import Regressor
from relrl.worlds.protocol import World

BE_HERE: Atom = ("be-here",)
"""A regressor values pairs, so a state is shown to it with this as its one action."""


class LookAheadValues:
    """An action is worth its reward and the discounted value of the state that it leads to, on average."""

    def __init__(self, states: Regressor, discount: float) -> None:
        self._states, self._discount = states, discount
        self.rng = WatchedRandom(0)
        self._sequels: WeakKeyDictionary[Situation, list[list[tuple[Sequel, int, Situation]]]] = WeakKeyDictionary()

    def predict(self, situation: Situation) -> Floats:
        if situation not in self._sequels:
            self._sequels[situation] = [self._look(situation, action) for action in situation.actions]
        return np.array([
            sum(count * self._worth(sequel, after) for sequel, count, after in some) / sum(each[1] for each in some)
            for some in self._sequels[situation]
        ])  # fmt: skip

    def learn(self, situation: Situation, action: int, target: float) -> None:
        """The target is the state's, whichever action was taken."""
        self._states.learn(_alone(situation.state, situation), 0, target)

    def end_episode(self) -> None:
        self._states.end_episode()

    def _look(self, situation: Situation, action: Atom) -> list[tuple[Sequel, int, Situation]]:
        checkpoint()
        sequels = sample_sequels(situation, action, self.rng) if situation.look_ahead else None
        if sequels is None or any(sequel.reward is None for sequel in sequels):
            raise OptionError(
                "state-td needs a world that can look ahead to an action's state and reward, as a SimpleWorld and "
                "PDDL can, and this one cannot. The learners q, sarsa, backward and td-lambda do without."
            )
        return [(sequel, count, _alone(sequel.state, situation)) for sequel, count in sequels.items()]

    def _worth(self, sequel: Sequel, after: Situation) -> float:
        reward, discount = discounted(sequel.reward or 0.0, sequel.duration, self._discount)
        return reward if sequel.ending is not None else reward + discount * float(self._states.predict(after)[0])


def _alone(state: State, within: Situation) -> Situation:
    return Situation(state, [BE_HERE], within.goal, within.facts)


def state_td(play: Play, values: Regressor) -> None:
    """After each step, the state that was left learns the value of its best action."""
    while play.going:
        step = play.take(play.choose())
        values.learn(step.situation, step.action, float(values.predict(step.situation).max()))


class StateLearner(TdLearner):
    def __init__(self, states: Regressor, settings: TdSettings, seed: int, episodes: int) -> None:
        self._values = LookAheadValues(states, settings.discount)
        super().__init__(state_td, self._values, settings, seed, episodes)

    def run_episode(self, world: World) -> None:
        self._values.rng.seed(stream(self.seed, "look ahead", self.episodes).getrandbits(63))
        super().run_episode(world)
