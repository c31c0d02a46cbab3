"""The lifted simulator: pure functions on immutable states, over a store that is changed in place."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np

from relrl.base.errors import IllegalActionError, OptionError, counted, quote, suggest
from relrl.base.files import PathLike
from relrl.logic import calculator
from relrl.logic.arithmetic import STORED, is_computed, stored
from relrl.logic.atoms import Atom, State, has_value, split_values, with_value
from relrl.logic.bytecode import ASSIGN
from relrl.logic.calculator import operate
from relrl.logic.formulas import Formula, format_type, substituted
from relrl.logic.queries import Literal
from relrl.logic.store import compute
from relrl.logic.symbols import AtomList
from relrl.logic.vocabulary import is_formula
from relrl.planning.dynamics import holds
from relrl.planning.outcomes import DIGITS, distribution
from relrl.planning.state_space import StateSpace
from relrl.planning.task import Task
from relrl.worlds.pddl.domain import read_domain
from relrl.worlds.pddl.missing_values import MissingValues
from relrl.worlds.pddl.problem import read_problem
from relrl.worlds.pddl.syntax import TOTAL_COST, TOTAL_TIME, Problem, format_formula, format_pddl
from relrl.worlds.pddl.tasks import task_of
from relrl.worlds.protocol import is_reward


class Transition(NamedTuple):
    state: State
    reward: float
    """That of the effects, and the goal's if the state is a goal."""
    cost: float


class Simulator:
    """One problem's dynamics. Use an instance from one thread at a time.

    A state holds the atoms of the predicates that actions change, the derived ones, and the values that can change,
    as in `("fuel", "van", 7.5)`. The other true atoms are `facts`.
    Going on from the state last used is quickest. Any other state costs one comparison with it.
    """

    def __init__(self, problem: Problem, task: Task | None = None) -> None:
        if not isinstance(problem, Problem):
            raise OptionError("Simulator takes what read_problem gives. For files, use pddl.load(domain, problem).")
        if problem.chances:
            raise OptionError(f"{problem.name} has a random initial state. Simulate one draw: problem.drawn(rng).")
        self.problem = problem
        self._task = task = task or task_of(problem)
        self._operators = {operator.name: operator for operator in task.operators}
        self._random = {operator.name for operator in task.operators if operator.rest.is_random}
        self._loaded: State = task.state
        self.facts: State = problem.init - self._loaded

        changing = [literal for literal in task.goal if literal.atom[0] in task.fluents]
        self._wanted = frozenset(atom for atom, positive in changing if positive)
        self._unwanted = frozenset(atom for atom, positive in changing if not positive)
        self._goal_is_possible = problem.has_goal and all(
            self.holds(self._loaded, literal) for literal in task.goal if literal.atom[0] not in task.fluents
        )

        self._space = space = StateSpace(task)
        if task.axioms:
            derived = np.isin(space.store.rows[: len(space.initial), 0], space.dynamics.machine.derived)
            self._loaded |= space.named(np.flatnonzero(derived & space.initial))
        self.initial: State = self._loaded

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.problem, self._task)

    def actions(self, state: State) -> Sequence[Atom]:
        """The applicable actions, sorted."""
        self._load(state)
        return AtomList(self._space.actions, self._space.applicable())

    def apply(self, state: State, action: Atom, rng: Random | None = None) -> State:
        """The state after `action`. If its outcome is random, `rng` draws it."""
        return self._step(state, action, self._seed(action, rng))

    def sample(self, state: State, action: Atom, rng: Random | None = None) -> Transition:
        """As `apply`, with the step's reward and cost."""
        before, after = self.metric(state), self.apply(state, action, rng)
        if self._task.is_strips:
            return self._transition(action, after, 0.0, 0.0)
        reward, cost = self._space.dynamics.reward, self._space.dynamics.cost + self.metric(after) - before
        return self._transition(action, after, round(reward, DIGITS), round(cost, DIGITS))

    def metric(self, state: State) -> float:
        """The cost of a plan that ends there, if the problem's metric is about the state. Otherwise 0."""
        if not self._task.metric:
            return 0.0
        self._load(state)
        return self._compute(self._task.metric)

    def _compute(self, atom: Atom) -> float:
        row = self._space.predicates.row(atom)
        assert row is not None
        return compute(self._space.store, row)

    def outcomes(self, state: State, action: Atom) -> dict[Transition, float]:
        """All that `action` may lead to, each with its exact probability, the likeliest first."""
        if action[:1] and action[0] not in self._random:
            return {self.sample(state, action): 1.0}
        self._step(state, action, 0)
        machine = self._space.dynamics.machine
        events, figures = (each[: machine.event_count].tolist() for each in (machine.events, machine.figures))
        self._load(state)
        before, metric, found = self._loaded, self.metric(self._loaded), defaultdict[Transition, float](float)
        for change, probability in distribution(events, figures, self._space.store.true.__getitem__).items():
            changed = self._space.named(np.array([*change.adds, *change.deletes]))
            after = self._whole(self._updated(before ^ changed, change.updates))
            cost = change.cost + round(self.metric(after) - metric, DIGITS)
            found[self._transition(action, after, change.reward, cost)] += probability
        order = sorted(found, key=lambda each: (-round(found[each], 15), sorted(each.state ^ before), each[1:]))
        return {each: found[each] for each in order}

    def _updated(self, state: State, updates: Sequence[tuple[int, int, float]]) -> State:
        if not updates:
            return state
        plain, values = split_values(state)
        for kind, number, amount in updates:
            [(name, *terms)] = self._space.named(np.array([number]))
            term = (name.removeprefix(STORED), *terms)
            values[term] = amount if kind == ASSIGN else operate(calculator.ADD, values[term], amount)
        return frozenset(plain).union(with_value(term, value) for term, value in values.items())

    def cost(self, action: Atom) -> float:
        """What an applicable action adds to the plan's cost."""
        if self._space.actions.row(action) is None:
            raise self._refusal(action)
        if self._task.metric:
            raise OptionError(f"the cost of {format_pddl(action)} may depend on the state. Use sample or outcomes.")
        if any(part.costs for part in self._operators[action[0]].rest.parts()):
            raise OptionError(f"the cost of {format_pddl(action)} depends on its outcome. Use sample or outcomes.")
        return self._own_cost(action)

    def state_of(self, atoms: Iterable[Atom]) -> State:
        """The state in which these atoms are true. They hold all the facts or none, and need not hold derived atoms."""
        given = frozenset(atom for atom in map(tuple, atoms) if not (atom and is_formula(str(atom[0]))))
        if not self.facts.isdisjoint(given) and (gone := self.facts - given):
            raise OptionError(
                f"{min(gone)!r} is missing, but no action changes it in the problem {self.problem.name}. "
                "Give all the static atoms or none. If it no longer holds, make a world from a problem without it."
            )
        self._load(given - self.facts)
        return self._loaded

    def is_goal(self, state: State) -> bool:
        state = self._whole(state)
        return self._goal_is_possible and self._wanted <= state and self._unwanted.isdisjoint(state)

    def holds(self, state: State, literal: Literal) -> bool:
        """Whether a ground literal is true in `state`."""
        atom = literal.atom
        if is_computed(atom[0]):
            self._load(state)
            return bool(self._compute(atom)) == literal.positive
        true = atom[1] == atom[2] if atom[0] == "=" else atom in state or atom in self.facts
        return true == literal.positive

    def open_goal(self, state: State) -> str | None:
        """A part of the goal that does not hold in `state`, as PDDL."""
        for atom, positive in self._task.goal:
            if not self.holds(state, Literal(atom, positive)):
                if atom[0] in self.problem.domain.predicates or atom[0] == "=":
                    return format_pddl(atom, positive)
                [axiom] = (each for each in self._task.axioms if each.predicate == atom[0])
                return format_formula(substituted(axiom.body, dict(zip(axiom.head, atom, strict=True)))[-1])
        return None

    def _seed(self, action: Atom, rng: Random | None) -> int:
        if not action or action[0] not in self._random:
            return 0
        if rng is None:
            raise OptionError(f"the outcome of {format_pddl(action)} is random. Give a random.Random to draw it with.")
        return rng.getrandbits(63)

    def _step(self, state: State, action: Atom, seed: int) -> State:
        self._load(state)
        row = self._space.actions.row(action)
        if row is None or (changed := self._space.apply(row, seed)) is None:
            raise self._refusal(action)
        self._loaded = self._space.named(changed) ^ self._loaded  # Python copies the right set, and walks the left.
        return self._loaded

    def _transition(self, action: Atom, after: State, reward: float, cost: float) -> Transition:
        return Transition(after, reward + self.problem.goal_reward * self.is_goal(after), cost + self._own_cost(action))

    def _own_cost(self, action: Atom) -> float:
        operator = self._operators[action[0]]
        if not operator.cost_terms:
            return operator.cost
        binding = dict(zip(operator.variables, action[1:], strict=True))
        return operator.cost + sum(
            self._task.values[Literal(term).ground(binding).atom] for term in operator.cost_terms
        )

    def _whole(self, state: State) -> State:
        """With the derived atoms that follow from the others."""
        if not self._task.axioms:
            return state
        self._load(state)
        return self._loaded

    def _load(self, state: State) -> None:
        """Bring the store to `state`."""
        if state is self._loaded:
            return
        state = frozenset(state)
        changed = state ^ self._loaded
        for atom in changed:
            if not self._can_change(atom):
                raise OptionError(f"{atom!r} is not an atom that can change in the problem {self.problem.name}.")
        if self._task.changing:
            terms = Counter(atom[:-1] for atom in state if has_value(atom))
            for term in (term for term, count in terms.items() if count > 1):
                raise OptionError(f"the state gives {format_pddl(term)} several values.")
        self._loaded = state
        if changed and len(derived := self._space.change(changed)):
            self._loaded = self._space.named(derived) ^ self._loaded

    def _can_change(self, atom: Atom) -> bool:
        if atom and has_value(atom):
            is_known = atom[0] in self._task.changing and self._space.predicates.row(stored(atom[:-1])) is not None
            return is_known and is_reward(atom[-1])
        return self._space.predicates.row(atom) is not None and atom[0] in self._task.fluents

    def _refusal(self, action: Atom) -> IllegalActionError:
        return IllegalActionError(f"{format_pddl(action)} is not applicable: {self._obstacle(action)}")

    def _obstacle(self, action: Atom) -> str:
        """Why `action` is not applicable in the state last used."""
        problem = self.problem
        name, *objects = action or ("",)
        if name not in problem.domain.schemas:
            return f"unknown action {quote(name)}.{suggest(name, problem.domain.schemas)}"
        schema = problem.domain.schemas[name]
        if len(objects) != len(schema.parameters):
            return f"{quote(name)} takes {counted(len(schema.parameters), 'argument')}, not {len(objects)}."
        for obj, admitted in zip(objects, schema.parameters.values(), strict=True):
            if obj not in problem.objects:
                return f"unknown object {quote(obj)}.{suggest(obj, problem.objects)}"
            if admitted.isdisjoint(problem.objects[obj]):
                return f"{quote(obj)} is not of type {format_type(admitted)}."
        binding = dict(zip(schema.parameters, objects, strict=True))
        valued = {*problem.values, *split_values(self._loaded)[1], (TOTAL_COST,), (TOTAL_TIME,)}
        missing = MissingValues(problem, valued, self._is_true)
        for part in substituted(schema.precondition, binding):
            if not self._is_true(part):
                term = next(missing.in_condition((part,)), None)
                return f"{format_formula(part)} does not hold{f': {format_pddl(term)} has no value' if term else ''}."
        if term := next(missing.in_effect(schema.effect, binding), None):
            return f"its effect reads {format_pddl(term)}, which has no value. Give it one in the problem's :init."
        if schema.effect.functions:
            return "its effect divides by 0, updates one number in two ways, or reads a function without a value."
        return "its cost or reward divides by 0, or has no value in the problem's :init."

    def _is_true(self, formula: Formula) -> bool:
        if isinstance(formula, Literal):
            return self.holds(self._loaded, formula)
        return holds(self._space.store, self._space.predicates, formula)


def load(domain: PathLike, problem: PathLike) -> Simulator:
    """A simulator for a domain file and a problem file."""
    return Simulator(read_problem(problem, read_domain(domain)))
