"""Worlds written as three pure functions: the first state, the actions, and the step."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from random import Random
from types import GeneratorType
from typing import NamedTuple

from relrl.base.errors import WorldError, quote
from relrl.logic.atoms import Atom, State, with_value
from relrl.worlds.protocol import Episode, Outcome, Status, is_reward, require_atoms
from relrl.worlds.situations import STEPS_LEFT, Sequel, Situation


class Step(NamedTuple):
    """What an action led to. The episode goes on unless it ended in `success` or `failure`."""

    state: Iterable[Atom]
    reward: float = 0.0
    success: bool = False
    failure: bool = False


class SimpleWorld(ABC):
    """Write `start`, `actions` and `step`, and get episodes and look-ahead."""

    max_steps: int | None = None
    """An episode's step limit. If None, it is 50, and 10 more for each object of the first state."""

    has_horizon = False
    """Whether the step limit is part of the problem. Then rules may ask how many steps are left."""

    constants: Collection[str] = ()
    """Objects whose names matter. All others are told apart only by the atoms that they are in."""

    is_self_contained = True
    """Whether copies of it may run in other processes. They may, as long as its functions are pure."""

    @abstractmethod
    def start(self, rng: Random) -> Iterable[Atom]:
        """The atoms that are true when an episode begins."""

    @abstractmethod
    def actions(self, state: State) -> Iterable[Atom]:
        """The legal actions, in any order. A state without any ends the episode in failure."""

    @abstractmethod
    def step(self, state: State, action: Atom, rng: Random) -> Step:
        """What `action` leads to. Draw any randomness from `rng`."""

    def goal(self, state: State) -> Iterable[Atom]:
        """Atoms that describe the goal of the episode that begins in `state`. `step` alone decides success."""
        return ()

    def step_limit(self, state: State) -> int:
        """The step limit of the episode that begins in `state`."""
        if self.max_steps is not None:
            return self.max_steps
        return 50 + 10 * len({obj for atom in state for obj in atom[1:]})

    def begin(self, rng: Random) -> Episode:
        return SimpleEpisode(self, rng)


class SimpleEpisode:
    def __init__(self, world: SimpleWorld, rng: Random) -> None:
        self._world = world
        self._rng = rng
        state = _as_set(world, world.start(rng), "start")
        self.max_steps, self._steps = world.step_limit(state), 0
        self._enter(state, _as_set(world, world.goal(state), "goal"), Status.RUNNING)

    def step(self, action: Atom) -> Outcome:
        self.situation.require_legal(action)
        step, state = _step(self._world, self.situation.state, action, self._rng)
        status = Status.SUCCESS if step.success else Status.FAILURE if step.failure else Status.RUNNING
        self._steps += 1
        self._enter(state, self.situation.goal, status)
        return Outcome(step.reward, self.status)

    def fork(self) -> Episode:
        fork = object.__new__(type(self))
        vars(fork).update(vars(self))
        return fork

    def _enter(self, state: State, goal: State, status: Status) -> None:
        actions = _sorted_actions(self._world, state) if status is Status.RUNNING else []
        self.situation = Situation(state, actions, goal, look_ahead=partial(_look_ahead, self._world, state))
        if self._world.has_horizon:
            self.situation.extras = frozenset([with_value((STEPS_LEFT,), max(self.max_steps - self._steps, 0))])
        self.status = Status.FAILURE if status is Status.RUNNING and not actions else status


def _step(world: SimpleWorld, state: State, action: Atom, rng: Random) -> tuple[Step, State]:
    step = world.step(state, action, rng)
    if not isinstance(step, Step):
        raise _error(world, "step", "must return relrl.Step(state, reward, success=..., failure=...)", step)
    if not is_reward(step.reward):
        raise _error(world, "step", "must give a finite number as its reward", step.reward)
    if step.success and step.failure:
        raise _error(world, "step", "must not end in both success and failure", step)
    return step, _as_set(world, step.state, "step")


def _look_ahead(world: SimpleWorld, state: State, action: Atom, rng: Random) -> Sequel:
    step, after = _step(world, state, action, rng)
    if step.success or step.failure:
        return Sequel(after, bool(step.success), float(step.reward))
    for _ in world.actions(after):
        return Sequel(after, None, float(step.reward))
    return Sequel(after, False, float(step.reward))


def _sorted_actions(world: SimpleWorld, state: State) -> Sequence[Atom]:
    """Sorted, because the order of a set of strings differs from process to process."""
    unique = _as_set(world, world.actions(state), "actions")
    try:
        return sorted(unique)
    except TypeError:
        raise _error(world, "actions", "must give tuples of strings", set(unique)) from None


def _as_set(world: SimpleWorld, atoms: Iterable[Atom], method: str) -> State:
    if type(atoms) in (frozenset, set, list, GeneratorType):
        atoms = [*atoms] if type(atoms) is GeneratorType else atoms  # Its own errors must not be taken for ours.
        try:
            return frozenset(atoms)
        except TypeError:
            pass
    return require_atoms(atoms, f"{type(world).__name__}.{method}")


def _error(world: SimpleWorld, method: str, rule: str, value: object) -> WorldError:
    return WorldError(f"{type(world).__name__}.{method} {rule}, but it gave {quote(value)}.")
