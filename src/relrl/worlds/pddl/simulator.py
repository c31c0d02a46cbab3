"""The lifted simulator: pure functions on immutable states, over a store that is changed in place."""

from collections.abc import Sequence

import numpy as np

from relrl.base.errors import IllegalActionError, LimitError, counted, quote, suggest
from relrl.base.files import PathLike
from relrl.logic.atoms import Atom, State
from relrl.logic.matcher import Matcher
from relrl.logic.operators import NOT_APPLICABLE, apply_action, compile_operators
from relrl.logic.queries import Literal
from relrl.logic.store import new_store, reserve, toggle_rows
from relrl.logic.symbols import AtomList, Symbols
from relrl.worlds.pddl.domain import read_domain
from relrl.worlds.pddl.problem import read_problem
from relrl.worlds.pddl.syntax import Problem, format_pddl, format_type
from relrl.worlds.pddl.tasks import task_of

MAX_ACTIONS = 5_000_000


class Simulator:
    """One problem's dynamics. Use an instance from one thread at a time.

    A state holds the atoms of the predicates that actions change; the other true atoms are `facts`. Going on
    from the state last used is quickest. Any other state costs one comparison with it.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        task = task_of(problem)
        self._fluents = task.fluents
        self.initial: State = frozenset(atom for atom in problem.init if atom[0] in self._fluents)
        self.facts: State = problem.init - self.initial

        changing = [literal for literal in problem.goal if literal.atom[0] in self._fluents]
        self._wanted = frozenset(atom for atom, positive in changing if positive)
        self._unwanted = frozenset(atom for atom, positive in changing if not positive)
        self._static_goals_hold = all(
            self.holds(self.initial, literal) for literal in problem.goal if literal.atom[0] not in self._fluents
        )

        self._predicates = Symbols(task.arities, task.objects)
        self._actions = Symbols({each.name: len(each.variables) for each in task.operators}, task.objects)
        self._schemas = compile_operators(task.operators, self._predicates)
        self._matcher = Matcher(self._schemas.preconditions, self._actions.width - 1)
        self._row = np.zeros(self._predicates.width + 2, np.int32)
        self._delta = np.zeros(max((len(e.adds + e.deletes) for e in task.operators), default=0), np.int32)
        self._atoms: dict[int, Atom] = {}

        rows = self._predicates.rows(task.init)
        self._store = new_store(self._predicates.arities, len(task.objects))
        reserve(self._store, len(rows))
        toggle_rows(self._store, rows)
        self._loaded = self.initial

    def actions(self, state: State) -> Sequence[Atom]:
        """The applicable actions, sorted."""
        self._load(state)
        rows = self._matcher.matches(self._store, MAX_ACTIONS)
        if rows is None:
            raise LimitError(
                f"a state of {self.problem.name} has more applicable actions than the limit of {MAX_ACTIONS:,}."
            )
        return AtomList(self._actions, rows)

    def apply(self, state: State, action: Atom) -> State:
        """The state after `action`. An atom that it both deletes and adds stays true."""
        self._load(state)
        changes = NOT_APPLICABLE
        if (row := self._actions.row(action)) is not None:
            reserve(self._store, len(self._delta))
            changes = apply_action(self._store, self._schemas, row, self._row, self._delta, 0)
        if changes == NOT_APPLICABLE:
            raise IllegalActionError(f"{format_pddl(action)} is not applicable: {self._obstacle(state, action)}")
        self._loaded = frozenset(map(self._atom, self._delta[:changes].tolist())) ^ self._loaded
        return self._loaded

    def cost(self, action: Atom) -> float:
        """What an applicable action adds to the plan's cost."""
        if not self.problem.minimises_cost:
            return 1.0
        schema = self.problem.domain.schemas[action[0]]
        binding = dict(zip(schema.parameters, action[1:], strict=True))
        return float(
            sum(
                self.problem.values[Literal(cost).ground(binding).atom] if isinstance(cost, tuple) else cost
                for cost in schema.effect.costs
            )
        )

    def is_goal(self, state: State) -> bool:
        return self._static_goals_hold and self._wanted <= state and self._unwanted.isdisjoint(state)

    def holds(self, state: State, literal: Literal) -> bool:
        """Whether a ground literal is true in `state`."""
        atom = literal.atom
        true = atom[1] == atom[2] if atom[0] == "=" else atom in state or atom in self.facts
        return true == literal.positive

    def _load(self, state: State) -> None:
        """Bring the store to `state`."""
        if state is self._loaded:
            return
        state = frozenset(state)
        changed = state ^ self._loaded
        for atom in changed:
            if atom[0] not in self._fluents or self._predicates.row(atom) is None:
                raise ValueError(f"{atom!r} is not an atom that can change in the problem {self.problem.name}.")
        reserve(self._store, len(changed))
        toggle_rows(self._store, self._predicates.rows(changed))
        self._loaded = state

    def _atom(self, number: int) -> Atom:
        if number not in self._atoms:
            self._atoms[number] = self._predicates.atom(self._store.rows[number].tolist())
        return self._atoms[number]

    def _obstacle(self, state: State, action: Atom) -> str:
        """Why `action` is not applicable."""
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
        for literal in schema.precondition:
            if not self.holds(state, ground := literal.ground(binding)):
                return f"{format_pddl(*ground)} does not hold."
        return "its cost has no value in the problem's :init."


def load(domain: PathLike, problem: PathLike) -> Simulator:
    """A simulator for a domain file and a problem file."""
    return Simulator(read_problem(problem, read_domain(domain)))
