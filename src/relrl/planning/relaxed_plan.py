"""The relaxed plan of Hoffmann and Nebel's FF: what the task without deletes needs from any state.

It may count on any outcome of a chance, at the price of the tries that it takes. This is the only place where relrl
grounds a task, and nothing depends on its being possible.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from relrl.base.arrays import Flags, Floats, Ints
from relrl.base.bundles import Bundle
from relrl.base.clock import checkpoint
from relrl.base.heaps import Heap, pop, push
from relrl.base.kernels import kernel, routine
from relrl.logic.join import Matcher
from relrl.logic.queries import Literal, compile_conjunctions
from relrl.logic.store import Store, find, new_store, toggle_rows
from relrl.logic.symbols import Symbols
from relrl.planning.lifted_state import LiftedState
from relrl.planning.relaxed_operators import relaxed_operators
from relrl.planning.strips import ground_atoms
from relrl.planning.task import Operator, Task

MOST_COST = 1e12
PASSES = 5
"""Finding the actions may take this many times the work of listing as many as are allowed."""
NEEDED, URGENT = 0, 1
"""A false atom that the plan makes true; and one on the costliest way down from its cheapest goal."""
ALWAYS = 0
IN_PLAN = -1


@dataclass(eq=False)
class RelaxedPlan(Bundle):
    """Atoms have the store's numbers. The atom ALWAYS is true here, and pads the tables."""

    needs: Ints  # [action, literal]
    adds: Ints  # [action, literal]
    prices: Floats  # [action]
    need_counts: Ints  # [action]
    users: Ints  # The actions that need each atom,
    user_starts: Ints  # [atom]: from here. One more entry closes the last.
    atoms: Ints  # Those that are needed, added or wanted.
    is_goal: Flags  # [atom]
    waiting: Ints  # [action]: its needs that have no cost yet, or IN_PLAN
    costs: Floats  # [atom]: the sum of the prices on its cheapest way, shared ones counted again
    supporters: Ints  # [atom]: the last action of that way
    marks: Flags  # [atom, NEEDED or URGENT]
    heap: Heap
    key: int = -1  # That of the state which it was last found for.
    is_paused: int = 0  # If so, it stays as it is.
    estimate: float = 0.0  # The price of the relaxed plan. If it is infinite, the state is a dead end.


@cache
def no_relaxed_plan() -> RelaxedPlan:
    none = np.zeros((0, 1), np.int32)
    return _tables(none, none, np.zeros(0), np.zeros(0, np.int32), 0)


def relaxed_plan_of(task: Task, store: Store, symbols: Symbols, most_actions: int) -> RelaxedPlan | None:
    """None if the task has too many actions. The store gets a number for each of their atoms."""
    operators = list(relaxed_operators(task))
    if (rows := _reachable_actions(task, operators, symbols, most_actions)) is None:
        return None
    fluents = task.fluents
    needs = [
        (each.variables, [one for one in each.precondition if one.positive and one.atom[0] in fluents])
        for each in operators
    ]
    tables = [ground_atoms(store, compile_conjunctions(part, symbols), rows) for part in (needs, _adds(operators))]
    prices = np.array([operator.cost for operator in operators])[rows[:, 0]]
    wanted = symbols.rows(atom for atom, positive in task.goal if positive and atom[0] in fluents)
    return _tables(tables[0], tables[1], prices, np.array([find(store, row) for row in wanted], np.int32), store.atoms)


def _adds(operators: list[Operator]) -> list[tuple[tuple[str, ...], list[Literal]]]:
    return [(operator.variables, [*map(Literal, operator.adds)]) for operator in operators]


def _reachable_actions(task: Task, operators: list[Operator], symbols: Symbols, most: int) -> Ints | None:
    """A superset of them, by passes that each add what the actions so far make true.

    Changing atoms of one object are taken as true, which saves a pass for each step of a way. If there are still too
    many passes, all changing atoms are.
    """
    fluents, store = task.fluents, new_store(symbols.arities, len(symbols.objects))

    def matcher(heeds: Callable[[Literal], bool]) -> Matcher:
        queries = [
            (each.variables, [one for one in each.precondition if one.atom[0] not in fluents or heeds(one)])
            for each in operators
        ]
        return Matcher(compile_conjunctions(queries, symbols), max((len(each) for each, _ in queries), default=0))

    strict = matcher(lambda one: one.positive and len(one.atom) > 2)
    adds = compile_conjunctions(_adds(operators), symbols)
    new, work = symbols.rows(task.init), 0
    while work < most:
        checkpoint()
        toggle_rows(store, new)
        known, rows = store.atoms, strict.matches(store, most)
        if rows is None:
            return None
        ground_atoms(store, adds, rows)
        if store.atoms == known:
            return rows
        new, work = store.rows[known + 1 : store.atoms + 1].copy(), work + len(rows) // PASSES
    return matcher(lambda one: False).matches(store, most)


def _tables(needs: Ints, adds: Ints, prices: Floats, goals: Ints, atoms: int) -> RelaxedPlan:
    is_need = needs != ALWAYS
    is_need[:, 0] = True  # An action that needs nothing waits for ALWAYS.
    needed = needs[is_need]
    order, is_goal = np.argsort(needed, kind="stable"), np.zeros(atoms + 1, np.bool_)
    is_goal[goals], room = True, adds.size + atoms + 1
    return RelaxedPlan(
        needs=needs,
        adds=adds,
        prices=prices,
        need_counts=is_need.sum(axis=1).astype(np.int32),
        users=np.nonzero(is_need)[0][order].astype(np.int32),
        user_starts=np.searchsorted(needed[order], np.arange(atoms + 2)),
        atoms=np.flatnonzero(np.bincount(np.concatenate([[ALWAYS], needed, adds.ravel(), goals]))),
        is_goal=is_goal,
        waiting=np.zeros(len(needs), np.int32),
        costs=np.zeros(atoms + 1),
        supporters=np.zeros(atoms + 1, np.int32),
        marks=np.zeros((atoms + 1, 2), np.bool_),
        heap=Heap(np.zeros(room, np.int32), np.zeros(room)),
    )


@routine
def relax(plan: RelaxedPlan, state: LiftedState) -> None:
    """Find the relaxed plan for the present state, unless it is known."""
    if plan.key != state.key and not plan.is_paused:
        plan.key = state.key
        _spread_costs(plan, state.store)
        _mark_urgent(plan, _mark_needed(plan))


@kernel
def _spread_costs(plan: RelaxedPlan, store: Store) -> None:
    """The additive heuristic, by Dijkstra's algorithm: an action fires when its last need is settled."""
    costs, waiting, goals_left, plan.heap.size = plan.costs, plan.waiting, 0, 0
    for action in range(len(waiting)):
        waiting[action] = plan.need_counts[action]
    for atom in plan.atoms:
        costs[atom] = 0.0 if atom == ALWAYS or store.true[atom] else np.inf
        goals_left += plan.is_goal[atom]
        if costs[atom] == 0:
            push(plan.heap, atom, 0.0)
    while plan.heap.size and goals_left:
        atom, cost = pop(plan.heap)
        if cost == costs[atom]:
            goals_left -= plan.is_goal[atom]
            for index in range(plan.user_starts[atom], plan.user_starts[atom + 1]):
                action = plan.users[index]
                waiting[action] -= 1
                if waiting[action] == 0:
                    _fire(plan, action)


@kernel
def _fire(plan: RelaxedPlan, action: int) -> None:
    cost = plan.prices[action]
    for literal in range(plan.needs.shape[1]):
        cost = min(cost + plan.costs[plan.needs[action, literal]], MOST_COST)
    for literal in range(plan.adds.shape[1]):
        atom = plan.adds[action, literal]
        if cost < plan.costs[atom]:
            plan.costs[atom], plan.supporters[atom] = cost, action
            push(plan.heap, atom, cost)


@kernel
def _mark_needed(plan: RelaxedPlan) -> int:
    """Go back from the open goals through their supporters, adding up the estimate. Returns the cheapest such goal."""
    costs, marks, stack = plan.costs, plan.marks, plan.heap.items
    size, cheapest, plan.estimate = 0, ALWAYS, 0.0
    for atom in plan.atoms:
        marks[atom, NEEDED] = marks[atom, URGENT] = False
        if plan.is_goal[atom] and costs[atom] == np.inf:
            plan.estimate = np.inf
        elif plan.is_goal[atom] and costs[atom] > 0:
            marks[atom, NEEDED], stack[size], size = True, atom, size + 1
            if cheapest == ALWAYS or costs[atom] < costs[cheapest]:
                cheapest = atom
    while size:
        size -= 1
        action = plan.supporters[stack[size]]
        if plan.waiting[action] != IN_PLAN:
            plan.waiting[action] = IN_PLAN
            plan.estimate += plan.prices[action]
            for atom in plan.needs[action]:
                if costs[atom] > 0 and not marks[atom, NEEDED]:
                    marks[atom, NEEDED], stack[size], size = True, atom, size + 1
    return cheapest


@kernel
def _mark_urgent(plan: RelaxedPlan, atom: int) -> None:
    """The atom, its supporter's costliest need, and so on down."""
    while atom != ALWAYS:
        plan.marks[atom, URGENT], supporter, atom = True, plan.supporters[atom], ALWAYS
        for need in plan.needs[supporter]:
            if plan.costs[need] > plan.costs[atom] and not plan.marks[need, URGENT]:
                atom = need
