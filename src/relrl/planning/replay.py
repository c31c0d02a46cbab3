"""Taking a task's actions one after another: those of a plan, or random ones."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from relrl.base.clock import checkpoint
from relrl.base.errors import LimitError
from relrl.logic.atoms import Atom, State
from relrl.planning.state_space import StateSpace
from relrl.planning.task import Task

MOST_CHOICES = 20_000


def state_of(space: StateSpace) -> State:
    """With the static atoms, and the derived ones."""
    return space.named(np.flatnonzero(space.store.true[: space.store.atoms + 1]))


def states_along(task: Task, plan: Sequence[Atom], lengths: Sequence[int]) -> list[State]:
    """After each of these numbers of its actions."""
    space, states = StateSpace(task), []
    rows = space.actions.listed(plan).rows
    for first, last in pairwise([0, *lengths]):
        for action in rows[first:last]:
            space.apply(action)
        states.append(state_of(space))
    return states


def needs_and_follows(task: Task, plan: Sequence[Atom]) -> bool:
    """Whether the goal holds after the plan, and not before it."""
    space = StateSpace(task)
    is_open = space.state.open_goals > 0
    applies = all(space.apply(action) is not None for action in space.actions.listed(plan).rows)
    return is_open and applies and not space.state.open_goals


def random_walk(space: StateSpace, rng: np.random.Generator, steps: int) -> Iterator[Atom]:
    """Each operator that applies is equally likely. It ends early at a dead end, or where listing is too slow."""
    for _ in range(steps):
        checkpoint()
        try:
            actions = space.applicable()
        except LimitError:
            return
        if not 0 < len(actions) <= MOST_CHOICES:
            return
        action = rng.choice(actions[actions[:, 0] == rng.choice(np.unique(actions[:, 0]))])
        space.apply(action)
        yield space.actions.atom(action.tolist())
