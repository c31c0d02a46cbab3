"""Collecting rollouts in any world, through its episodes. Its problems are a sample of its first states."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, filterfalse
from random import Random
from statistics import fmean
from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Floats, Ints, Singles
from relrl.base.cores import cores
from relrl.base.kernels import routine
from relrl.base.seeds import stream
from relrl.features.expressions.feature import Feature
from relrl.features.expressions.index import FeatureIndex
from relrl.features.expressions.naming import variable_names
from relrl.features.expressions.pool import pool_for
from relrl.features.expressions.signature import Signature
from relrl.features.expressions.state import FeatureState
from relrl.features.expressions.tree import name_relation
from relrl.learners.gradient.collectors import MOST_THREADS, Batch, Case, Pace, Score
from relrl.learners.gradient.columns import Columns, Pool, add_features
from relrl.logic.arithmetic import STORED, stored
from relrl.logic.atoms import Atom, has_value
from relrl.policies.exploration import greedy
from relrl.policies.rules.listed import ListedActions
from relrl.policies.rules.scoring import UNKNOWN, Scorer
from relrl.worlds.numbers import goal_values
from relrl.worlds.problem_sources import drawn_problems
from relrl.worlds.protocol import Episode, Outcome, Status, World, constants_of, goes_on
from relrl.worlds.rollouts import Rollout
from relrl.worlds.situations import Situation
from relrl.worlds.walks import random_walks

STEPS_PER_TEST = 10
"""Short episodes are repeated for a score, or luck would choose the policy."""
PROGRESS = 0.01
"""What the whole goal is worth beside the largest return seen. It leads the way until rewards differ."""
NEGLIGIBLE = 1e-4


class _Result(NamedTuple):
    reward: float
    goal_share: float
    solved: bool
    steps: int
    rewards: int
    earned: float


class News(NamedTuple):
    """What episodes have shown a collector. It counts from the next round on."""

    sights: list[tuple[Situation, Situation | None]]
    largest_return: float


class EpisodeCollector:
    runs_python = True
    pace = Pace(12)

    def __init__(
        self, world: World, known: Iterable[Feature], max_steps: int, discount: float, names: bool, seed: int
    ) -> None:
        self._world, self._known, self._max_steps, self._discount = world, list(known), max_steps, discount
        self._names, self._constants = names, constants_of(world)
        self._signature, self._signature_size = Signature(), -1
        self._atoms: set[Atom] = set()
        self._actions: set[Atom] = set()
        self._pool: Pool | None = None
        self._refined: list[Feature] = []
        self._largest, self._news = 0.0, News([], 0.0)
        self.threads = min(cores(), MOST_THREADS) if getattr(world, "is_self_contained", False) else 1
        self._problems, self._luck = drawn_problems(world, seed), Random(0)
        self._survey(random_walks(world, stream(seed, "walks")))

    def _survey(self, walks: Iterable[tuple[Episode, Outcome | None]]) -> None:
        before, episodes, steps, several = None, 0, 1, set[str]()
        self._random_rewards: list[float] = []
        for episode, outcome in walks:
            self._see(situation := episode.situation, before if outcome else None)
            counts = Counter(
                atom[0] for atom in chain(situation.state, situation.extras, () if outcome else situation.facts)
            )
            several.update(name for name, count in counts.items() if count > 1)
            before, episodes, steps = situation, episodes + (not outcome), steps + bool(outcome)
            self._random_rewards += [outcome.reward] if outcome and outcome.duration else []
        self._signature.single = {each for each in self._signature.relations if each.name not in several}
        self._largest_reward, self._length = max(map(abs, self._random_rewards), default=0) or 1.0, steps / episodes
        self._repeats = min(math.ceil(STEPS_PER_TEST * episodes / steps), STEPS_PER_TEST)

    def __len__(self) -> int:
        return len(self._problems)

    def begin(self, restart: int) -> bool:
        return False

    def take_news(self) -> News:
        news, self._news = self._news, News([], 0.0)
        return news

    def hear(self, news: News) -> None:
        """That of a copy of this collector."""
        for sight in news.sights:
            self._see(*sight)
        self._note_return(news.largest_return)

    def _note_return(self, size: float) -> None:
        self._news = News(self._news.sights, max(self._news.largest_return, size))

    def pool(self) -> Pool:
        self._largest = max(self._largest, self.take_news().largest_return)
        if self._pool is None or len(self._signature) != self._signature_size:
            self._signature_size = len(self._signature)
            expressions = pool_for(self._signature, self._known, refined=self._refined)
            proposed = (Feature(action, tuple(some)) for action, some in expressions.items())
            if self._pool is None or not self._pool.has(proposed):
                if self._pool:  # What is in use must stay.
                    expressions = pool_for(self._signature, [*self._known, *self._pool.singles], refined=self._refined)
                self._pool = Pool(expressions, FeatureIndex([], chain(*expressions.values())))
                self._use_pool()
        return self._pool

    def _use_pool(self) -> None:
        pool = self.pool()
        self._listed, self._no_rules = ListedActions(pool.index, pool.actions), pool.scorer({})

    def collect(self, case: Case, scorer: Scorer, columns: Columns, episodes: int) -> Batch:
        gradients, rng = np.zeros((episodes, columns.width), np.float32), Random(case.seed)
        results = [self._play(case, scorer, rng, columns, gradient) for gradient in gradients]
        rewards, shares, solved, steps, rewarded, earned = map(np.array, zip(*results, strict=True))
        self._note_return(largest := max(self._largest, np.abs(rewards).max()))
        returns = rewards / (largest or 1) + PROGRESS * shares
        from_start = [] if case.detour else earned.tolist()
        return Batch(gradients, returns, solved, int(steps.sum()), int(rewarded.sum()), from_start)

    def with_plans(self) -> list[int]:
        return []

    def teach(self, case: Case, scorer: Scorer, columns: Columns) -> Singles:
        return np.zeros((0, columns.width), np.float32)

    def test(self, case: Case, scorer: Scorer | None) -> Score:
        rng, scorer = Random(case.seed), scorer or self._no_rules
        results = [self._play(case, scorer, rng) for _ in range(self._repeats)]
        solved, reward = all(result.solved for result in results), fmean(result.reward for result in results)
        return Score(solved, reward, reward=reward)

    def choices(self, case: Case, scorer: Scorer) -> Iterator[tuple[Floats, int]]:
        rollout = Rollout(self._world, self._begin(case, rng := Random(case.seed)), self._max_steps)
        while rollout.going:
            situation = rollout.episode.situation.narrowed()
            parts = self._listed.contributions(scorer, self._listed.show(situation))
            yield parts, (chosen := greedy(parts.sum(axis=1).tolist(), rng))
            rollout.take(situation.actions[chosen])

    def parameters(self) -> Mapping[str, Sequence[str]]:
        return {
            action.name: tuple(variable_names(self._signature, action)) for action in sorted(self._signature.actions)
        }

    def refine(self, known: Iterable[Feature], refined: Iterable[Feature]) -> None:
        """Begin a new pool."""
        self._known, self._refined, self._pool = list(known), list(refined), None

    def merit(self, scores: Sequence[Score]) -> float:
        return math.asinh(fmean(score.value for score in scores) / (0.01 * self._largest or 1))

    def _begin(self, case: Case, rng: Random) -> Episode:
        """The episodes of a case share their detour, and then each has its own luck."""
        episode = self._problems[case.problem].begin(luck := self._luck)
        if case.detour:
            luck.seed(case.seed + 1)
        for step in range(case.detour if episode.status is Status.RUNNING else 0):
            episode.step(luck.choice(episode.situation.actions))
            if not goes_on(episode):
                return self._begin(case._replace(detour=step), rng)
        luck.seed(rng.getrandbits(63))
        return episode

    def _play(
        self, case: Case, scorer: Scorer, rng: Random, columns: Columns | None = None, gradient: Singles | None = None
    ) -> _Result:
        """A greedy episode, or one under the softmax policy if there is a gradient to add to."""
        listed, before = self._listed, None

        def choose(situation: Situation) -> Atom:
            nonlocal before
            self._see(situation, before)
            before = situation = situation.narrowed()
            if len(situation.actions) == 1:
                return situation.actions[0]
            rows = listed.show(situation)
            scores = listed.scores(scorer, rows)
            if columns is None or gradient is None:
                return situation.actions[greedy(scores.tolist(), rng)]
            listed.features.make_slots(columns.program)
            return situation.actions[_sample(listed.features, columns, rows, scores, rng.random(), gradient)]

        episode, total, weight, rewards = self._begin(case, rng), 0.0, 1.0, list[float]()
        for reward, _, duration in Rollout(self._world, episode, self._max_steps).follow(choose):
            weight *= self._discount**duration
            total += weight * reward
            rewards.append(reward)
        if episode.status is Status.RUNNING and rewards and self._discount < 1:  # Or never finishing could look cheap.
            total += weight * min(fmean(rewards[len(rewards) // 2 :]), 0) * self._discount / (1 - self._discount)
        goal, solved = episode.situation.goal, episode.status is Status.SUCCESS
        share = 1.0 if solved else len(goal & episode.situation.state) / max(len(goal), 1)
        return _Result(total, share, solved, len(rewards), sum(map(bool, rewards)), sum(rewards))

    def _see(self, situation: Situation, before: Situation | None) -> None:
        signature, size = self._signature, len(self._signature.fluents) + len(self._signature.relations)
        if before is None:
            signature.see_atoms(filterfalse(has_value, situation.goal), "open")
            atoms = situation.state.union(situation.facts, situation.extras, goal_values(situation.goal))
        else:
            atoms = (situation.state ^ before.state) | (situation.extras ^ before.extras)
            signature.fluents.update(STORED + atom[0] if has_value(atom) else atom[0] for atom in atoms)
        if valued := [*filter(has_value, atoms - self._atoms)]:
            atoms, values = atoms.difference(valued), {stored(atom[:-1]): float(atom[-1]) for atom in sorted(valued)}
            if self._pool is None or not values.keys() <= self._atoms:
                signature.see_values(values)
            atoms |= values.keys()
        new_atoms, new_actions = atoms - self._atoms, set(situation.actions) - self._actions
        if new_atoms or new_actions:
            self._atoms |= new_atoms
            self._actions |= new_actions
            objects = {obj for atom in (*new_atoms, *new_actions) for obj in atom[1:]}
            named = objects if self._names else objects & self._constants
            signature.see_atoms([*new_atoms, *((name_relation(obj).name, obj) for obj in named)])
            signature.see_actions(new_actions)
        if new_atoms or new_actions or len(signature.fluents) + len(signature.relations) > size:
            self._news.sights.append((_bare(situation), before and _bare(before)))


def _bare(situation: Situation) -> Situation:
    return Situation(situation.state, list(situation.actions), situation.goal, situation.facts, extras=situation.extras)


@routine
def _sample(
    features: FeatureState, columns: Columns, rows: Ints, scores: Floats, point: float, gradient: Singles
) -> int:
    """Draw an action by `point`, and add its features less the policy's mean. The scores are used up."""
    best, total, choice = -np.inf, 0.0, 0
    for score in scores:
        best = max(best, score)
    for index in range(len(scores)):
        scores[index] = np.exp(scores[index] - best)
        total += scores[index]
    point *= total
    while choice < len(scores) - 1 and point >= scores[choice]:
        point, choice = point - scores[choice], choice + 1
    for index in range(len(scores)):
        share = (index == choice) - scores[index] / total
        if abs(share) > NEGLIGIBLE and rows[index, 0] != UNKNOWN:
            for variable in range(rows.shape[1] - 1):
                features.candidate.binding[variable] = rows[index, 1 + variable]
            add_features(features, columns, rows[index, 0], share, gradient)
    return choice
