"""A task's state space, lifted: one present state, the actions that apply in it, and trying and taking them."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from relrl.base.arrays import Flags, Ints, with_room
from relrl.base.bundles import Bundle
from relrl.base.errors import LimitError
from relrl.base.kernels import callback, kernel, routine
from relrl.base.memory import spare_memory
from relrl.base.numba_internals import address_of, call_at
from relrl.logic.arithmetic import STORED, stored
from relrl.logic.atoms import Atom, State, has_value, with_value
from relrl.logic.interpreter import ATOMS, collect, supply
from relrl.logic.join import Matcher
from relrl.logic.store import toggle
from relrl.logic.symbols import Symbols
from relrl.logic.values import load_values
from relrl.planning.dynamics import EFFECT, INTENDED, Dynamics, applicable, new_dynamics, rederived, take
from relrl.planning.lifted_state import LiftedState, change, key_of
from relrl.planning.relaxed_plan import RelaxedPlan, relaxed_plan_of
from relrl.planning.strips import NOT_APPLICABLE, Schemas, apply_action, compile_operators
from relrl.planning.task import Task

MAX_ACTIONS = 5_000_000
MAX_RELAXED = 1_000_000
BYTES_PER_RELAXED = 600
"""Its tables are made in one piece, so their size must be foreseen."""
ROOM_PER_CHANGE = 4
"""New atoms: the one that changes, and those that an observer keeps about it."""
CRAMPED = -2


@dataclass(eq=False, init=False)
class StateSpace(Bundle):
    """An action is a row: its operator, then its objects. Use an instance from one thread at a time.

    Kernels cannot allocate. Where `has_room` is false, an attempt may have failed for that: `grow`, and repeat it.
    """

    state: LiftedState
    schemas: Schemas
    dynamics: Dynamics
    initial: Flags  # [atom], for those that the store began with
    tried: Ints  # The first `length` are the actions last tried,
    delta: Ints  # and the first `changes` the atoms that they change.
    own_predicates: int
    length: int = 0
    changes: int = 0
    next_key: int = 0  # The key of the state that they lead to.
    seed: int = 0  # Decides their luck.
    most_atoms: int = 0  # That one attempt can add to the store.
    on_machine: int = 0  # If the task is more than STRIPS, the address of `_attempt_on_machine`.

    def __init__(self, task: Task, observed: Sequence[int] = ()) -> None:
        """`observed` are the arities of an observer's own predicates, which follow the task's in the store."""
        self.task, self.predicates = task, Symbols(task.arities, task.objects)
        self.actions = Symbols({each.name: len(each.variables) for each in task.operators}, task.objects)
        symbols, goals = self.predicates, sorted({literal for literal in task.goal if literal.atom[0] != "="})
        wanted, unwanted = (symbols.rows(atom for atom, sign in goals if sign == each) for each in (True, False))
        self.state = LiftedState([*symbols.arities, *observed], len(symbols.objects), wanted, unwanted)
        self.state.open_goals += sum((atom[1] == atom[2]) != sign for atom, sign in task.goal if atom[0] == "=")
        rows = symbols.rows(task.init)
        change(self.state, self.state.numbers(rows[np.lexsort(rows.T)]))  # A set's order differs between processes.
        self.store, self.own_predicates = self.state.store, len(symbols.names)
        values = load_values(self.store, symbols, task.values, {STORED + name for name in task.changing})
        self.state.reserve(0)
        change(self.state, values)
        self.schemas = compile_operators(task.operators, symbols)
        self.dynamics = new_dynamics(task, self.store, symbols)
        self._derive()
        self.initial, self.delta = self.store.true[: self.store.atoms + 1].copy(), np.zeros(0, np.int32)
        self.tried = np.zeros((0, self.actions.width), np.int32)
        self.__post_init__()
        if not task.is_strips:
            self.on_machine = address_of(_attempt_on_machine, self, self.tried)
        self._atoms: dict[int, Atom] = {}
        self.relaxed: list[RelaxedPlan | None] = []  # Empty until someone has asked.
        self.allow_steps(1)

    def allow_steps(self, steps: int) -> None:
        """Let an attempt have that many actions."""
        changes = steps * max((len(each.adds + each.deletes) for each in self.task.operators), default=0)
        self.tried, self.delta = with_room(self.tried, steps), with_room(self.delta, 1 + changes)
        self.most_atoms = ROOM_PER_CHANGE * changes
        self.grow()

    def grow(self) -> None:
        self.state.reserve(self.most_atoms)
        if self.on_machine:
            supply(self.dynamics.machine, self.store)
            self.state.reserve(0)
            if len(self.delta) < len(self.store.rows):
                self.delta = with_room(self.delta, len(self.store.rows))

    def applicable(self) -> Ints:
        """The applicable actions, sorted."""
        if (rows := self._matcher.matches(self.store, MAX_ACTIONS)) is None:
            raise LimitError(f"a state has more applicable actions than the limit of {MAX_ACTIONS:,}.")
        has_guards = self.on_machine and any(operator.guard for operator in self.task.operators)
        return rows[applicable(self.store, self.dynamics, rows)] if has_guards else rows

    def apply(self, action: Ints, seed: int = 0) -> Ints | None:
        """Take the action, and return the atoms that it has changed. None if it is not applicable."""
        while (changes := _apply(self, action, seed)) == CRAMPED:
            self.grow()
        return None if changes == NOT_APPLICABLE else self.delta[:changes]

    def change(self, atoms: Collection[Atom]) -> Ints:
        """Toggle these atoms. The derived ones then follow from the others; returns those that changed for that."""
        plain, valued = ([atom for atom in sorted(atoms) if has_value(atom) == each] for each in (False, True))
        change(self.state, self.state.numbers(self.predicates.rows(plain)))
        if valued:
            terms = self.predicates.rows(stored(atom[:-1]) for atom in valued)
            change(self.state, self.state.value_numbers(terms, [float(atom[-1]) for atom in valued]))
        return self._derive()

    def named(self, atoms: Ints) -> State:
        numbers, known = atoms.tolist(), self._atoms
        known |= {each: self._name(each) for each in numbers if each not in known}
        return frozenset(map(known.__getitem__, numbers))

    def differences(self) -> State:
        """The atoms in which the present state differs from the initial one."""
        differs = self.store.true[: self.store.atoms + 1].copy()
        differs[: len(self.initial)] ^= self.initial
        return self.named(np.flatnonzero(differs & (self.store.rows[: len(differs), 0] < self.own_predicates)))

    def relaxed_plan(self, most_actions: int = MAX_RELAXED) -> RelaxedPlan | None:
        """None if the task had too many ground actions for the first who asked."""
        if not self.relaxed:
            most_actions = int(min(most_actions, spare_memory() / BYTES_PER_RELAXED))
            self.relaxed.append(relaxed_plan_of(self.task, self.store, self.predicates, most_actions))
            self.grow()
        return self.relaxed[0]

    @contextmanager
    def relaxed_plan_paused(self) -> Iterator[None]:
        """Meanwhile, it stays as it was last found."""
        plans = [*filter(None, self.relaxed)]
        try:
            for plan in plans:
                plan.is_paused = True
            yield
        finally:
            for plan in plans:
                plan.is_paused = False

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.schemas.preconditions, self.actions.width - 1)

    def _name(self, number: int) -> Atom:
        name, *terms = atom = self.predicates.atom(self.store.rows[number].tolist())
        if not self.store.terms[number]:
            return atom
        return with_value((name.removeprefix(STORED), *terms), float(self.store.values[number]))

    def _derive(self) -> Ints:
        if not self.task.axioms:
            return np.zeros(0, np.int32)
        atoms = rederived(self.store, self.dynamics)
        self.state.reserve(0)
        change(self.state, atoms)
        return atoms


@kernel
def has_room(space: StateSpace) -> bool:
    store = space.state.store
    return bool(store.atoms + space.most_atoms < len(store.rows) and not space.dynamics.machine.lacks)


@routine
def reset(space: StateSpace) -> None:
    """Go back to the initial state."""
    store = space.state.store
    for atom in range(1, store.atoms + 1):
        was_true = atom < len(space.initial) and space.initial[atom]
        if store.true[atom] != was_true and store.rows[atom, 0] < space.own_predicates:
            space.delta[0] = atom
            change(space.state, space.delta[:1])


@routine
def attempt(space: StateSpace, action: Ints, start: int) -> bool:
    """Whether the action applies after the first `start` of `tried`. The changes are noted, and not made."""
    for column in range(space.tried.shape[1]):
        space.tried[start, column] = action[column] if column < len(action) else 0
    space.length, space.changes, space.next_key = start + 1, 0, space.state.key
    if space.on_machine:
        call_at(space.on_machine, space, space.tried[: space.length])
    else:
        _attempt_strips(space)
    for atom in space.delta[: max(space.changes, 0)]:
        space.next_key ^= key_of(atom)
    return space.changes != NOT_APPLICABLE


@kernel
def _attempt_strips(space: StateSpace) -> None:
    store, changes = space.state.store, 0
    for step in range(space.length):
        space.changes = apply_action(store, space.schemas, space.tried[step], space.state.row, space.delta, changes)
        if space.changes == NOT_APPLICABLE:
            break
        changes = space.changes
    for index in range(changes):
        toggle(store, space.delta[index])


@callback
def _attempt_on_machine(space: StateSpace, actions: Ints) -> None:
    """Whether they apply is judged without slips. A slip then ends them where the next one does not apply."""
    store, dynamics, machine = space.state.store, space.dynamics, space.dynamics.machine
    taken, changes, last = True, 0, len(actions) - 1
    for slipping in range(2 if dynamics.lets_slip and last else 1):
        if taken:
            dynamics.reward, dynamics.cost, space.length = 0.0, 0.0, 0
            for step in range(len(actions)):
                effect = EFFECT if slipping or step == last else INTENDED
                if not take(store, dynamics, actions[step], effect, space.seed + last - step):
                    break
                space.length += 1
            taken, changes = slipping > 0 or space.length == len(actions), collect(store, machine, space.delta)
    if store.atoms + ROOM_PER_CHANGE * changes >= len(store.rows) and not machine.lacks:
        machine.lacks = ATOMS
    space.changes = changes if taken and not machine.lacks else NOT_APPLICABLE


@routine
def _apply(space: StateSpace, action: Ints, seed: int) -> int:
    space.seed = seed
    if not has_room(space):
        return CRAMPED
    if attempt(space, action, 0):
        change(space.state, space.delta[: space.changes])
    return CRAMPED if space.dynamics.machine.lacks else space.changes
