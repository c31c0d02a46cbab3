"""Plans: one `(action object ...)` a line."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from relrl.base.errors import IllegalActionError, OptionError
from relrl.base.files import PathLike
from relrl.logic.atoms import Atom
from relrl.worlds.pddl.simulator import Simulator
from relrl.worlds.pddl.source import Source
from relrl.worlds.pddl.syntax import Problem, format_pddl

_STEP_MARK = re.compile(r"[\d.]+:?|:|\[[\d.]+\]")


class Verdict(NamedTuple):
    cost: float
    flaw: str | None = None
    """Why the plan is not valid."""

    @property
    def valid(self) -> bool:
        return self.flaw is None


def format_plan(plan: Iterable[Atom]) -> str:
    return "".join(format_pddl(action) + "\n" for action in plan)


def read_plan(path: PathLike) -> list[Atom]:
    """Read a plan. The step numbers and durations that some planners add (`0: (a b) [1]`) are skipped."""
    source = Source(path)
    plan = []
    for index, item in enumerate(source.root):
        if isinstance(item, str) and _STEP_MARK.fullmatch(item):
            continue
        node = source.child(source.root, index, "an action in brackets, such as (move a b)")
        plan.append(tuple(source.word(node, place, "a name") for place in range(max(len(node), 1))))
    return plan


def require_plannable(problem: Problem, consequence: str) -> None:
    if not problem.has_goal:
        raise OptionError(f"{problem.name} has no goal, so {consequence}. Measure a model's rewards with evaluate.")
    if (domain := problem.domain).is_random:
        raise OptionError(
            f"actions of {domain.name} have random outcomes, so {consequence}: what to do next depends on what has "
            "happened. Use evaluate without --search or --output, or run model.policy(world) in your own loop."
        )


def validate_plan(simulator: Simulator, plan: Iterable[Atom]) -> Verdict:
    require_plannable(simulator.problem, "no plan can be checked")
    state, cost = simulator.initial, 0.0
    for number, action in enumerate(plan, start=1):
        try:
            state, _, step_cost = simulator.sample(state, action)
        except IllegalActionError as error:
            return Verdict(cost, f"step {number}: {error}")
        cost += step_cost
    if goal := simulator.open_goal(state):
        return Verdict(cost, f"the goal {goal} does not hold at the end.")
    return Verdict(cost)
