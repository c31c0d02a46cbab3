"""One training problem made ready for compiled episodes, and what has been seen of it."""

import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from relrl.base.arrays import Floats, Ints, Singles
from relrl.base.clock import checkpoint
from relrl.features.expressions.index import FeatureIndex
from relrl.learners.gradient.collectors import Case
from relrl.learners.gradient.columns import Columns
from relrl.learners.gradient.imitation import macro_plan
from relrl.learners.gradient.rollouts import Group, collect
from relrl.learners.gradient.training_problems import TrainingProblem
from relrl.planning.lifted_state import change
from relrl.planning.task import Task
from relrl.policies.rules.runner import Runner
from relrl.policies.rules.runs import begin_here, commit, restart
from relrl.policies.rules.scoring import Scorer

MOST_RELAXED = 50_000  # Ground actions. A larger training problem goes without its relaxed plan.
MOST_WEIGHED = 400  # The steps of one run whose choices are looked into.


@dataclass(eq=False)
class Practice:
    problem: TrainingProblem
    task: Task
    """The problem's, with the predicates of all that share the `index`."""
    index: FeatureIndex
    blank: Scorer
    max_steps: int
    largest_return: float
    usual_steps: float = math.inf
    usual_cost: float = math.inf
    failures: int = 0
    """Of whole cases without a detour, in a row."""

    @cached_property
    def _runner(self) -> Runner:
        (runner := Runner(self.task, self.index, MOST_RELAXED)).let_slip()
        return runner

    @cached_property
    def _plan(self) -> Ints:
        return macro_plan(self._runner.ranker.macros, self.problem.known_plan())

    def play(self, case: Case, scorer: Scorer, columns: Columns, episodes: int, max_steps: int, greedy: bool) -> Group:
        way = np.zeros((case.detour, self._runner.space.actions.width), np.int32)
        group = Group(episodes, 0 if greedy else columns.width, self.blank, way, case.seed, max_steps)
        return self._finished(group, scorer, columns, case.stretch)

    def follow_plan(self, scorer: Scorer, columns: Columns, seed: int) -> Singles:
        """[choice, column]: the gradient of each one's log-probability. There are none without a plan."""
        group = Group(1, columns.width, self.blank, self._plan[:0], seed, sys.maxsize)
        group.follow(self._plan)
        return (self._finished(group, scorer, columns, 0.0) if len(self._plan) else group).gradients

    def choices(self, case: Case, scorer: Scorer, columns: Columns) -> Iterator[tuple[Floats, int]]:
        runner, start = self._runner, self.play(case, scorer, columns, 1, case.detour and self.max_steps, greedy=True)
        runner.use(scorer)
        restart(runner.run, case.seed)
        for action in start.way[: start.way_length]:
            if runner.ranker.macros.attempt(action):
                change(runner.space.state, runner.space.delta[: runner.space.changes])
                runner.features.catch_up()
        begin_here(runner.run, case.seed + 1)
        while (
            runner.space.state.open_goals and runner.run.steps < min(self.max_steps, MOST_WEIGHED) and runner.decide()
        ):
            checkpoint()
            yield runner.contributions()
            commit(runner.run)

    def _finished(self, group: Group, scorer: Scorer, columns: Columns, stretch: float) -> Group:
        runner = self._runner
        runner.use(scorer)
        runner.features.make_slots(columns.program)
        runner.features.candidate.stretch = stretch
        while group.finished < len(group.results):
            checkpoint()
            runner.grow()
            collect(runner.run, scorer, columns, group)
        return group
