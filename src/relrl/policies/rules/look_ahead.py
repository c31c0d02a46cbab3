"""Thinking where the task has schemas: runs of the rules that begin with another macro-action, in compiled code."""

import math
import sys
from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Ints
from relrl.base.clock import TimeLimit, checkpoint
from relrl.logic.atoms import Atom, State
from relrl.logic.symbols import AtomList
from relrl.planning.moves import move_of
from relrl.planning.relaxed_plan import relax
from relrl.policies.racing import DEPTH, better_rival
from relrl.policies.rules.branch_and_bound import rank
from relrl.policies.rules.runner import Runner
from relrl.policies.rules.runs import (
    ANYTHING,
    CRAMPED,
    OUT_OF_STEPS,
    SOLVED,
    STUCK,
    begin_here,
    commit,
    run_greedily,
    status_of,
)
from relrl.policies.rules.top_k import SCORE

CHEAPNESS = 0.005
"""What it is worth, beside reaching the goal, to cost less by a factor of e."""
PROGRESS = 0.1
"""What a failed run gets for all the goals that it has closed."""
UNSEEN_RISK = 0.3
"""A few runs that save some steps do not show that a short cut is safe."""
MOST_RIVALS, MOST_RANKED = 5, 256
MOST_TRIES = 1000
CUTS = 4
"""A plan is changed at one of its next few decisions. Were its end polished first, no new beginning could compete."""
STEPS_PER_CHECK = 24
MOST_RELAXED = 10_000
"""Ground actions. With more, it takes too long to notice dead ends by the relaxed plan."""


class _Imagination:
    """Its `runner` is not the one that acts."""

    def __init__(self, runner: Runner) -> None:
        self.runner, self._task = runner, runner.space.task
        may_fail = self._task.is_random and not self._task.is_for_reward
        self._relaxed = runner.space.relaxed_plan(MOST_RELAXED) if may_fail else None
        runner.rewind()
        runner.let_slip()
        runner.run.breaks_circles = False
        runner.ranker.make_room(MOST_RANKED)
        self._state, self._here = self._task.state, runner.mark()
        self._tries = np.array([operator.tries for operator in self._task.operators])

    def _stand_in(self, state: State) -> None:
        self.runner.go_back(self._here)
        self.runner.start_after(state ^ self._state, 0)
        self._state, self._here = state, self.runner.mark()

    def _begin(self, actions: Iterable[Ints], seed: int) -> bool:
        self.runner.go_back(self._here)
        begin_here(self.runner.run, seed)
        return all(map(self._take, actions))

    def _take(self, action: Ints) -> bool:
        run = self.runner.run
        if status_of(run, sys.maxsize) == CRAMPED:
            self.runner.grow()
        if applies := self.runner.attempt(action):
            commit(run)
        return applies

    def _finish(self, most_steps: int) -> int:
        """The rules go on. Returns the run's status."""
        runner, run = self.runner, self.runner.run
        while True:
            checkpoint()
            status = run_greedily(run, runner.scorer, limit := min(run.steps + STEPS_PER_CHECK, most_steps))
            if status == CRAMPED:
                runner.grow()
            elif status in (SOLVED, STUCK) or (status == OUT_OF_STEPS and limit == most_steps):
                return status
            elif self._is_dead_end():
                return STUCK

    def _is_dead_end(self) -> bool:
        if self._relaxed is None:
            return False
        relax(self._relaxed, self.runner.space.state)
        return self._relaxed.estimate == math.inf

    def _ranked(self, wanted: int, seed: int) -> Ints:
        """The best macro-actions first."""
        ranker, ranker.seed = self.runner.ranker, seed
        rank(ranker, self.runner.scorer, wanted, np.inf)
        top = ranker.top
        rows: Ints = top.rows[np.argsort(-top.figures[: top.count, SCORE], kind="stable")]
        return rows

    def _cost(self) -> float:
        run = self.runner.run
        return float(self._task.charge(run.cost, run.steps, run.reward))

    def _worth(self, steps: Ints, cost: float, steps_left: int) -> float:
        """Of a way to the goal: the log of the chance that all its tries fit into the steps left, less a price.

        Their sum has a long tail, and so is taken to be logistic.
        """
        tries = self._tries[steps[:, 0]]
        scale = math.sqrt(3 * tries @ (tries - 1)) / math.pi + 1e-9
        lateness = float(np.logaddexp(0, (tries.sum() - steps_left - 0.5) / scale))
        return -lateness - CHEAPNESS * math.log1p(max(cost, 0))


class RivalRuns(_Imagination):
    """Under chance, or for a reward: the best few macro-actions race, all with the same luck."""

    def better(self, state: State, own: Ints, seconds: float, steps_left: int, rng: Random) -> Ints | None:
        """A macro-action that has done better than the policy's `own`."""
        self._stand_in(state)
        if self._is_dead_end():
            return None
        ranked = self._ranked(4 * MOST_RIVALS, rng.getrandbits(60))
        rivals = [place for place, row in enumerate(ranked) if (row != own).any() and self._leads_on(row)]

        def sample(seed: int, places: Iterable[int]) -> Iterator[float]:
            earned = self._earned(own, seed, steps_left)
            return (self._earned(ranked[place], seed, steps_left) - earned for place in places)

        place = better_rival(rivals[:MOST_RIVALS], sample, seconds, rng, UNSEEN_RISK * (not self._task.is_for_reward))
        return None if place is None else ranked[place]

    def _leads_on(self, action: Ints) -> bool:
        runner = self.runner
        return runner.ranker.macros.attempt(action) and bool(
            runner.run.admits == ANYTHING or runner.space.dynamics.may_change
        )

    def _earned(self, first: Ints, seed: int, steps_left: int) -> float:
        """A run for a reward that is cut short is taken to go on as it went."""
        task, run = self._task, self.runner.run
        self._begin([first], seed)
        status = self._finish(min(DEPTH, steps_left) if task.is_for_reward else steps_left)
        if task.is_for_reward:
            stretch = steps_left / run.steps if status == OUT_OF_STEPS else 1
            return stretch * run.reward + task.goal_reward * (status == SOLVED)
        if status == SOLVED:
            return math.exp(self._worth(run.plan[: run.steps], self._cost(), steps_left))
        return -PROGRESS * run.space.state.open_goals / len(task.goal)


class _Plan(NamedTuple):
    steps: Ints
    cost: float


class BestPlan(_Imagination):
    """Without chance, a run that reaches the goal is a plan. The best so far is followed, and improved on the way."""

    def __init__(self, runner: Runner) -> None:
        super().__init__(runner)
        self._plan: _Plan | None = None
        self._is_move = np.array([move_of(operator) is not None for operator in self._task.operators])

    def improve(self, state: State | None, seconds: float, steps_left: int, rng: Random) -> None:
        """With no state, from where the last action leads once it has worked."""
        if state is not None and state != self._state:
            self._stand_in(state)
            self._plan = None
        with TimeLimit(seconds):
            for _ in range(MOST_TRIES if self._plan is None or len(self._plan.steps) > 1 else 0):
                checkpoint()
                self._try(steps_left, rng)

    def take_next(self) -> Atom | None:
        """The plan's next action, if one has been found."""
        if self._plan is None or not len(steps := self._plan.steps):
            return None
        space = self.runner.space
        self._begin(steps[:1], 0)
        changed = self._task.basic(space.named(space.delta[: space.changes]))
        self._plan = _Plan(steps[1:], self._plan.cost - self._cost())
        self._state, self._here = self._state ^ changed, self.runner.mark()
        return AtomList(space.actions, steps[:1])[0]

    def _try(self, steps_left: int, rng: Random) -> None:
        plan, run, seed = self._plan, self.runner.run, rng.getrandbits(60)
        if plan is None:
            self._begin((), seed)
        else:
            cuts = [0, *1 + np.flatnonzero(~self._is_move[plan.steps[:-1, 0]])[: CUTS - 1]]
            self._begin(plan.steps[: rng.choice(cuts)], seed)
        if (plan is not None or rng.random() < 0.5) and not self._take_rival(rng):
            return
        if self._finish(steps_left if plan is None else min(steps_left, 2 * len(plan.steps))) == SOLVED:
            found = _Plan(run.plan[: run.steps].copy(), self._cost())
            if plan is None or self._worth(*found, steps_left) > self._worth(*plan, steps_left) + 1e-9:
                self._plan = found

    def _take_rival(self, rng: Random) -> bool:
        """One of the best macro-actions: of all, or half the time of some operator."""
        if not len(ranked := self._ranked(MOST_RANKED, rng.getrandbits(60))):
            return False
        if rng.random() < 0.5:
            ranked = ranked[ranked[:, 0] == rng.choice(np.unique(ranked[:, 0]).tolist())]
        return self._take(ranked[int((len(ranked) + 1) ** rng.random()) - 1])
