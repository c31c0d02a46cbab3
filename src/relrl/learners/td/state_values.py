"""TD learning of state values, with one step of look-ahead in place of action values."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from relrl.base.arrays import Floats
from relrl.base.clock import checkpoint
from relrl.base.errors import OptionError
from relrl.base.seeds import stream
from relrl.learners.td.learner import TdLearner, TdSettings
from relrl.learners.td.rules import Play, discounted
from relrl.logic.atoms import Atom, State
from relrl.regressors.protocol import Regressor
from relrl.worlds.games import Game
from relrl.worlds.look_ahead import WatchedRandom, sample_sequels
from relrl.worlds.protocol import World, name_of
from relrl.worlds.situations import Sequel, Situation

BE_HERE: Atom = ("be-here",)
"""A regressor values pairs, so a state is shown to it with this as its one action."""
MOST_SAMPLES, MOST_ALIKE, MOST_RECENT = 1024, 256, 300
DOUBT = 3.0
"""In standard errors."""

Look: TypeAlias = Callable[[Situation, Atom, WatchedRandom], Counter[Sequel]]
"""The one sequel of an action, or a sample of them."""


def _look(situation: Situation, action: Atom, rng: WatchedRandom, world: str = "this one") -> Counter[Sequel]:
    checkpoint()
    sequels = sample_sequels(situation, action, rng) if situation.look_ahead else None
    if sequels is None or any(sequel.reward is None for sequel in sequels):
        raise OptionError(
            "state-td needs a world that can look ahead to an action's state and reward, as a SimpleWorld and "
            f"PDDL can, and {world} cannot. The learners q, sarsa, backward and td-lambda do without."
        )
    return sequels


class _Estimate(NamedTuple):
    mean: float
    error: float


class LookAheadValues:
    """An action is worth its reward and the discounted value of the state that it leads to, on average.

    If `careful`, it samples further while chance could be what puts the best action first.
    """

    def __init__(self, states: Regressor, discount: float, careful: bool = False, look: Look = _look) -> None:
        self._states, self._discount, self._careful, self._look = states, discount, careful, look
        self.rng = WatchedRandom(0)
        self._sequels: WeakKeyDictionary[Situation, list[Counter[Sequel]]] = WeakKeyDictionary()
        self._recent: dict[tuple[State, Atom], Counter[Sequel]] = {}
        self._shown: WeakKeyDictionary[Situation, dict[State, Situation]] = WeakKeyDictionary()

    def predict(self, situation: Situation) -> Floats:
        if situation not in self._sequels:
            self._sequels[situation] = [self._sample(situation, action) for action in situation.actions]
        samples, worths = self._sequels[situation], dict[Sequel, float]()
        estimates = [self._estimate(situation, some, worths) for some in samples]
        while self._careful and (doubtful := _in_doubt(samples, estimates)):
            for action in doubtful:
                samples[action] += self._look(situation, situation.actions[action], self.rng)
                estimates[action] = self._estimate(situation, samples[action], worths)
        return np.array([each.mean for each in estimates])

    def best_value(self, situation: Situation) -> float:
        """The sample that made an action look best was likely a lucky one, so its value comes from another."""
        values = self.predict(situation)
        if self._sequels[situation][best := int(values.argmax())].total() == 1:
            return float(values[best])
        return self._estimate(situation, self._look(situation, situation.actions[best], self.rng), {}).mean

    def learn(self, situation: Situation, action: int, target: float) -> None:
        """The target is the state's, whichever action was taken."""
        self._states.learn(_alone(situation.state, situation), 0, target)

    def end_episode(self) -> None:
        self._recent.clear()
        self._states.end_episode()

    def _sample(self, situation: Situation, action: Atom) -> Counter[Sequel]:
        """In training, the world's samples serve again if the episode comes back. A learned model's would be stale."""
        if self._careful or self._look is not _look:
            return self._look(situation, action, self.rng)
        if (key := (situation.state, action)) not in self._recent:
            if len(self._recent) > MOST_RECENT:
                self._recent.clear()
            self._recent[key] = self._look(situation, action, self.rng)
        return self._recent[key]

    def _estimate(self, situation: Situation, sequels: Counter[Sequel], worths: dict[Sequel, float]) -> _Estimate:
        for sequel in sequels:
            if sequel not in worths:
                worths[sequel] = self._worth(situation, sequel)
        size = sequels.total()
        mean = sum(count * worths[sequel] for sequel, count in sequels.items()) / size
        squares = sum(count * (worths[sequel] - mean) ** 2 for sequel, count in sequels.items())
        return _Estimate(mean, squares**0.5 / size)

    def _worth(self, situation: Situation, sequel: Sequel) -> float:
        reward, discount = discounted(sequel.reward or 0.0, sequel.duration, self._discount)
        if sequel.ending is not None:
            return reward
        # Regressors remember their work on a situation for as long as it lives.
        after = self._shown.setdefault(situation, {}).setdefault(sequel.state, _alone(sequel.state, situation))
        return reward + discount * float(self._states.predict(after)[0])


def _in_doubt(samples: list[Counter[Sequel]], estimates: list[_Estimate]) -> list[int]:
    """The random actions that are close to the best, or that have shown one outcome and may hide a rare one."""
    best = max(estimates)
    close = [
        each is best or best.mean - each.mean < DOUBT * (best.error**2 + each.error**2) ** 0.5 for each in estimates
    ]
    return [
        action
        for action, some in enumerate(samples)
        if len(samples) > 1
        and 1 < some.total() < (MOST_SAMPLES if close[action] and sum(close) > 1 else MOST_ALIKE * (len(some) == 1))
    ]


def require_look_ahead(world: World) -> None:
    if isinstance(world, Game):
        raise OptionError(
            f"state-td must look ahead to its own next turn, and in {name_of(world)} an opponent moves first. "
            "svrrl-td values a game's positions, and q, sarsa, backward and td-lambda do without looking ahead."
        )
    situation = world.begin(stream(0, "look ahead")).situation
    for action in situation.actions[:1]:
        _look(situation, action, WatchedRandom(0), name_of(world))


def _alone(state: State, within: Situation) -> Situation:
    return Situation(state, [BE_HERE], within.goal, within.facts)


def state_td(play: Play, values: LookAheadValues) -> None:
    """After each step, the state that was left learns the value of its best action."""
    while play.going:
        step = play.take(play.choose())
        values.learn(step.situation, step.action, values.best_value(step.situation))


class StateLearner(TdLearner):
    def __init__(self, states: Regressor, settings: TdSettings, seed: int, episodes: int, look: Look = _look) -> None:
        self._values = LookAheadValues(states, settings.discount, look=look)
        super().__init__(lambda play, _: state_td(play, self._values), self._values, settings, seed, episodes)

    def run_episode(self, world: World) -> None:
        self._values.rng.seed(stream(self.seed, "look ahead", self.episodes).getrandbits(63))
        super().run_episode(world)
