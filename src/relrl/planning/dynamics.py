"""The steps of a task that is more than STRIPS, by the interpreter."""

from dataclasses import dataclass

import numpy as np

from relrl.base.arrays import Flags, Ints, as_int
from relrl.base.bundles import Bundle
from relrl.base.clock import checkpoint
from relrl.base.kernels import callback, kernel, routine
from relrl.base.numba_internals import address_of, call_at
from relrl.logic import calculator
from relrl.logic.bytecode import ADD, ASSIGN, COST, DELETE, PASS, REWARD, Compiler
from relrl.logic.calculator import operate
from relrl.logic.effects import Effect, combined
from relrl.logic.formulas import Formula
from relrl.logic.interpreter import ATOM, ATOMS, KIND, PARENT, TAKEN, Machine, collect, flip, is_update, run, supply
from relrl.logic.store import Store, first_atom, intern_value, value_of
from relrl.logic.symbols import Symbols
from relrl.planning.task import Task

PRECONDITION, EFFECT, INTENDED = range(3)
WORK_PER_CALL = 3_000_000  # Some tens of milliseconds, so that Ctrl-C and time limits are heard.


@dataclass(eq=False)
class Dynamics(Bundle):
    machine: Machine
    store: Store
    entries: Ints  # [operator, where the code of its PRECONDITION, EFFECT or INTENDED effect begins]
    derivation: int
    reward: float = 0.0  # Steps add to it,
    cost: float = 0.0  # and to this what they cost beyond their operator's own cost.
    may_change: int = 0  # Whether some outcome of the last step differs from the state before it.
    lets_slip: int = 0  # Whether the moves within a macro-action have their luck, or go as intended.
    updates: int = 0  # If numbers can change, the address of `_make_updates`.


def new_dynamics(task: Task, store: Store, symbols: Symbols) -> Dynamics:
    compiler, entries = Compiler(task.fluents), []
    for operator in () if task.is_strips else task.operators:
        slots = compiler.slots({}, operator.variables)
        test = compiler.test(operator.precondition + operator.guard, slots)
        versions = filter(None, (operator, operator.intended))
        effects = [compiler.effect(combined(Effect(each.adds, each.deletes), each.rest), slots) for each in versions]
        entries.append([test, effects[0], effects[-1]])
    derivation, derived = compiler.derivation(task.axioms), sorted(map(symbols.name_ids.__getitem__, task.derived))
    machine = Machine(compiler.finish(symbols), derived)
    dynamics = Dynamics(machine, store, np.array(entries, np.int64).reshape(-1, 3), derivation)
    if task.changing:
        dynamics.updates = address_of(_make_updates, dynamics, machine.events)
    return dynamics


def rederived(store: Store, dynamics: Dynamics) -> Ints:
    """The derived atoms that must change to fit the others."""
    machine = dynamics.machine
    while True:
        supply(machine, store)
        derive(store, dynamics)
        count = collect(store, machine, changed := np.empty_like(machine.queue))
        if not machine.lacks:
            return changed[:count]


def holds(store: Store, symbols: Symbols, formula: Formula) -> bool:
    """For a formula without free variables. It is compiled for this one test."""
    entry = (compiler := Compiler(())).test((formula,), {})
    machine = Machine(compiler.finish(symbols))
    answer = run(store, machine, entry)
    supply(machine, store)
    return answer


def applicable(store: Store, dynamics: Dynamics, actions: Ints) -> Flags:
    answers, done = np.zeros(len(actions), np.bool_), 0
    while done < len(actions):
        checkpoint()
        done = _test_actions(store, dynamics, actions, done, answers)
        supply(dynamics.machine, store)
    return answers


@routine
def _test_actions(store: Store, dynamics: Dynamics, actions: Ints, index: int, answers: Flags) -> int:
    machine = dynamics.machine
    pause = machine.work + WORK_PER_CALL
    while index < len(actions) and machine.work < pause and not machine.lacks:
        answers[index] = _admits(store, dynamics, actions[index])
        index += 1
    return index


@kernel
def _admits(store: Store, dynamics: Dynamics, action: Ints) -> bool:
    binding = dynamics.machine.binding
    for variable in range(min(len(action) - 1, len(binding))):
        binding[variable] = action[1 + variable]
    return run(store, dynamics.machine, dynamics.entries[action[0], PRECONDITION])


@routine
def take(store: Store, dynamics: Dynamics, action: Ints, effect: int, seed: int) -> bool:
    """Apply the action if it is applicable, with the outcome that `seed` picks. `collect` tells and undoes it."""
    machine = dynamics.machine
    if store.atoms >= len(machine.queue):
        machine.lacks = ATOMS
    machine.seed, machine.event_count, machine.events[0, TAKEN] = seed, 1, 1
    if not (_admits(store, dynamics, action) and run(store, machine, dynamics.entries[action[0], effect])):
        return False
    _apply_events(store, dynamics)
    if dynamics.updates:
        call_at(dynamics.updates, dynamics, machine.events[: machine.event_count])
    derive(store, dynamics)
    return not machine.lacks


@kernel
def _apply_events(store: Store, dynamics: Dynamics) -> None:
    machine, may_change = dynamics.machine, False
    for index in range(1, machine.event_count):
        event = machine.events[index]
        true = store.true[event[ATOM]]
        may_change |= (event[KIND] == ADD and not true) or (event[KIND] == DELETE and true and event[PARENT] > 0)
        dynamics.reward += machine.figures[index] if event[TAKEN] and event[KIND] == REWARD else 0.0
        dynamics.cost += machine.figures[index] if event[TAKEN] and event[KIND] == COST else 0.0
    # It must not depend on the outcome drawn, so a certain delete is undone only by a certain add.
    dynamics.may_change = may_change or _make_changes(store, machine, True) != 0
    _make_changes(store, machine, False)


@kernel
def _make_changes(store: Store, machine: Machine, only_certain: bool) -> int:
    """An atom that is both deleted and added stays true. Returns how many fewer atoms are true."""
    lost = 0
    for kind in (DELETE, ADD):
        for event in machine.events[1 : machine.event_count]:
            is_due = event[KIND] == kind and event[TAKEN] != 0 and not (only_certain and event[PARENT] > 0)
            if is_due and store.true[event[ATOM]] == (kind == DELETE):
                flip(store, machine, event[ATOM])
                lost += 1 if kind == DELETE else -1
    return lost


@callback
def _make_updates(dynamics: Dynamics, events: Ints) -> None:
    """The amounts were worked out before the step, so two increases of one term add up."""
    store, machine = dynamics.store, dynamics.machine
    for index in range(1, len(events)):
        kind, term = events[index, KIND], events[index, ATOM]
        if not is_update(kind):
            continue
        if store.atoms + 1 >= len(machine.queue):
            machine.lacks = ATOMS
            return
        before, amount = value_of(store, term), machine.figures[index]
        after = amount if kind == ASSIGN else operate(calculator.ADD, before, amount)
        dynamics.may_change |= after != before
        if after != before and events[index, TAKEN]:
            if store.current[term]:
                flip(store, machine, as_int(store.current[term]))
            if not np.isnan(after):
                flip(store, machine, intern_value(store, as_int(term), after))


@kernel
def derive(store: Store, dynamics: Dynamics) -> None:
    """Work out the derived atoms anew."""
    machine = dynamics.machine
    if dynamics.derivation != PASS:
        for predicate in machine.derived:
            while first_atom(store, predicate, 0, 0):
                flip(store, machine, first_atom(store, predicate, 0, 0))
        machine.queued = machine.taken = 0
        run(store, machine, dynamics.derivation)
