"""Writing and validating plans."""

import os
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from relrl.base.errors import IllegalActionError, OptionError
from relrl.logic.atoms import Atom, State
from relrl.worlds.pddl.plan_reader import TimedPlan
from relrl.worlds.pddl.simulator import Simulator
from relrl.worlds.pddl.syntax import Problem, format_pddl


class Verdict(NamedTuple):
    cost: float
    flaw: str | None = None
    """Why the plan is not valid."""

    @property
    def valid(self) -> bool:
        return self.flaw is None


def format_plan(plan: Iterable[Atom]) -> str:
    return "".join(format_pddl(action) + "\n" for action in plan)


def require_plannable(problem: Problem, consequence: str) -> None:
    if not problem.has_goal:
        raise OptionError(f"{problem.name} has no goal, so {consequence}. Measure a model's rewards with evaluate.")
    if (domain := problem.domain).is_random or problem.chances:
        random = f"actions of {domain.name} have random outcomes"
        cause = random if domain.is_random else f"{problem.name} has a random initial state"
        raise OptionError(
            f"{cause}, so {consequence}: what to do next depends on what has "
            "happened. Use evaluate without --search or --output, or run model.policy(world) in your own loop."
        )


def validate_plan(simulator: Simulator, plan: Iterable[Atom]) -> Verdict:
    if not isinstance(simulator, Simulator) or isinstance(plan, str | os.PathLike):
        raise OptionError("validate_plan takes what pddl.load and read_plan give.")
    require_plannable(simulator.problem, "no plan can be checked")
    state, cost = simulator.initial, simulator.problem.initial_cost
    together = plan.simultaneous if isinstance(plan, TimedPlan) else {}
    for number, action in enumerate(plan, start=1):
        if (actions := together.get(number)) and _interfere(simulator, state, actions):
            steps = f"steps {number} to {number + len(actions) - 1}, from {format_pddl(action)} on,"
            return Verdict(cost, f"{steps} have the same time, but their order matters. Give each its own time.")
        try:
            state, _, step_cost = simulator.sample(state, action)
        except IllegalActionError as error:
            return Verdict(cost, f"step {number}: {error}")
        cost += step_cost
    if goal := simulator.open_goal(state):
        return Verdict(cost, f"the goal {goal} does not hold at the end.")
    return Verdict(cost if simulator.problem.objective is None else simulator.metric(state))


def _interfere(simulator: Simulator, state: State, actions: list[Atom]) -> bool:
    """Whether the actions do something else in reverse."""

    def result(order: list[Atom]) -> State | None:
        try:
            return reduce(simulator.apply, order, state)
        except IllegalActionError:
            return None

    return result(actions) != result(actions[::-1])
