"""The two ways to a plan, by the policy alone and by search, for each kind of model."""

import math
from collections.abc import Callable, Sequence
from itertools import count
from random import Random

from relrl.acting.search.by_rules import Search
from relrl.acting.search.by_values import best_first
from relrl.acting.search.routing import Router
from relrl.acting.search.tree import Tree
from relrl.acting.trimming import trimmed
from relrl.base.clock import checkpoint, now
from relrl.base.errors import LimitError, counted
from relrl.learners.gradient import RulePolicy
from relrl.learners.policy import ValuedPolicy
from relrl.logic.atoms import Atom
from relrl.regressors.rules.runs import SOLVED, STUCK
from relrl.worlds.pddl.world import ProblemWorld
from relrl.worlds.protocol import Status

FIRST_PATIENCE = 2000
GROWTH = 1.5
STALLED_SHARE, STALLED_SHARE_IF_ROUTED = 0.1, 0.01
"""Where search can take over, a run is given up when it has gained nothing for this share of the time."""


class NoPlan(Exception):
    """Its text says why."""


def _failed_run(dead_end: bool, steps: int) -> NoPlan:
    cause = "came to a dead end after" if dead_end else "did not reach the goal in"
    return NoPlan(f"the policy {cause} {counted(steps, 'step')}")


def _none_exists(problem: ProblemWorld) -> NoPlan:
    hint = " (an action whose cost has no value in :init cannot be used)" if problem.problem.values else ""
    return NoPlan(f"none exists; the search tried every state that can be reached{hint}")


class ValuePlanner:
    """For any policy, through episodes that list their actions."""

    def __init__(self, problem: ProblemWorld, policy: ValuedPolicy, ties: Random) -> None:
        self._problem, self._policy, self._ties = problem, policy, ties
        self._plan: list[Atom] = []
        self.steps = 0

    def run(self, max_steps: int, seconds_to_share: float | None, progress: Callable[[], None]) -> None:
        """Find a plan by the policy. With time to share with a search, give up early where that looks wise."""
        episode, seen = self._problem.begin(self._ties), set()
        while episode.status is Status.RUNNING and self.steps < max_steps:
            checkpoint()
            progress()
            if seconds_to_share is not None and hash(episode.situation.state) in seen:
                break
            seen.add(hash(episode.situation.state))
            self._plan.append(self._policy.choose(episode.situation, self._ties))
            episode.step(self._plan[-1])
            self.steps += 1
        if episode.status is not Status.SUCCESS:
            raise _failed_run(episode.status is Status.FAILURE, self.steps)

    def search(self, most_bytes: float, progress: Callable[[], None]) -> None:
        if (found := best_first(self._problem.begin(self._ties), self._policy, most_bytes, progress)) is None:
            raise _none_exists(self._problem)
        self._plan = found

    def plan(self, seconds_to_trim: float) -> Sequence[Atom]:
        return self._plan


class RulePlanner:
    """For rules, compiled, over options."""

    def __init__(self, problem: ProblemWorld, policy: RulePolicy, ties: Random) -> None:
        self._problem, self._ties = problem, ties
        self._runner = policy.runner(problem.task)
        self._router = Router(self._runner)
        self.steps = 0

    def run(self, max_steps: int, seconds_to_share: float | None, progress: Callable[[], None]) -> None:
        run, gained, gained_at = self._runner.run, 0, now()
        share = STALLED_SHARE_IF_ROUTED if self._router.is_due(0) else STALLED_SHARE
        for status in self._runner.go(max_steps, self._ties.getrandbits(60)):
            progress()
            self.steps = run.steps
            if status == SOLVED:
                return
            if run.progress_at != gained:
                gained, gained_at = run.progress_at, now()
            elif now() - gained_at > share * (seconds_to_share or math.inf):
                break
        raise _failed_run(status == STUCK, run.steps)

    def search(self, most_bytes: float, progress: Callable[[], None]) -> None:
        """A search that gains nothing for a while may be in a dead end. It starts over, with other ties."""
        runner, router = self._runner, self._router
        for restarts in count():
            cut_short, tree = runner.ranker.cut_short, Tree(runner, self._ties.getrandbits(60))
            start = router.route(tree, progress) if router.is_due(restarts) else tree.root
            search = Search(tree, start, relaxed=restarts % 2 == 0 and not router.is_due(restarts) and runner.relax())
            if goal := search.run(FIRST_PATIENCE * GROWTH**restarts, most_bytes, progress):
                tree.follow(goal)
                return
            if search.exhausted and start is tree.root:
                if runner.ranker.cut_short > cut_short:
                    raise LimitError("a state has too many actions to rank them all")
                raise _none_exists(self._problem)
            if search.bytes > most_bytes:
                raise LimitError("the search reached its memory limit")

    def plan(self, seconds_to_trim: float) -> Sequence[Atom]:
        return trimmed(self._runner, seconds_to_trim) if seconds_to_trim > 0 else self._runner.plan()


def planner_for(problem: ProblemWorld, policy: ValuedPolicy, ties: Random) -> ValuePlanner | RulePlanner:
    return RulePlanner(problem, policy, ties) if isinstance(policy, RulePolicy) else ValuePlanner(problem, policy, ties)
