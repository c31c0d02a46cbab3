"""Collecting rollouts on problems whose schemas can be read, with compiled episodes and macro-actions."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, product
from random import Random
from statistics import fmean

import numpy as np

from relrl.base.arrays import Floats, Singles
from relrl.base.clock import checkpoint
from relrl.base.cores import cores
from relrl.features.expressions.feature import Feature, Weights
from relrl.features.expressions.pool import pool_for
from relrl.features.expressions.signature import Signature
from relrl.learners.gradient.collectors import MOST_THREADS, Batch, Case, Pace, Score
from relrl.learners.gradient.columns import Columns, Pool
from relrl.learners.gradient.practice import Practice
from relrl.learners.gradient.rollouts import OPEN_GOALS, REWARD, STEPS, TOTAL_COST, Group
from relrl.learners.gradient.training_problems import TrainingProblem
from relrl.planning.task import Task
from relrl.policies.rules.runner import index_for
from relrl.policies.rules.scoring import Scorer
from relrl.worlds.problem_sources import ProblemSource

CHEAPNESS = 0.1
"""What a plan can gain by being cheap, where success gains at least 0.9: no saving is worth a real risk."""
MOST_WASTE = 9.0
PROGRESS = 0.01
"""Where the reward is the objective: what the whole goal is worth beside the largest return seen, to break ties."""
SHORTEST = 20
"""There, most episodes are cut short near so many steps and taken to go on as it went: long episodes teach little."""
FAILURE = 20.0
LEAST_PROBLEMS = 8
RUNS_WITH_CHANCE = 4
RANDOM_PLAYS = 16
FAILURES_BEFORE_TEACHING = 2
MOST_TAUGHT, MOST_TAUGHT_NUMBERS = 24, 400_000
"""The choices of one plan in a round, and the numbers in their gradients."""


def _running_mean(old: float, new: Floats) -> float:
    return float(new.mean() if old == math.inf else 0.8 * old + 0.2 * new.mean())


def _returns(task: Task, results: Floats) -> Floats:
    returns: Floats = results[:, REWARD] + task.goal_reward * (results[:, OPEN_GOALS] == 0)
    return returns


def _costs(task: Task, results: Floats) -> Floats:
    return task.charge(results[:, TOTAL_COST], results[:, STEPS], results[:, REWARD])


def _has_random_costs(task: Task) -> bool:
    parts = (part for operator in task.operators for part in operator.rest.parts())
    return task.is_random and any(part.costs or part.penalties for part in parts)


def _grain(task: Task) -> float:
    """A reward that is small beside all that the task mentions."""
    parts = [part for operator in task.operators for part in operator.rest.parts()]
    numbers = [each for part in parts for each in part.rewards + part.penalties if isinstance(each, float)]
    return 0.1 * min((abs(each) for each in (*numbers, *task.values.values(), task.goal_reward) if each), default=1)


class CompiledCollector:
    def __init__(
        self,
        given: Sequence[Task],
        known: Iterable[Feature],
        max_steps: int,
        relaxed: bool,
        refined: Iterable[Feature] = (),
    ) -> None:
        """It can `use` the `given` tasks and their subproblems."""
        # One index serves all, though their constants and the forms of their goals may differ.
        self._arities, signature = {name: arity for task in given for name, arity in task.arities.items()}, Signature()
        for task in given:
            checkpoint()
            signature.see_task(task)
        expressions = pool_for(signature, known, relaxed, refined)
        index = index_for(replace(given[0], arities=self._arities), chain(*expressions.values()))
        self._pool, self._step_limit = Pool(expressions, index), max_steps
        self._blank, self._no_columns = self._pool.scorer({}), self._pool.columns([])[0]
        self._by_key: dict[tuple[TrainingProblem, int], Practice] = {}
        self._seeks_reward = False
        self.threads = min(cores(), MOST_THREADS)
        # Without chance, each round without a failure is free to work on the cost. With it, that may have been luck.
        self.pace = Pace(32) if any(task.is_random for task in given) else Pace(32, spread_memory=0.0)

    def use(self, source: ProblemSource[TrainingProblem]) -> None:
        """With few problems, each is listed several times, so that several threads can work on it."""
        copies = range(math.ceil(LEAST_PROBLEMS / len(source)))
        keys = product((source[difficulty] for difficulty in range(len(source))), copies)
        self._by_key = {key: self._by_key.get(key) or self._practice(key[0]) for key in keys}
        self._practices = list(self._by_key.values())

    def solves(self, problem: TrainingProblem, weights: Weights, runs: int, most_steps: float) -> float:
        """The share of greedy runs that solve a problem which need not be in use. Without rules they are random."""
        practice, scorer = self._practice(problem), self._pool.scorer(weights)
        group = practice.play(
            Case(0, 0), scorer, self._no_columns, runs, int(min(practice.max_steps, most_steps)), True
        )
        return float((group.results[:, OPEN_GOALS] == 0).mean())

    def _practice(self, problem: TrainingProblem) -> Practice:
        task, max_steps = replace(problem.task, arities=self._arities), self._step_limit or problem.max_steps
        return Practice(problem, task, self._pool.index, self._blank, max_steps, abs(task.goal_reward))

    def __len__(self) -> int:
        return len(self._practices)

    def pool(self) -> Pool:
        return self._pool

    def begin(self, restart: int) -> bool:
        """Where the goal pays too, some restarts put it first, which is far easier to learn.

        Two of three go for what pays more under random play. Validation always goes by the reward.
        """
        problems = [each for each in self._practices if each.task.is_for_reward][:LEAST_PROBLEMS]
        goal = sum(each.task.goal_reward for each in problems)
        plays = (self._greedy(each, Case(0, 0), self._blank, RANDOM_PLAYS) for each in problems)
        effects_pay_more = sum(results[:, REWARD].mean() for results in plays) > goal
        self._seeks_reward = bool(problems) and (goal <= 0 or effects_pay_more == (restart % 3 != 0))
        return self._seeks_reward

    def collect(self, case: Case, scorer: Scorer, columns: Columns, episodes: int) -> Batch:
        """A failure returns minus the share of goals left open."""
        practice = self._practices[case.problem]
        task, max_steps = practice.task, self._training_steps(practice, case.seed)
        group = practice.play(case, scorer, columns, episodes, max_steps, greedy=False)
        open_goals, costs, steps = group.results[:, OPEN_GOALS], _costs(task, group.results), group.results[:, STEPS]
        solved = open_goals == 0
        earned = _returns(task, group.results).tolist() if task.has_rewards and not case.detour else []
        if task.is_for_reward and self._seeks_reward:
            returns, paid = self._rewards(practice, group), solved | (group.results[:, REWARD] != 0)
            return Batch(group.gradients, returns, solved, int(steps.sum()), int(paid.sum()), earned)
        if solved.any() and not case.detour:
            # The fewest that have been enough; or where that may have been luck, a running mean.
            usual, new = practice.usual_steps, steps[solved]
            practice.usual_steps = _running_mean(usual, new) if task.is_random else new.min(initial=usual)
        waste = (costs - costs[solved].min(initial=costs.max())) / (costs + 1e-9)
        if task.is_for_reward:
            rewards = group.results[:, REWARD]
            best = rewards[solved].max(initial=rewards.min())
            waste = (waste + (best - rewards) / (abs(best) + np.abs(rewards) + 1e-9)) / 2
        elif _has_random_costs(task) and solved.any():  # Only a linear measure weighs a rare, large cost rightly.
            usual = practice.usual_cost = _running_mean(practice.usual_cost, costs[solved])
            waste = np.minimum(costs / (usual + 1e-9), MOST_WASTE)
        returns = np.where(solved, 1 - CHEAPNESS * waste, -open_goals / max(len(task.goal), 1))
        if case.detour and not solved.any() and not task.is_random:  # It may have led to a dead end.
            returns[:] = 0
        practice.failures = 0 if solved.any() else practice.failures + (not case.detour)
        is_taught = practice.failures >= FAILURES_BEFORE_TEACHING and not case.detour
        taught = self.teach(case, scorer, columns) if is_taught else group.gradients[:0]
        rewarded = int(solved.sum()) + bool(len(taught))
        return Batch(group.gradients, returns, solved, int(steps.sum()), rewarded, earned, taught)

    def with_plans(self) -> list[int]:
        return [number for number, practice in enumerate(self._practices) if practice.problem.plan]

    def teach(self, case: Case, scorer: Scorer, columns: Columns) -> Singles:
        gradients = self._practices[case.problem].follow_plan(scorer, columns, case.seed)
        most = max(min(MOST_TAUGHT, MOST_TAUGHT_NUMBERS // (1 + columns.width)), 1)
        return gradients[Random(case.seed).sample(range(len(gradients)), min(len(gradients), most))]

    def _rewards(self, practice: Practice, group: Group) -> Floats:
        """While no episode reaches the goal, its parts earn some of its reward, to lead the way."""
        task, results = practice.task, group.results
        closed, returns = 1 - results[:, OPEN_GOALS] / max(len(task.goal), 1), _returns(task, results)
        is_cut = (closed < 1) & (results[:, STEPS] >= group.max_steps)
        returns[is_cut] *= practice.max_steps / group.max_steps
        largest = practice.largest_return = max(practice.largest_return, np.abs(returns).max())
        if closed.max() < 1:
            returns += max(task.goal_reward, 0) * closed / 2
        scaled: Floats = returns / (largest or 1) + PROGRESS * closed * (task.goal_reward >= 0)
        return scaled

    def test(self, case: Case, scorer: Scorer | None) -> Score:
        if scorer is None:
            return Score(False, -2 * FAILURE, case.problem)
        task = (practice := self._practices[case.problem]).task
        runs = RUNS_WITH_CHANCE if task.is_random and not task.is_for_reward else 1
        results = self._greedy(practice, case, scorer, runs)
        left, costs = results[:, OPEN_GOALS] / max(len(task.goal), 1), _costs(task, results)
        if task.is_for_reward:
            reward = float(_returns(task, results).mean())
            return Score(True, -PROGRESS * left.mean(), case.problem, reward / _grain(task), reward=reward)
        value, cost = -FAILURE * fmean((left > 0) + left), 0.0 if left.any() else fmean(costs)
        if _has_random_costs(task):
            return Score(not left.any(), value, case.problem, -fmean(costs * (left == 0)), cost)
        if len(solved := costs[left == 0]):
            value += len(solved) / len(results) * max(-math.log1p(solved.mean()), -FAILURE)
        return Score(not left.any(), value, case.problem, cost=cost)

    def choices(self, case: Case, scorer: Scorer) -> Iterator[tuple[Floats, int]]:
        return self._practices[case.problem].choices(case, scorer, self._no_columns)

    def parameters(self) -> Mapping[str, Sequence[str]]:
        return {}

    def merit(self, scores: Sequence[Score]) -> float:
        """Larger problems count for more: wandering that costs little in small ones shows in them."""
        payoffs = defaultdict[int, list[float]](list)
        for score in scores:
            payoffs[score.problem].append(score.payoff)
        worths = {problem: max(math.asinh(fmean(some)), -FAILURE) for problem, some in payoffs.items()}
        weights = [1.0 + score.problem for score in scores]
        return fmean([score.value + worths[score.problem] for score in scores], weights)

    def _greedy(self, practice: Practice, case: Case, scorer: Scorer, runs: int) -> Floats:
        return practice.play(case, scorer, self._no_columns, runs, practice.max_steps, greedy=True).results

    def _training_steps(self, practice: Practice, seed: int) -> int:
        most = practice.max_steps
        if practice.task.is_for_reward and self._seeks_reward:
            return min(most, int(SHORTEST * (most / SHORTEST) ** Random(seed).random() ** 4))
        return int(min(most, 3 * practice.usual_steps + 30))
