"""A policy's run from some state, and branches off it that differ in one choice.

A branch has the luck of the run at each step, and its policy draws alike. So what it earns more is mostly due to that
choice, and once it is back in the run's state, the rest can be left out.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple, TypeAlias, cast

from relrl.logic.atoms import Atom
from relrl.worlds.protocol import Episode, LookAhead, World, may_hide_state
from relrl.worlds.rollouts import Rollout
from relrl.worlds.situations import Situation

Pick: TypeAlias = Callable[[Situation, int], tuple[Atom, Atom]]
"""For a seed: the policy's choice, and a rival to it or the same."""


class Fork(NamedTuple):
    decision: int
    chosen: Atom
    rival: Atom


class Trail(ABC):
    steps = rewards = 0
    """Of all its runs and branches: the steps, and those of runs whose reward was not 0."""
    solved = False
    """Whether the last run ended in success."""

    @abstractmethod
    def follow(self, seed: int, depth: int, discount: float, first: Atom | None = None, detour: int = 0) -> float:
        """A new run of at most `depth` steps, and what it earns.

        The steps of a `detour` are random. With an odd seed each is repeated while it can be, so work piles up.
        """

    @abstractmethod
    def forks(self) -> Sequence[Fork]:
        """The decisions of the last run. One that had no rival has its choice for that."""

    @abstractmethod
    def branch(self, decision: int, action: Atom, depth: int, discount: float) -> float:
        """What it earns more than the last run, within `depth` steps, to make this choice there."""


class _Step(NamedTuple):
    chosen: Atom
    rival: Atom
    reward: float
    duration: float


class EpisodeTrail(Trail):
    """In any world whose episodes can be forked. `luck` is the generator that `start` draws from."""

    def __init__(self, world: World, start: Episode, luck: Random, max_steps: int, pick: Pick) -> None:
        self._world, self._start, self._luck, self._max_steps, self._pick = world, start, luck, max_steps, pick
        self._starts, self._run, self._seed, self._depth = list[Episode](), list[_Step](), 0, 0

    def follow(self, seed: int, depth: int, discount: float, first: Atom | None = None, detour: int = 0) -> float:
        self._starts, self._run, self._seed, self._depth = [], [], seed, min(depth, self._max_steps)
        total, weight = 0.0, 1.0
        rollout, detours = Rollout(self._world, _fork(self._start), self._max_steps), Random(f"detour {seed}")
        while rollout.going and len(self._run) < self._depth:
            action = None if self._run else first
            if len(self._run) < detour:
                actions = rollout.episode.situation.narrowed().actions
                repeats = seed % 2 and self._run and self._run[-1].chosen in actions
                action = self._run[-1].chosen if repeats else detours.choice(actions)
            self._starts.append(_fork(rollout.episode))
            self._run.append(step := self._take(rollout, len(self._run), action))
            total, weight = total + weight * step.reward, weight * discount**step.duration
            self.rewards += step.reward != 0
        self.solved = rollout.solved
        return total

    def forks(self) -> Sequence[Fork]:
        return [Fork(at, step.chosen, step.rival) for at, step in enumerate(self._run)]

    def situation_at(self, decision: int) -> Situation:
        return self._starts[decision].situation

    def branch(self, decision: int, action: Atom, depth: int, discount: float) -> float:
        run, gain, own, theirs = self._run, 0.0, 1.0, 1.0
        rollout = Rollout(self._world, _fork(self._starts[decision]), self._max_steps)
        shows_all = not may_hide_state(self._start)
        for at in range(decision, min(decision + depth, self._depth)):
            if decision < at < len(run) and rollout.going and own == theirs:
                if shows_all and rollout.episode.situation.state == self.situation_at(at).state:
                    break
            elif at >= len(run) and not rollout.going:
                break
            if rollout.going:
                step = self._take(rollout, at, action if at == decision else None)
                gain, own = gain + own * step.reward, own * discount**step.duration
            if at < len(run):
                gain, theirs = gain - theirs * run[at].reward, theirs * discount ** run[at].duration
        return gain

    def _take(self, rollout: Rollout, at: int, action: Atom | None) -> _Step:
        situation, seed = rollout.episode.situation, self._seed + at
        chosen, rival = (action, action) if action else self._pick(situation, seed)
        self._luck.seed(seed)
        reward, _, duration = rollout.take(chosen)
        while not duration and rollout.going:  # The rest of a step's concurrent actions.
            more, _, duration = rollout.take(self._pick(rollout.episode.situation, seed)[0])
            reward += more
        self.steps += 1
        return _Step(chosen, rival, reward, duration)


def _fork(episode: Episode) -> Episode:
    return cast(LookAhead, episode).fork()
