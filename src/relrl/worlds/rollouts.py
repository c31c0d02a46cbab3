"""Playing an episode up to its step limit: the one loop under training, validation and evaluation."""

import math
from collections.abc import Callable, Iterator

from relrl.base.clock import checkpoint
from relrl.logic.atoms import Atom
from relrl.worlds.protocol import Episode, Outcome, Status, World, goes_on, require_reward
from relrl.worlds.situations import Situation


class Rollout:
    """An episode of `world`, given up after `max_steps`, or else at its own limit."""

    def __init__(self, world: World, episode: Episode, max_steps: int | None = None) -> None:
        self._world, self.episode = world, episode
        self.steps, self.max_steps = 0, max_steps or episode.max_steps

    @property
    def going(self) -> bool:
        return self.steps < self.max_steps and goes_on(self.episode)

    @property
    def solved(self) -> bool:
        return self.episode.status is Status.SUCCESS

    def take(self, action: Atom) -> Outcome:
        checkpoint()
        reward, status, duration = outcome = self.episode.step(action)
        self.steps += 1
        if type(outcome) is Outcome and type(reward) is float and math.isfinite(reward):
            return outcome
        return Outcome(require_reward(self._world, reward), status, duration)

    def follow(self, choose: Callable[[Situation], Atom]) -> Iterator[Outcome]:
        while self.going:
            yield self.take(choose(self.episode.situation))
