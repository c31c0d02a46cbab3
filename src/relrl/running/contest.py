"""Choosing a learner by trial: neither rules nor values suit every world, and users should not have to know."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence, Sized
from dataclasses import replace
from statistics import fmean, stdev
from typing import Any, NamedTuple

from relrl.base.clock import TimeLimit, seconds_left
from relrl.base.seeds import stream
from relrl.learners.protocol import Learner
from relrl.models.model import Model
from relrl.policies.bound import BoundChooser
from relrl.policies.protocol import Chooser
from relrl.regressors.protocol import Learned
from relrl.running.baseline import RandomPolicy
from relrl.worlds.protocol import World

TRIAL_SHARE, TEST_SHARE = 0.3, 0.06
"""Of the budget: what each learner gets at first, and what their tests may take."""
FEW_EPISODES, MOST_TESTS = 1000, 3000
"""The first is enough for values to challenge rules that have finished, and too few to share."""
LEAST_LEAD = 0.03
"""Of its gain over random play. Rules are shorter and carry over to other sizes, so they win when it is close."""


class Entrant(NamedTuple):
    start: Model
    agent: Learner
    live: Sized
    """What grows as it learns."""
    knowledge: Callable[[], Learned[Any]]

    @property
    def episodes(self) -> int:
        return self.agent.episodes - self.start.episodes

    def model(self) -> Model:
        steps = self.start.steps + self.agent.steps
        return replace(self.start, learned=self.knowledge(), episodes=self.agent.episodes, steps=steps)


class Contest:
    """One learner; or one of rules and one of values, of which the better gets the rest of the budget."""

    def __init__(self, entrants: Sequence[Entrant]) -> None:
        self.entrants = entrants
        self.leader = self.active = entrants[0]

    @property
    def episodes(self) -> int:
        return sum(each.episodes for each in self.entrants)

    def learn(self, world: World, episodes: float) -> Iterator[None]:
        has_finished = len(self.entrants) > 1 and (yield from self._try_both(world, episodes))
        if not has_finished:
            yield from self.leader.agent.learn(world, episodes - self.episodes)

    def _try_both(self, world: World, episodes: float) -> Generator[None, None, bool]:
        """Whether the rules have won, and have finished too. They do that only when they always succeed."""
        (rules, values), seconds, has_finished = self.entrants, seconds_left(), False
        share = math.floor(TRIAL_SHARE * episodes) if episodes < math.inf else episodes
        with TimeLimit(TRIAL_SHARE * seconds):
            yield from rules.agent.learn(world, share)
            has_finished = rules.episodes < share
        self.active, self.leader = values, rules if len(rules.live) else values
        share = min(share, FEW_EPISODES) if has_finished else share
        with TimeLimit(TRIAL_SHARE * seconds):
            yield from values.agent.learn(world, share)
        if _is_better(values.model(), rules.model(), world, min(share / 4, MOST_TESTS), TEST_SHARE * seconds):
            self.leader = values
        self.active = self.leader
        return has_finished and self.leader is rules


def _is_better(one: Model, other: Model, world: World, tests: float, seconds: float) -> bool:
    """By greedy episodes with the same luck, which do not count as training."""
    policies = one.policy(world), other.policy(world), RandomPolicy()
    leads, gains = list[float](), list[float]()
    with TimeLimit(seconds):
        for number in range(int(tests)):
            own, others, random = (_earned(each, world, one.seed, number) for each in policies)
            leads.append(own - others)
            gains.append(own - random)
    if len(leads) < 2:
        return False
    return fmean(leads) > max(stdev(leads) / math.sqrt(len(leads)), LEAST_LEAD * fmean(gains))


def _earned(policy: Chooser, world: World, seed: int, number: int) -> float:
    bound = BoundChooser(policy.choose, world)
    bound.run(stream(seed, "contest", number), stream(seed, "ties", number), None)
    return bound.reward
