"""Practice on problems whose schemas can be read, with compiled episodes and options for travel."""

import logging
import math
import os
from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np

from relrl.base.clock import checkpoint
from relrl.base.errors import counted
from relrl.features.centred.conditions import Feature
from relrl.features.centred.pool import Signature, conditions_for
from relrl.learners.gradient.arenas import Case, Mark, Practice
from relrl.learners.gradient.columns import Columns, Pool
from relrl.learners.gradient.rollouts import OPEN_GOALS, TOTAL_COST, Group, new_group, practise
from relrl.regressors.rules.runner import Runner, lexicon_for
from relrl.regressors.rules.scoring import Scorer, compile_rules
from relrl.worlds.protocol import HasTask

CHEAPNESS = 0.1
"""What a plan can gain by being cheap, where success gains at least 0.9: no saving is worth a real risk."""
FAILURE = 20.0
LEAST_PROBLEMS = 8
NEVER_TOO_LARGE, TOO_MUCH_LARGER = 2000, 20
MOST_THREADS = 8
MOST_RELAXED = 50_000  # Ground actions. A larger training problem goes without its relaxed plan.


def _size(problem: HasTask) -> int:
    return len(problem.task.init) + 3 * len(problem.task.goal)


def training_order(problems: Sequence[HasTask]) -> list[HasTask]:
    """From small to large, without those that would take all the time from the others."""
    ordered = sorted(problems, key=_size)
    most = max(NEVER_TOO_LARGE, TOO_MUCH_LARGER * _size(ordered[len(ordered) // 4]))
    kept = [problem for problem in ordered if _size(problem) <= most]
    if left_out := len(ordered) - len(kept):
        logging.getLogger("relrl").warning(f"Leaving out {counted(left_out, 'problem')} far larger than the others.")
    return kept


class TaskArena:
    cases_per_round = 32
    spread_memory = 0.0  # So each round without a failure is free to work on the cost.

    def __init__(self, problems: Sequence[HasTask], known: Iterable[Feature], max_steps: int, relaxed: bool) -> None:
        signature = Signature(relaxed=relaxed)
        for problem in problems:
            checkpoint()
            signature.see_task(problem.task)
        conditions = conditions_for(signature, known)
        lexicon = lexicon_for(problems[0].task, [each for some in conditions.values() for each in some])
        self._pool = Pool(conditions, lexicon)
        self._blank = compile_rules({}, self._pool.actions, lexicon)
        # With few problems, each is listed several times, so that several threads can work on it.
        self._problems = [problem for problem in problems for _ in range(math.ceil(LEAST_PROBLEMS / len(problems)))]
        self._max_steps = [max_steps or problem.max_steps for problem in self._problems]
        self._fewest_steps = [math.inf] * len(self._problems)
        self._runners: dict[int, Runner] = {}
        self.threads = min(os.cpu_count() or 1, MOST_THREADS)

    def __len__(self) -> int:
        return len(self._problems)

    def pool(self) -> Pool:
        return self._pool

    def practise(self, case: Case, scorer: Scorer, columns: Columns, episodes: int) -> Practice:
        """A failure returns minus the share of goals left open."""
        group = self._play(case, scorer, columns, episodes, greedy=False)
        open_goals, costs, steps = group.results.T
        solved = open_goals == 0
        if not case.detour:
            self._fewest_steps[case.problem] = steps[solved].min(initial=self._fewest_steps[case.problem])
        cheapest = costs[solved].min(initial=costs.max())
        left = open_goals / max(len(self._problems[case.problem].task.goal), 1)
        returns = np.where(solved, 1 - CHEAPNESS * (costs - cheapest) / (costs + 1e-9), -left)
        if case.detour and not solved.any():  # It may have led to a dead end, which teaches nothing.
            returns[:] = 0
        return Practice(group.gradients, returns, solved, int(steps.sum()), int(solved.sum()))

    def test(self, case: Case, scorer: Scorer | None) -> Mark:
        if scorer is None:
            return Mark(False, -2 * FAILURE, 1.0 + case.problem)
        result = self._play(case, scorer, self._pool.columns([])[0], 1, greedy=True).results[0]
        left = result[OPEN_GOALS] / max(len(self._problems[case.problem].task.goal), 1)
        return Mark(not left, -FAILURE * (1 + left) if left else -math.log1p(result[TOTAL_COST]), 1.0 + case.problem)

    def merit(self, marks: Sequence[Mark]) -> float:
        """Larger problems count for more: wandering that costs little in small ones shows in them."""
        return fmean([mark.value for mark in marks], [mark.weight for mark in marks])

    def _play(self, case: Case, scorer: Scorer, columns: Columns, episodes: int, greedy: bool) -> Group:
        if case.problem not in self._runners:
            self._runners[case.problem] = Runner(self._problems[case.problem].task, self._pool.lexicon, MOST_RELAXED)
        runner, max_steps = self._runners[case.problem], self._max_steps[case.problem]
        if not greedy:
            max_steps = int(min(max_steps, 3 * self._fewest_steps[case.problem] + 30))
        runner.use(scorer, len(columns.conditions))
        runner.ranker.candidate.stretch = case.stretch
        group = new_group(episodes, 0 if greedy else columns.width, self._blank, case.detour, case.seed, max_steps)
        while group.finished < episodes:
            checkpoint()
            runner.grow()
            practise(runner.run, scorer, columns, group)
        return group
