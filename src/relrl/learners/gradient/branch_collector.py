"""Collecting in a world of rewards whose episodes can be forked: an example is what one other choice would gain.

This is the vine estimator (Schulman et al., ICML 2015). The run that a branch leaves is its baseline, and a far closer
one than a learned value, as it has the same luck. The pool is worked out only where the two part.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from random import Random
from statistics import fmean
from threading import get_ident
from typing import cast

import numpy as np

from relrl.base.arrays import Ints, Singles
from relrl.base.bits import draw
from relrl.base.cores import cores
from relrl.base.kernels import routine
from relrl.features.expressions.feature import Feature
from relrl.features.expressions.state import FeatureState
from relrl.learners.gradient.collectors import MOST_THREADS, Batch, Case, Pace, Score
from relrl.learners.gradient.columns import Columns, add_features
from relrl.learners.gradient.curriculum import MOST_STRETCH
from relrl.learners.gradient.episode_collector import EpisodeCollector
from relrl.learners.gradient.rare_rewards import Step, usual_reward, ways_to_more
from relrl.logic.arithmetic import STORED
from relrl.logic.atoms import Atom
from relrl.planning.factored.mdp import FactoredMdp
from relrl.policies.rules.factored import GREEDY, FactoredTrail, pick
from relrl.policies.rules.scoring import UNKNOWN, Scorer
from relrl.policies.trails import EpisodeTrail, Fork, Trail
from relrl.worlds.protocol import Episode, FactoredEpisode, World
from relrl.worlds.situations import Situation

FORESIGHTS = (0.9, 1.0, 0.97, 0.9)
"""The restarts discount by at most these, in turn. Where luck soon outweighs a choice, a short view learns faster."""
NEGLIGIBLE = 0.05
"""A branch ends where the discount has come to this."""
SCALE = 2.0
"""That of a branch's gradient. The learner's ridge and pull are made for sums over many choices."""
DETOUR_SHARE, AFTER_DETOUR = 0.7, 4
ENDLESS = 2**30
STEPS_PER_EXAMPLE = 30
LEAST_REPEATS = 2
EXPLORED = 5
"""The problems in which rare rewards are looked for."""
NOOP, MOST_BUSY = ("noop",), 0.8
"""A stretched case spends up to that share of its steps on doing nothing, as if other objects took them.

Then jobs wait for each other as in a larger problem, and their order shows in the return.
"""


class BranchCollector(EpisodeCollector):
    """Each run and each branch counts as an episode."""

    pace = Pace(
        16,
        16,
        evidence_memory=0.975,
        decay=0.02,
        rounds_per_validation=8,
        most_tested=40,
        leaps=False,
        price_of_a_rule=0.01,
        pruned_below=1.0,
        patience=24,
        doubt=2.0,
        joins_unused=True,
    )

    _lead_ins: list[Step] | None = None

    def begin(self, restart: int) -> bool:
        self._foresight = min(FORESIGHTS[(restart - 1) % len(FORESIGHTS)], self._discount)
        self._lead_ins = self._explore() if self._lead_ins is None else self._lead_ins
        return True

    def _explore(self) -> list[Step]:
        if (usual := usual_reward(self._random_rewards)) is None:
            return []
        problems, rng = range(0, len(self), len(self) // EXPLORED), Random(0)
        return [each for at in problems for each in ways_to_more(self._problems[at].begin(self._luck), usual, rng)]

    def collect(self, case: Case, scorer: Scorer, columns: Columns, episodes: int) -> Batch:
        """After a detour, only the first choices are looked into: those are in states that the policy keeps out of."""
        rng, depth = Random(case.seed), _depth_at(self._foresight)
        lead_in = rng.choice(self._lead_ins) if self._lead_ins and case.detour and case.seed % 2 else None
        trail, show = self._trail(lead_in.episode if lead_in else self._start(case), scorer, 1.0, case.stretch)
        gradients, gains = np.zeros((episodes, columns.width), np.float32), np.zeros(episodes)
        solved, count, earned, trail.steps, trail.rewards = np.zeros(episodes, np.bool_), 0, list[float](), 0, 0
        while count < episodes and trail.steps < STEPS_PER_EXAMPLE * episodes:
            if case.detour:
                detour = 0 if lead_in else self._detour(rng)
                trail.follow(rng.getrandbits(60), detour + AFTER_DETOUR + depth, 1.0, detour=detour)
            else:
                earned.append(trail.follow(rng.getrandbits(60), self._max_steps or ENDLESS, 1.0))
            forks = [each._replace(rival=lead_in.action) for each in trail.forks()[:1]] if lead_in else []
            forks = [each for each in (*forks, *trail.forks()) if each.rival != each.chosen]
            forks, solved[count] = forks[: AFTER_DETOUR if case.detour else None], trail.solved
            count += 1
            for fork in rng.sample(forks, min(len(forks), episodes - count)):
                sign = 1.0 - count % 2 * 2  # So that the batch's mean takes nothing away.
                gains[count] = sign * trail.branch(fork.decision, fork.rival, depth, self._foresight)
                features, rows = show(fork)
                features.make_slots(columns.program)
                _add_difference(features, columns, rows, sign * SCALE, gradients[count])
                count += 1
        gains /= self._largest_reward
        rewards = trail.rewards or int(np.count_nonzero(gains))
        return Batch(gradients[:count], gains[:count], solved[:count], trail.steps, rewards, earned)

    def test(self, case: Case, scorer: Scorer | None) -> Score:
        trail, rng = self._trail(self._start(case), scorer or self._no_rules, GREEDY)[0], Random(case.seed)
        depth = self._max_steps or ENDLESS
        detours = [case.detour and self._detour(rng) for _ in range(self._repeats)]
        reward = fmean(trail.follow(rng.getrandbits(60), depth, self._discount, detour=each) for each in detours)
        return Score(False, reward, reward=reward)

    def merit(self, scores: Sequence[Score]) -> float:
        return math.asinh(fmean(score.value for score in scores) / self._largest_reward)

    def _start(self, case: Case) -> Episode:
        return self._problems[case.problem].begin(self._luck)

    def _detour(self, rng: Random) -> int:
        return rng.randint(1, math.ceil(DETOUR_SHARE * min(self._length, self._max_steps or ENDLESS)))

    def _trail(
        self, episode: Episode, scorer: Scorer, noise: float, stretch: float = 0.0
    ) -> tuple[Trail, Callable[[Fork], tuple[FeatureState, Ints]]]:
        """Also a function that brings some features to a fork, and gives them with the rows of its two choices."""
        listed = self._listed
        before: Situation | None = None
        busy = MOST_BUSY * (stretch / MOST_STRETCH) ** 0.25

        def choose(situation: Situation, seed: int) -> tuple[Atom, Atom]:
            nonlocal before
            if noise != GREEDY:
                self._see(situation, before)
            before, actions = situation, situation.actions
            is_busy = busy and NOOP in actions and draw(seed, 0, 1000) < 1000 * busy
            if is_busy or len(actions) == 1:
                return (action := NOOP if is_busy else actions[0]), action
            scores = listed.scores(scorer, listed.show(situation))
            chosen, rival = pick(scores, np.arange(len(scores), dtype=np.int32), seed, noise)
            return situation.actions[chosen], situation.actions[rival]

        def show(fork: Fork) -> tuple[FeatureState, Ints]:
            rows = listed.show(replace(trail.situation_at(fork.decision), actions=[fork.chosen, fork.rival]))
            return listed.features, rows

        trail = EpisodeTrail(self._world, episode, self._luck, self._max_steps or episode.max_steps, choose)
        return trail, show


class FactoredCollector(BranchCollector):
    """The same in compiled code."""

    runs_python = False
    pace = BranchCollector.pace._replace(
        cases_per_round=32, most_per_case=48, evidence_memory=0.9, most_tested=100, patience=8, doubt=0.0
    )

    def __init__(
        self, world: World, known: Iterable[Feature], max_steps: int, discount: float, names: bool, seed: int
    ) -> None:
        super().__init__(world, known, max_steps, discount, names, seed)
        self.threads, self._repeats = min(cores(), MOST_THREADS), max(self._repeats, LEAST_REPEATS)
        self._starts = [cast(FactoredEpisode, self._problems[each].begin(self._luck)) for each in range(len(self))]
        signature, self._length = self._signature, max(start.mdp.horizon for start in self._starts)
        for mdp in dict.fromkeys(start.mdp for start in self._starts):
            variables = mdp.in_states
            atoms = frozenset(filter(None, chain(mdp.forecasts, *(each.atoms for each in variables))))
            self._see(Situation(atoms, mdp.choices), None)
            signature.fluents |= {atom[0] for atom in atoms} | {
                STORED + each.term[0] for each in variables if each.term
            }
        signature.hidden |= {each for each in signature.relations if "=" in each.name}  # Numbers, as facts.
        for function, values in list(signature.numbers.items()):
            if function.name not in signature.fluents and not (function.arity and len(set(values)) > 1):
                signature.hidden.add(function)  # It could only tell the instances apart.
                del signature.numbers[function]

    def _start(self, case: Case) -> Episode:
        return cast(Episode, self._starts[case.problem])

    def _use_pool(self) -> None:
        super()._use_pool()
        self._trails = dict[tuple[FactoredMdp, int], FactoredTrail]()

    def _trail(
        self, episode: Episode, scorer: Scorer, noise: float, stretch: float = 0.0
    ) -> tuple[Trail, Callable[[Fork], tuple[FeatureState, Ints]]]:
        start = cast(FactoredEpisode, episode)
        if (key := (start.mdp, get_ident())) not in self._trails:
            self._trails[key] = FactoredTrail(start.mdp, self.pool().index, self.pool().actions)
        (trail := self._trails[key]).use(start.values, scorer, noise)
        return trail, lambda fork: (trail.features, trail.rows_at(fork))


def _depth_at(discount: float) -> int:
    return ENDLESS if discount == 1 else math.ceil(math.log(NEGLIGIBLE) / math.log(max(discount, NEGLIGIBLE)))


@routine
def _add_difference(features: FeatureState, columns: Columns, rows: Ints, share: float, gradient: Singles) -> None:
    """A share of the second action's features, less the first's."""
    for index in range(2):
        if rows[index, 0] != UNKNOWN:
            for variable in range(rows.shape[1] - 1):
                features.candidate.binding[variable] = rows[index, 1 + variable]
            add_features(features, columns, rows[index, 0], share if index else -share, gradient)
