"""A TD learner: a rule, a regressor, and a schedule for exploring."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Annotated, Literal

from relrl.base.clock import checkpoint
from relrl.base.errors import OptionError, quote, suggest
from relrl.base.options import Ranged, Within, require_range
from relrl.base.seeds import stream
from relrl.learners.protocol import ByEpisode
from relrl.learners.td.rules import RULES, Rule, Transition, discounted
from relrl.logic.atoms import Atom
from relrl.policies.exploration import boltzmann, epsilon_greedy
from relrl.regressors.protocol import Regressor
from relrl.regressors.simple import Checked, SimpleRegressor
from relrl.worlds.arguments import as_world
from relrl.worlds.protocol import Outcome, Status, World
from relrl.worlds.rollouts import Rollout
from relrl.worlds.situations import Situation


@dataclass(frozen=True)
class TdSettings(Ranged):
    discount: Annotated[float, Within(0, 1)] = 0.95
    exploration: Literal["epsilon", "boltzmann"] = "epsilon"
    epsilon: Annotated[float, Within(0, 1)] = 1.0
    min_epsilon: Annotated[float, Within(0, 1)] = 0.3
    temperature: Annotated[float, Within(1e-12)] = 1.0
    min_temperature: Annotated[float, Within(1e-12)] = 0.05
    decay: Annotated[float, Within(0, 1)] = 0.99
    """Epsilon or the temperature is multiplied by this after each episode, down to its minimum."""
    max_steps: Annotated[int, Within(0)] = 0
    """A training episode's step limit, or 0 for the world's own."""

    def explorer(self, episode: int) -> Callable[[Sequence[float], Random], int]:
        if self.exploration == "boltzmann":
            return partial(boltzmann, temperature=self._decayed(self.temperature, self.min_temperature, episode))
        return partial(epsilon_greedy, epsilon=self.epsilon_in(episode))

    def epsilon_in(self, episode: int) -> float:
        return self._decayed(self.epsilon, self.min_epsilon, episode)

    def _decayed(self, start: float, least: float, episode: int) -> float:
        return max(start * self.decay**episode, min(start, least))


@dataclass(frozen=True)
class LambdaSettings(TdSettings):
    lam: float = 0.8
    """λ: 0 is one-step TD, and 1 with Sarsa's target is Monte Carlo."""
    target: Literal["q", "sarsa"] = "q"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("lambda", self.lam, 0, 1)


class TdLearner(ByEpisode):
    """Teaches `regressor` by the rule `sarsa`, `q` or `backward`. `episodes` says where the schedule stands."""

    def __init__(
        self,
        rule: str | Rule,
        regressor: Regressor | SimpleRegressor,
        settings: TdSettings | None = None,
        seed: int = 0,
        episodes: int = 0,
    ) -> None:
        if isinstance(rule, str) and rule not in RULES:
            raise OptionError(f"unknown rule {quote(rule)}.{suggest(rule, RULES)}")
        if not hasattr(regressor, "predict"):
            raise OptionError("TdLearner takes a regressor object. For a name or a model, use relrl.train.")
        self._rule = RULES[rule] if isinstance(rule, str) else rule
        self.regressor = Checked(regressor) if isinstance(regressor, SimpleRegressor) else regressor
        self.settings = settings or TdSettings()
        self.seed = seed
        super().__init__(episodes)

    def run_episode(self, world: World) -> None:
        """Each episode has its own random streams, so training in parts gives the same as training at once."""
        checkpoint()
        world = as_world(world)
        rollout = Rollout(world, world.begin(stream(self.seed, "train", self.episodes)), self.settings.max_steps)
        play = _Play(self, rollout)
        if play.going:
            self._rule(play, self.regressor)
        self.regressor.end_episode()
        self.record_returns([play.earned])
        self.successes += rollout.solved
        self.episodes += 1

    def observe(self, situation: Situation, action: Atom, outcome: Outcome, following: Situation) -> None:
        """Each step, as the world gave it."""


class _Play:
    def __init__(self, learner: TdLearner, rollout: Rollout) -> None:
        self._learner, self._rollout = learner, rollout
        self._rng = stream(learner.seed, "explore", learner.episodes)
        self._explore = learner.settings.explorer(learner.episodes)
        self.earned = 0.0

    @property
    def going(self) -> bool:
        return self._rollout.going

    def choose(self) -> int:
        return self._explore(self._learner.regressor.predict(self._rollout.episode.situation).tolist(), self._rng)

    def take(self, action: int) -> Transition:
        learner, episode = self._learner, self._rollout.episode
        situation = episode.situation
        reward, status, duration = outcome = self._rollout.take(situation.actions[action])
        learner.observe(situation, situation.actions[action], outcome, episode.situation)
        learner.steps += 1
        learner.rewards += bool(reward)
        self.earned += reward
        reward, discount = discounted(reward, duration, learner.settings.discount)
        return Transition(situation, action, reward, discount, status is not Status.RUNNING, episode.situation)
