"""What the reader makes of a domain and a problem. All names are in lower case."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random
from typing import Self

from relrl.logic.arithmetic import Numeric, expression_of, format_numeric, functions_of, is_computed
from relrl.logic.atoms import Atom, State, split_values
from relrl.logic.effects import Chance, Effect
from relrl.logic.formulas import FALSE, Axiom, Conjunction, Either, Formula, Quantified, Type, literals_in

OBJECT = "object"
TOTAL_COST, TOTAL_TIME, REWARD = "total-cost", "total-time", "reward"


@dataclass(frozen=True)
class Schema:
    name: str
    parameters: dict[str, Type]
    precondition: Conjunction
    effect: Effect


@dataclass(frozen=True)
class Domain:
    name: str
    types: dict[str, frozenset[str]]
    """Each type with itself and all the types above it."""
    constants: dict[str, frozenset[str]]
    """Each constant with all the types that it belongs to."""
    predicates: dict[str, tuple[Type, ...]]
    functions: dict[str, tuple[Type, ...]]
    derived: dict[str, list[Axiom]] = field(default_factory=dict)
    schemas: dict[str, Schema] = field(default_factory=dict)

    @cached_property
    def overlaps(self) -> dict[str, frozenset[str]]:
        """For each type, the types that an object of it may also belong to."""
        overlaps: defaultdict[str, set[str]] = defaultdict(set)
        for above in self.types.values():
            for name in above:
                overlaps[name] |= above
        return {name: frozenset(others) for name, others in overlaps.items()}

    @cached_property
    def fluents(self) -> set[str]:
        """The predicates that actions change, and the derived ones."""
        return set(self.derived).union(*(schema.effect.predicates for schema in self.schemas.values()))

    @cached_property
    def changing(self) -> set[str]:
        """The functions that actions update."""
        return set[str]().union(*(schema.effect.functions for schema in self.schemas.values()))

    @cached_property
    def read(self) -> set[str]:
        """The functions that conditions and updates read."""
        conditions = [axiom.body for axioms in self.derived.values() for axiom in axioms]
        amounts = set[str]()
        for schema in self.schemas.values():
            conditions += [schema.precondition, *schema.effect.conditions]
            amounts.update(*(functions_of(each.amount[0]) for part in schema.effect.parts() for each in part.updates))
        return amounts.union(*map(functions_in, conditions))

    @property
    def rewarded(self) -> set[str]:
        """The functions that rewards read."""
        parts = (part for schema in self.schemas.values() for part in schema.effect.parts())
        names = {each[0] for part in parts for each in part.rewards + part.penalties if isinstance(each, tuple)}
        return set[str]().union(*(functions_of(name) if is_computed(name) else {name} for name in names))

    @property
    def has_rewards(self) -> bool:
        return any(schema.effect.has_rewards for schema in self.schemas.values())

    @property
    def is_random(self) -> bool:
        return any(schema.effect.is_random for schema in self.schemas.values())


@dataclass(frozen=True)
class Problem:
    name: str
    domain: Domain
    objects: dict[str, frozenset[str]]
    """Each object, the domain's constants too, with all the types that it belongs to."""
    init: State
    values: dict[Atom, float]
    """The values of the functions at the start."""
    goal: Conjunction
    minimises_cost: bool
    """Without `(:metric minimize (total-cost))`, every action costs 1."""
    maximises_reward: bool = False
    """If not, the rewards of effects do not count."""
    goal_reward: float = 1.0
    initial_cost: float = 0.0
    """What a plan costs before its first action."""
    metric: Numeric | None = None
    """What to minimise, by its value after the plan, unless that is the plain `total-cost`."""
    chances: tuple[Chance, ...] = ()
    """The random part of the initial state. Each adds the atoms of one outcome, of which some may give values."""

    def drawn(self, rng: Random) -> Self:
        """The problem with one of its initial states."""
        return self.starting_with(self.draw(rng))

    def draw(self, rng: Random) -> State:
        outcomes = (rng.choices(each.effects, each.probabilities)[0] for each in self.chances)
        return frozenset(atom for outcome in outcomes for atom in outcome.adds)

    def starting_with(self, drawn: State) -> Self:
        plain, values = split_values(drawn)
        return replace(self, init=self.init.union(plain), values=self.values | values, chances=())

    @cached_property
    def unsure(self) -> State:
        """The atoms that a draw may have."""
        return frozenset(atom for each in self.chances for outcome in each.effects for atom in outcome.adds)

    @property
    def has_goal(self) -> bool:
        return self.goal != FALSE

    @cached_property
    def tracks_cost(self) -> bool:
        """Whether `total-cost` is a number of the state like any other, and not just the sum of what actions cost."""
        domain, effects = self.domain, (part for each in self.domain.schemas.values() for part in each.effect.parts())
        terms = {cost[0] for effect in effects for cost in effect.costs if isinstance(cost, tuple)}
        used = domain.changing | domain.read | domain.rewarded | functions_in(self.goal) | terms
        return self.metric is not None or TOTAL_COST in used or not terms.isdisjoint(domain.changing)

    @property
    def objective(self) -> Numeric | None:
        """What gives a plan's cost from the state that it ends in, unless the actions' own costs add up to that."""
        return (TOTAL_COST,) if self.metric is None and self.minimises_cost and self.tracks_cost else self.metric

    def objects_of(self, admitted: Type) -> list[str]:
        return [name for name, kinds in self.objects.items() if not admitted.isdisjoint(kinds)]


def functions_in(condition: Conjunction) -> set[str]:
    return set[str]().union(*(functions_of(atom[0]) for atom, _ in literals_in(condition) if is_computed(atom[0])))


def format_pddl(atom: Atom, positive: bool = True) -> str:
    text = f"({' '.join(atom)})"
    return text if positive else f"(not {text})"


def format_formula(formula: Formula) -> str:
    if isinstance(formula, Either):
        return format_pddl(("or", *map(_format_conjunction, formula.options)))
    if isinstance(formula, Quantified):
        variables = " ".join(f"{variable} - {_format_type(admitted)}" for variable, admitted in formula.variables)
        return f"({'forall' if formula.universal else 'exists'} ({variables}) {_format_conjunction(formula.body)})"
    if is_computed(formula.atom[0]):
        text = format_numeric(expression_of(formula.atom))
        return text if formula.positive else f"(not {text})"
    return format_pddl(*formula)


def _format_conjunction(conjunction: Conjunction) -> str:
    parts = [*map(format_formula, conjunction)]
    return parts[0] if len(parts) == 1 else format_pddl(("and", *parts))


def _format_type(admitted: Type) -> str:
    return format_pddl(("either", *sorted(admitted))) if len(admitted) > 1 else min(admitted)
