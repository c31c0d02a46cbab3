"""Finding a plan for a PDDL problem with a model."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Literal

from relrl.acting.search import best_first
from relrl.base.clock import TimeLimit, checkpoint, now
from relrl.base.errors import LimitError, OptionError, counted
from relrl.base.options import require_range
from relrl.base.seeds import stream
from relrl.learners.policy import GreedyPolicy
from relrl.logic.atoms import Atom
from relrl.models.model import Model
from relrl.worlds.pddl.plans import validate_plan
from relrl.worlds.pddl.world import PddlWorld, ProblemWorld
from relrl.worlds.protocol import Episode, Status, World

DEFAULT_SECONDS = 60.0

Method = Literal["policy", "search"]


@dataclass(frozen=True)
class Solution:
    seconds: float
    plan: list[Atom] | None = None
    """A plan that has been checked, or None."""
    cost: float | None = None
    found_by: Method | None = None
    failure: str | None = None
    """Why there is no plan."""


class _NoPlan(Exception):
    pass


def solve(
    model: Model,
    world: World,
    *,
    seconds: float | None = DEFAULT_SECONDS,
    search: bool = True,
    max_steps: int | None = None,
    seed: int = 0,
    progress: Callable[[Method], None] | None = None,
) -> Solution:
    """Run the policy once, greedily. If that fails and `search` is true, search with the policy as a guide."""
    require_range("seconds", seconds, 0)
    require_range("max_steps", max_steps, 1)
    problems = list(world.problems.values()) if isinstance(world, PddlWorld) else [world]
    if len(problems) != 1 or not isinstance(problem := problems[0], ProblemWorld):
        raise OptionError("solve takes one PDDL problem. For several, or for another kind of world, use evaluate.")
    started, limit = now(), TimeLimit(seconds)
    solver = _Solver(problem, model.policy(world), stream(seed, "ties", 0), progress or (lambda method: None))
    failure = "time ran out"
    with limit:
        try:
            plan, method = solver.find(max_steps or problem.max_steps, search)
        except (_NoPlan, LimitError) as error:
            failure = str(error).removesuffix(".")
        else:
            verdict = validate_plan(problem.simulator, plan)
            if not verdict.valid:
                raise AssertionError(f"relrl made an invalid plan: {verdict.flaw}")
            return Solution(now() - started, plan, verdict.cost, method)
    return Solution(now() - started, failure=failure)


@dataclass(frozen=True)
class _Solver:
    problem: ProblemWorld
    policy: GreedyPolicy
    ties: Random
    progress: Callable[[Method], None]

    def find(self, max_steps: int, search: bool) -> tuple[list[Atom], Method]:
        episode = self.problem.begin(self.ties)
        plan = self._run_policy(episode, max_steps, stop_at_cycle=search)
        if episode.status is Status.SUCCESS:
            return plan, "policy"
        if not search:
            cause = "came to a dead end after" if episode.status is Status.FAILURE else "did not reach the goal in"
            raise _NoPlan(f"the policy {cause} {counted(len(plan), 'step')}")
        if found := best_first(self.problem.begin(self.ties), self.policy, lambda: self.progress("search")):
            return found, "search"
        hint = " (an action whose cost has no value in :init cannot be used)" if self.problem.problem.values else ""
        raise _NoPlan(f"none exists; the search tried every state that can be reached{hint}")

    def _run_policy(self, episode: Episode, max_steps: int, stop_at_cycle: bool) -> list[Atom]:
        plan: list[Atom] = []
        seen: set[int] = set()
        while episode.status is Status.RUNNING and len(plan) < max_steps:
            checkpoint()
            self.progress("policy")
            if stop_at_cycle and hash(episode.situation.state) in seen:
                break
            seen.add(hash(episode.situation.state))
            plan.append(self.policy.choose(episode.situation, self.ties))
            episode.step(plan[-1])
        return plan
