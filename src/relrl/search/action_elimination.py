"""Taking needless actions out of a plan: Nakhost and Müller's action elimination.

An action is needless if the goal still holds without it and without the later ones that then cannot be applied.
A trial follows only its differences from the plan, and ends as soon as there are none, or it has dropped an action
that no part of the plan can do without. So it usually takes a few steps, however long the plan is.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from relrl.base.arrays import Flags, Ints
from relrl.base.bundles import Bundle
from relrl.base.clock import TimeLimit, checkpoint
from relrl.base.kernels import kernel, routine
from relrl.logic.atoms import Atom
from relrl.logic.queries import SIGN, Conjunctions
from relrl.logic.symbols import AtomList
from relrl.planning.lifted_state import WANTED
from relrl.planning.state_space import StateSpace
from relrl.planning.strips import ground_atoms

WORK_PER_CALL = 3_000_000
NEVER = -1


@dataclass(eq=False)
class _Plan(Bundle):
    """Atom 0 pads the tables."""

    needs: Ints  # [step, literal]: the atoms of its precondition
    sets: Ints  # [step, literal]: the atoms of its effect,
    values: Flags  # [step, literal]: and what it sets them to
    is_goal: Flags  # [atom]
    is_landmark: Flags  # [step]: whether each plan that is made of these steps has it. One more entry is for NEVER.
    kept: Flags  # [step]
    flips: Flags  # [step, literal]: whether the effect changes its atom, in the plan as it stands
    last_set: Ints  # [atom]: no later step's effect has it
    differs_in: Ints  # [atom]: the trial in which it differs from the plan as it stands, at the step reached
    trials: int = 0
    work: int = 0


def eliminate_actions(space: StateSpace, actions: Sequence[Atom], seconds: float) -> AtomList:
    """A plan for a STRIPS task, without the needless actions that are found in that time."""
    rows, tables = space.actions.listed(actions).rows, (space.schemas.preconditions, space.schemas.effects)
    needs, sets = (ground_atoms(space.store, table, rows) for table in tables)
    needed, values = (_signs(table)[rows[:, 0]] for table in tables)
    space.grow()
    initial = np.zeros(space.store.atoms + 1, np.bool_)
    initial[: len(space.initial)], goals = space.initial, space.state.goals[: len(initial)]
    givers = _only_givers(sets, values != initial[sets], len(initial))
    is_landmark, kept, flips = np.zeros(len(rows) + 1, np.bool_), np.ones(len(rows), np.bool_), np.zeros_like(values)
    is_landmark[givers[(goals != 0) & ((goals == WANTED) != initial)]] = True
    plan = _Plan(needs, sets, values, goals != 0, is_landmark, kept, flips, *np.full((2, len(initial)), NEVER))
    _prepare(plan, np.where(needed != initial[needs], givers[needs], NEVER), initial)
    with TimeLimit(seconds):
        step = 0
        while step < len(rows):
            checkpoint()
            step = _eliminate(plan, step)
    return AtomList(space.actions, rows[kept])


def _signs(table: Conjunctions) -> Flags:
    """Shaped as `ground_atoms` shapes the atoms."""
    lengths = np.diff(table.starts)
    signs = np.zeros((len(lengths), lengths.max(initial=1)), np.bool_)
    signs[np.arange(signs.shape[1]) < lengths[:, None]] = table.literals[:, SIGN]
    return signs


def _only_givers(sets: Ints, is_new: Flags, atoms: int) -> Ints:
    """For each atom, the step that gives it another value than it has at first, or NEVER unless just one does."""
    givers = np.full(atoms, NEVER)
    givers[sets[is_new]] = np.nonzero(is_new)[0]
    givers[np.bincount(sets[is_new], minlength=atoms) > 1] = NEVER
    return givers


@routine
def _prepare(plan: _Plan, givers: Ints, state: Flags) -> None:
    """Play the plan from `state`. Then go back from the goal's landmarks: who alone gives a landmark's need is one."""
    for step in range(len(plan.kept)):
        for literal in range(plan.sets.shape[1]):
            atom, value = plan.sets[step, literal], plan.values[step, literal]
            plan.flips[step, literal], state[atom], plan.last_set[atom] = state[atom] != value, value, step
    for step in range(len(plan.kept) - 1, -1, -1):
        for literal in range(givers.shape[1] if plan.is_landmark[step] else 0):
            plan.is_landmark[givers[step, literal]] = True


@routine
def _eliminate(plan: _Plan, first: int) -> int:
    """Try the steps from `first` on, for a while. Returns the next one to try."""
    pause = plan.work + WORK_PER_CALL
    for step in range(first, len(plan.kept)):
        if plan.work > pause:
            return step
        if plan.kept[step] and _try_without(plan, step, False):
            _try_without(plan, step, True)
    return len(plan.kept)


@kernel
def _try_without(plan: _Plan, first: int, is_final: bool) -> bool:
    """Whether the goal still holds. If that `is_final`, the plan is changed on the way."""
    plan.trials += 1
    trial, differences, lost_goals = plan.trials, 0, 0
    for step in range(first, len(plan.kept)):
        plan.work += 1
        if not plan.kept[step]:
            continue
        dropped = step == first
        for literal in range(plan.needs.shape[1]):
            dropped |= plan.differs_in[plan.needs[step, literal]] == trial
        if dropped and plan.is_landmark[step]:
            return False
        for literal in range(plan.sets.shape[1]):
            atom = plan.sets[step, literal]
            differed = plan.differs_in[atom] == trial
            differs = dropped and differed != plan.flips[step, literal]
            plan.differs_in[atom] = trial if differs else NEVER
            plan.flips[step, literal] ^= is_final and differed
            differences += int(differs) - int(differed)
            lost_goals += (int(differs) - int(differed)) * plan.is_goal[atom]
        plan.kept[step] = not (is_final and dropped)
        if not differences:
            return True
        for literal in range(plan.sets.shape[1] if dropped else 0):
            atom = plan.sets[step, literal]
            if plan.differs_in[atom] == trial and plan.is_goal[atom] and plan.last_set[atom] == step:
                return False
    return not lost_goals
