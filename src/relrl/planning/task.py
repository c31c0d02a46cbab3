"""A planning task: action schemas, objects, an initial state and a goal."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

from relrl.base.arrays import Floats
from relrl.logic.arithmetic import STORED, bounds, expression_of, functions_of, is_computed, stored
from relrl.logic.atoms import Action, Atom, State, has_value, split_values, with_value
from relrl.logic.effects import NOTHING, Amount, Effect
from relrl.logic.formulas import Axiom, Conjunction, literals_in
from relrl.logic.queries import Literal
from relrl.logic.vocabulary import is_formula

Figures = TypeVar("Figures", float, Floats)


class Resource(NamedTuple):
    """What the moves along a track use up. `planning.resources` finds it."""

    predicate: str
    position: int
    amount: Atom
    """Computed: how much there is. Its one variable is the owner; or if there are `levels`, the present level."""
    levels: tuple[str, int] | None = None
    """If it is a chain of objects: the predicate that holds the present one, and where."""

    @property
    def track(self) -> tuple[str, int]:
        return self.predicate, self.position


class Gauge(NamedTuple):
    """How an operator bears on a resource, in its own terms."""

    resource: Resource
    owner: str | None
    place: str
    """Where the owner is afterwards."""
    use: Atom
    """Computed: by how much the operator lowers the amount."""
    refills: bool = False
    before: str | None = None
    after: str | None = None
    """The variables for the levels. The second is left out unless it follows from the first."""


@dataclass(frozen=True)
class Operator:
    name: str
    variables: tuple[str, ...]
    precondition: tuple[Literal, ...]
    """Each variable is in a positive literal with one term, such as that of its type."""
    adds: tuple[Atom, ...]
    deletes: tuple[Atom, ...]
    cost: float = 1.0
    cost_terms: tuple[Atom, ...] = ()
    """Static or computed atoms, whose values are added to `cost`."""
    guard: Conjunction = ()
    """The parts of the precondition that are not literals."""
    rest: Effect = NOTHING
    """What it does beside the above: its rewards and updates, and what depends on conditions or chance."""
    gauge: Gauge | None = None
    tries: float = 1.0
    """If it stands for trying until it works, how often that is on average. Its costs are those of all the tries."""
    intended: "Operator | None" = None
    """If it is a move that may slip, the move that it is with good luck."""

    @property
    def action(self) -> Action:
        return Action(self.name, len(self.variables))

    def atoms(self) -> Iterator[Atom]:
        """All that it names, anywhere."""
        yield from self.adds + self.deletes + self.cost_terms
        yield from (atom for atom, _ in literals_in(sum(self.rest.conditions, self.precondition + self.guard)))
        for part in self.rest.parts():
            yield from part.adds + part.deletes
            yield from (each for each in part.costs + part.rewards + part.penalties if isinstance(each, tuple))
            yield from (each for update in part.updates for each in (stored(update.target), update.amount))
        if self.gauge:
            yield from (self.gauge.resource.amount, self.gauge.use)


@dataclass(frozen=True)
class Task:
    """A problem whose dynamics can be read."""

    operators: Sequence[Operator]
    """In the order of their names."""
    arities: Mapping[str, int]
    objects: Collection[str]
    init: Collection[Atom]
    goal: Sequence[Literal]
    values: Mapping[Atom, float]
    """Those of the functions at the start, by their `stored` terms."""
    unit_cost: float = 1.0
    """The cost of a typical action."""
    free_cost: float = 1.0
    """What a learner charges for an action that costs nothing, so that it is not taken in vain."""
    axioms: Sequence[Axiom] = ()
    goal_reward: float = 1.0
    metric: Atom | None = None
    """Computed: a plan's cost, from the state that it ends in. The operators' own costs are then 0."""
    tallies: frozenset[str] = frozenset()
    """The functions whose updates are left out, since only the metric reads them."""
    with_all_luck: "Task | None" = field(default=None, compare=False, repr=False)
    """If it is determinised in part: the task without that."""

    @cached_property
    def derived(self) -> set[str]:
        return {axiom.predicate for axiom in self.axioms}

    @cached_property
    def fluents(self) -> set[str]:
        """The predicates that actions change, the derived ones, and those that are computed from what changes."""
        plain = {atom[0] for operator in self.operators for atom in operator.adds + operator.deletes}
        plain |= {name for name in self.computed if not self.changing.isdisjoint(functions_of(name))}
        return plain.union(self.derived, *(operator.rest.predicates for operator in self.operators))

    @cached_property
    def computed(self) -> list[str]:
        return [*filter(is_computed, self.arities)]

    @cached_property
    def changing(self) -> set[str]:
        """The functions that actions change."""
        return set[str]().union(*(operator.rest.functions for operator in self.operators))

    @cached_property
    def numeric_goals(self) -> list[tuple[Atom, Literal]]:
        """The derived goals that are one comparison, each with that."""
        heads = {each.predicate: each for each in self.axioms} if self.computed else {}
        found = []
        for atom, positive in self.goal:
            if positive and (axiom := heads.get(atom[0])) and is_formula(atom[0]):
                body = axiom.body[-1]
                if isinstance(body, Literal) and is_computed(body.atom[0]):
                    found.append((atom, body.ground(dict(zip(axiom.head, atom, strict=True)))))
        return found

    @cached_property
    def state(self) -> State:
        """Of the start: the atoms that actions can change, and the values."""
        atoms = [atom for atom in self.init if atom[0] in self.fluents]
        for (name, *terms), value in self.values.items() if self.changing else ():
            if (function := name.removeprefix(STORED)) in self.changing:
                atoms.append(with_value((function, *terms), value))
        return frozenset(atoms)

    def starting_in(self, atoms: Iterable[Atom]) -> "Task":
        """The same task from where these atoms are true, the static ones among them. Derived ones are left out."""
        plain, values = split_values(atoms)
        init = [atom for atom in plain if atom[0] not in self.derived]
        return replace(self, init=init, values={**self.values, **{stored(term): values[term] for term in values}})

    def basic(self, atoms: State) -> State:
        """Without derived atoms, and the values that make no difference to a plan."""
        if not (self.axioms or self.values):
            return atoms
        return frozenset(
            each for each in atoms if (each[0] in self.changing if has_value(each) else each[0] not in self.derived)
        )

    def charge(self, cost: Figures, steps: Figures, reward: Figures) -> Figures:
        """For a run, in typical actions. Where rewards are the costs, all of them count, and each step a little."""
        if self.is_for_reward or not self.has_rewards:
            return cost
        return (self.free_cost * steps - reward) / self.unit_cost

    def atoms(self) -> Iterator[Atom]:
        """All that its metric, operators and axioms name."""
        yield from filter(None, [self.metric])
        for operator in self.operators:
            yield from operator.atoms()
        for axiom in self.axioms:
            yield from (axiom.head, *(atom for atom, _ in literals_in(axiom.body)))

    def with_computed(self) -> "Task":
        """With just those computed predicates among its `arities` that it names."""
        arities = {name: arity for name, arity in self.arities.items() if not is_computed(name)}
        return replace(
            self, arities=arities | {atom[0]: len(atom) - 1 for atom in self.atoms() if is_computed(atom[0])}
        )

    @cached_property
    def is_strips(self) -> bool:
        compares = any(is_computed(atom[0]) for each in self.operators for atom, _ in each.precondition)
        return self.is_strips_with_numbers and not (self.axioms or self.changing or self.metric or compares)

    @cached_property
    def is_strips_with_numbers(self) -> bool:
        is_plain = all(not each.guard and replace(each.rest, updates=()) == NOTHING for each in self.operators)
        return is_plain and self.derived <= {goal[0] for goal, _ in self.numeric_goals}

    @cached_property
    def is_random(self) -> bool:
        return any(operator.rest.is_random for operator in self.operators)

    @cached_property
    def has_luck(self) -> bool:
        """Whether its world has random outcomes, be it only in the number of tries."""
        return self.is_random or any(operator.tries > 1 for operator in self.operators)

    @cached_property
    def has_rewards(self) -> bool:
        return any(operator.rest.has_rewards for operator in self.operators)

    @cached_property
    def is_for_reward(self) -> bool:
        """Whether the reward is the objective: an effect can gain, or the goal loses. If not, the goal comes first."""
        parts = (part for operator in self.operators for part in operator.rest.parts())
        return self.goal_reward < 0 or any(
            self._most(part.rewards, 1) + self._most(part.penalties, -1) > 0 for part in parts
        )

    def _most(self, amounts: Sequence[Amount], sign: int) -> float:
        """The most that the amounts can add up to, with this sign."""
        expressions = (
            each if isinstance(each, float) else expression_of(each) if is_computed(each[0]) else each
            for each in amounts
        )
        return sum(max(sign * end for end in bounds(each, self._range_of)) for each in expressions)

    def _range_of(self, term: Atom) -> tuple[float, float]:
        """A function that changes is taken to stay at 0 or above, if it starts so."""
        name = term[0].removeprefix(STORED)
        values = [value for atom, value in self.values.items() if atom[0] == STORED + name] or [0.0]
        if name in self.changing:
            return 0.0 if min(values) >= 0 else -math.inf, math.inf
        return min(values), max(values)

    def operator(self, action: Atom) -> Operator:
        return next(each for each in self.operators if each.name == action[0])

    def successor(self, state: State, action: Atom) -> State:
        """The state after the adds and deletes of an applicable action, if it does not slip."""
        operator = (written := self.operator(action)).intended or written
        binding = dict(zip(operator.variables, action[1:], strict=True))
        deletes, adds = (
            {Literal(atom).ground(binding).atom for atom in part} for part in (operator.deletes, operator.adds)
        )
        return state - deletes | adds
