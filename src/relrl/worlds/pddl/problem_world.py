"""One PDDL problem as a world.

Reaching the goal earns 1, and an action lasts as long as it costs. A plan's value is then `discount ** cost`:
the best policy finds the cheapest plan, and a dead end or an endless loop is worth 0 however cheap it is.
A problem that maximises the reward earns what its files say instead.
"""

import copy
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from functools import cached_property, partial
from itertools import product
from random import Random
from statistics import median_high
from typing import NamedTuple, Self

from relrl.base.errors import IllegalActionError, LimitError
from relrl.base.seeds import stream
from relrl.logic.arithmetic import expression_of, stored, terms_in
from relrl.logic.atoms import Atom, State, as_label, with_value
from relrl.logic.effects import combined
from relrl.logic.formulas import type_atom
from relrl.logic.vocabulary import Vocabulary, is_formula
from relrl.planning.preprocessing import for_planning, metric_cost, metric_weights
from relrl.planning.task import Task
from relrl.worlds.pddl.changes import Changes, changed
from relrl.worlds.pddl.goals import GroundGoal, Reading
from relrl.worlds.pddl.plans import Verdict, validate_plan
from relrl.worlds.pddl.roles import roles_in
from relrl.worlds.pddl.simulator import Simulator
from relrl.worlds.pddl.strips_plans import strips_cost
from relrl.worlds.pddl.syntax import Domain, Problem, format_pddl, functions_in
from relrl.worlds.pddl.tasks import task_of
from relrl.worlds.protocol import Episode, Outcome, PlanningProblem, Status
from relrl.worlds.situations import Sequel, Situation

FREE_SHARE = 0.1
PATIENCE_WITH_CHANCE = 3
MOST_GAP = 10_000
MOST_STARTS = 16
"""Of a random initial state, so many are learned on."""


class CostScale(NamedTuple):
    unit: float
    """The cost that lasts one step."""
    free: float
    """What a free action is charged. It must take some time, or a loop of them would be as good as the goal."""


class ProblemWorld(PlanningProblem):
    """One problem."""

    def __init__(self, problem: Problem, scale: CostScale, vocabulary: Vocabulary | None = None) -> None:
        parts = {field.name: getattr(problem, field.name) for field in fields(problem)}
        self.problem = problem if isinstance(problem, Reading) else Reading(**parts)
        self.scale = scale if problem.minimises_cost else CostScale(1.0, 1.0)
        self._planning_scale = scale if problem.maximises_reward else self.scale
        self.name, self.title = problem.domain.name, problem.name
        self.vocabulary = vocabulary or _vocabulary(problem.domain)
        self.constants = frozenset(problem.domain.constants)
        self.deterministic, self.has_goal = not (problem.domain.is_random or problem.chances), problem.has_goal
        self._drawn: dict[State, Self] = {}

    @cached_property
    def _task(self) -> Task:
        return task_of(self.problem)

    @cached_property
    def max_steps(self) -> int:
        steps = 50 + 10 * (len(self.problem.objects) + len(self._task.goal) + _goal_gap(self._task))
        return steps if self.deterministic else PATIENCE_WITH_CHANCE * steps

    @cached_property
    def goal(self) -> State:
        return frozenset(
            atom if positive else (f"not {atom[0]}", *atom[1:]) for atom, positive in self._task.goal if atom[0] != "="
        )

    @cached_property
    def simulator(self) -> Simulator:
        return Simulator(self.problem, self._task)

    @cached_property
    def facts(self) -> State:
        """The static atoms, the objects' types, and the static values: a mere cost as the label `length=3(a, b)`."""
        problem = self.problem
        types = [type_atom(frozenset({kind}), name) for name, kinds in problem.objects.items() for kind in kinds]
        numbers, changing = _numbers_in(problem), self._task.changing
        values = [
            with_value(term, value) if term[0] in numbers else as_label(with_value(term, value))
            for term, value in problem.values.items()
            if term[0] not in changing
        ]
        return self.simulator.facts.union(types, values)

    @cached_property
    def has_numbers(self) -> bool:
        """Whether states or facts show any."""
        return bool(_numbers_in(self.problem))

    @cached_property
    def task(self) -> Task:
        """Each constant is marked by a predicate of its own, so that rules can name it."""
        task = self._planned(determinises=True)
        if any(each.tries > 1 or each.intended for each in task.operators):
            return replace(task, with_all_luck=self._planned(determinises=False))
        return task

    def _planned(self, determinises: bool) -> Task:
        task = for_planning(self._task, *self._planning_scale, self.problem.maximises_reward, determinises)
        marks = [(f"is:{name}", name) for name in self.constants]
        arities = {**task.arities, **{predicate: 1 for predicate, _ in marks}}
        return replace(task, arities=arities, init=[*task.init, *marks])

    @cached_property
    def goal_forms(self) -> frozenset[str]:
        """The predicates of the goal's literals that can change."""
        if self.problem.chances:
            return frozenset[str]().union(*(start.goal_forms for start in self.starts))
        fluents = self.problem.domain.fluents
        with suppress(LimitError):  # It is the task's to report, as a failure of this one problem.
            goal = GroundGoal(self.problem, fluents)
            forms = {(atom[0], positive) for atom, positive in goal.literals}
            changing = ((name, positive) for name, positive in forms if name in fluents or name in goal.axioms)
            return frozenset(name if positive else f"not {name}" for name, positive in changing)
        return frozenset()

    def read_by(self, model: Vocabulary) -> Self:
        if self.problem.model is model or not (model.spellings or any(map(is_formula, self.goal_forms))):
            return self
        other = type(self)(replace(self.problem, model=model), self._planning_scale)
        return other if other.goal_forms != self.goal_forms or other.goal_forms & model.spellings else self

    def with_changes(self, changes: Changes) -> Self:
        """The world that the changed problem's file would give. This one stays as it is."""
        if not changes:
            return self
        problem = changed(self.problem, changes)
        return type(self)(problem, cost_scale([problem]), self.vocabulary)

    def check(self, plan: Sequence[Atom]) -> Verdict:
        """The simulator is far slower, so it is left what is more than STRIPS, and to say what is wrong."""
        cost = strips_cost(self._task, plan, self.problem.initial_cost) if self._task.is_strips else None
        return validate_plan(self.simulator, plan) if cost is None else Verdict(cost)

    def has_made(self, situation: Situation) -> bool:
        return situation.goal is vars(self).get("goal") or any(
            each.has_made(situation) for each in self._drawn.values()
        )

    def situation_like(self, other: Situation) -> Situation:
        return self.situation_with(other.state | (other.facts & self.problem.unsure))

    def situation_with(self, atoms: Iterable[Atom]) -> Situation:
        """Where these atoms are true. Of the static ones, those that depend on the start's luck are enough."""
        atoms = frozenset(map(tuple, atoms))
        if not self.problem.chances:
            return self.situation(self.simulator.state_of(atoms))
        changing = self.problem.domain.fluents | self.problem.domain.changing
        drawn = frozenset(atom for atom in self.problem.unsure if atom[0] not in changing) & atoms
        start = self._starting_with(drawn)
        given = atoms - drawn
        return start.situation_with(given if given.isdisjoint(start.facts) else given | (drawn & start.facts))

    @property
    def initial(self) -> State:
        return self.simulator.initial

    def begin(self, rng: Random) -> Episode:
        return PddlEpisode(self.drawn(rng), rng)

    def drawn(self, rng: Random) -> Self:
        """With the start that `begin` would draw."""
        return self._starting_with(self.problem.draw(rng)) if self.problem.chances else self

    @cached_property
    def starts(self) -> Sequence[Self]:
        chances = self.problem.chances
        if not chances:
            return [self]
        if math.prod(len(each.effects) for each in chances) > MOST_STARTS:
            draws = [self.problem.draw(stream(0, "start", number)) for number in range(MOST_STARTS)]
        else:
            outcomes = product(*(each.effects for each in chances))
            draws = [frozenset(combined(*each).adds) for each in outcomes]
        return [*map(self._starting_with, draws)]

    def _starting_with(self, drawn: State) -> Self:
        if drawn not in self._drawn:
            if len(self._drawn) >= 2 * MOST_STARTS:
                del self._drawn[next(iter(self._drawn))]
            self._drawn[drawn] = type(self)(self.problem.starting_with(drawn), self._planning_scale, self.vocabulary)
        return self._drawn[drawn]

    def situation(self, state: State) -> Situation:
        actions = [] if self.simulator.is_goal(state) else self.simulator.actions(state)
        task = (lambda: self.task) if self.has_goal else None
        return Situation(state, actions, self.goal, self.facts, partial(self.look_ahead, state), task)

    def duration(self, cost: float) -> float:
        return (cost if cost > 0 else self.scale.free) / self.scale.unit

    def look_ahead(self, state: State, action: Atom, rng: Random) -> Sequel:
        after, reward, cost = self.simulator.sample(state, action, rng)
        ending = True if self.simulator.is_goal(after) else None if self.simulator.actions(after) else False
        return Sequel(after, ending, reward, self.duration(cost))


class PddlEpisode:
    def __init__(self, world: ProblemWorld, rng: Random) -> None:
        self._world, self._rng = world, rng
        self.max_steps = world.max_steps
        self.status = self._enter(world.simulator.initial)

    def step(self, action: Atom) -> Outcome:
        world = self._world
        if self.status is not Status.RUNNING:
            raise IllegalActionError(f"{format_pddl(action)} is not applicable: the episode is over.")
        after, reward, cost = world.simulator.sample(self.situation.state, action, self._rng)
        self.status = self._enter(after)
        return Outcome(reward, self.status, world.duration(cost))

    def fork(self) -> Episode:
        return copy.copy(self)

    def _enter(self, state: State) -> Status:
        self.situation = self._world.situation(state)
        if self.situation.actions:
            return Status.RUNNING
        return Status.SUCCESS if self._world.simulator.is_goal(state) else Status.FAILURE


def _numbers_in(problem: Problem) -> set[str]:
    """The functions that are more than costs."""
    return problem.domain.read | problem.domain.changing | functions_in(problem.goal)


def _goal_gap(task: Task) -> int:
    """The steps that its numeric goals might take, by 1 at a time."""
    terms = {stored(term) for _, literal in task.numeric_goals for term in terms_in(expression_of(literal.atom))}
    return int(min(sum(abs(task.values.get(term, 0)) for term in terms), MOST_GAP))


def _vocabulary(domain: Domain) -> Vocabulary:
    """A number counts as one more argument, as it does in a state."""
    numbers = (f"{name}/{len(domain.functions[name]) + 1}" for name in domain.read | domain.changing)
    return Vocabulary(
        predicates=frozenset(f"{name}/{len(signature)}" for name, signature in domain.predicates.items()).union(
            numbers
        ),
        actions=frozenset(f"{name}/{len(schema.parameters)}" for name, schema in domain.schemas.items()),
        roles=frozenset(role for schema in domain.schemas.values() for role in roles_in(schema)),
    )


def cost_scale(problems: Iterable[Problem]) -> CostScale:
    """From the costs above 0 that the files mention. The median is not swayed by one that stands for "never"."""
    costs: list[float] = []
    for problem in problems:
        weights = metric_weights(problem.objective or 0.0)
        charges = [metric_cost(schema.effect, weights) for schema in problem.domain.schemas.values()]
        others = _numbers_in(problem) - {term[0] for each in charges for term in terms_in(each)}
        costs += (value for term, value in problem.values.items() if term[0] not in others)
        costs += (each for each in charges if isinstance(each, float))
        for schema in problem.domain.schemas.values():
            for part in schema.effect.parts():
                amounts = part.penalties if problem.maximises_reward else part.costs
                costs += (amount for amount in amounts if isinstance(amount, float))
    costs = [cost for cost in costs if cost > 0] or [1.0]
    return CostScale(median_high(costs), FREE_SHARE * min(costs))
