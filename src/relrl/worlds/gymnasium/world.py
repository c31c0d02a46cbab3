"""A Gymnasium environment as a world, given a function from its observations to atoms."""

import copy
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple, SupportsFloat, TypeAlias

import numpy as np
from gymnasium.spaces import Discrete

from relrl.base.errors import OptionError, WorldError, quote
from relrl.base.options import require_range
from relrl.logic.atoms import Atom, State
from relrl.worlds.gymnasium.pool import Env, EnvSource, Pool
from relrl.worlds.luck import LUCK_BITS, follow
from relrl.worlds.protocol import Episode, Outcome, Status, require_atoms, require_reward
from relrl.worlds.situations import Situation

Describe: TypeAlias = Callable[[Any], Iterable[Atom]]
Names: TypeAlias = Sequence[str | Atom | None]
"""One for each of the environment's actions. None marks one that is not legal."""

DEFAULT_MAX_STEPS = 1000


class GymnasiumWorld:
    """`env` is an id, an environment to copy, or a function that makes one. Its actions must be `Discrete`.

    `describe(observation)` gives the true atoms, and `goal(observation)` the goal's, from the first observation.
    `actions` names the actions, or is a function of the observation that does. `facts` hold in every state.
    `success(observation, reward, info)` judges an episode that has terminated. Without it, an episode is judged
    by its last `info["is_success"]`, or else by the goal's atoms. With none of these, there are only rewards.
    """

    runs_users_code = True
    has_goal: bool | None = None
    """None until the user or the environment says what success is."""

    def __init__(
        self,
        env: EnvSource,
        describe: Describe,
        *,
        actions: Names | Callable[[Any], Names] | None = None,
        goal: Describe | None = None,
        facts: Iterable[Atom] = (),
        success: Callable[[Any, float, Mapping[str, Any]], bool] | None = None,
        constants: Collection[str] = (),
        max_steps: int | None = None,
    ) -> None:
        for name, function in (("describe", describe), ("goal", goal or describe), ("success", success or describe)):
            if not callable(function):
                raise OptionError(f"GymnasiumWorld's {name} must be a function, not {quote(function)}.")
        require_range("max_steps", max_steps, 1)
        self._pool = pool = Pool(env)
        self.name, self.constants, self.is_self_contained = pool.name, constants, pool.is_gymnasiums
        self.max_steps = max_steps or pool.time_limit or DEFAULT_MAX_STEPS
        if not isinstance(space := pool.action_space, Discrete):
            raise WorldError(f"{self.name}: relrl needs a Discrete action space, not {quote(space)}.")
        self._numbers = range(int(space.start), int(space.start + space.n))
        self._describe, self._goal, self._success = describe, goal, success
        if success or goal:
            self.has_goal = True
        self._facts = self._as_set(facts, "facts")
        self._actions = [f"action{number}" for number in self._numbers] if actions is None else actions
        if not callable(self._actions):
            self._legal(self._actions, None)

    def begin(self, rng: Random) -> Episode:
        return _Episode(self, rng)

    def close(self) -> None:
        """Close the environments made so far."""
        self._pool.close()

    def _legal(self, names: Names, mask: Any) -> dict[Atom, int]:
        """The legal actions, each with the environment's number for it."""
        count = len(self._numbers)
        if isinstance(names, str) or not isinstance(names, Sequence) or len(names) != count:
            raise WorldError(
                f"{self.name}: actions must give a list of {count}, one name or atom for each of the environment's, "
                f"not {quote(names)}."
            )
        if mask is not None and np.shape(mask) != (count,):
            raise WorldError(f"{self.name}: the action mask has the shape {np.shape(mask)}, not ({count},).")
        legal: dict[Atom, int] = {}
        for place, name in enumerate(names):
            if name is None or not (mask is None or mask[place]):
                continue
            if not isinstance(action := (name,) if isinstance(name, str) else name, tuple):
                raise WorldError(f"{self.name}: an action is a name, a tuple of names or None, not {quote(name)}.")
            if action in legal:
                raise WorldError(f"{self.name}: two legal actions are both called {action!r}. Tell them apart.")
            legal[action] = self._numbers[place]
        return legal

    def _as_set(self, atoms: Iterable[Atom], source: str) -> State:
        return require_atoms(atoms, f"{self.name}: {source}")


class _Past(NamedTuple):
    """The last step of an episode, with all that it takes to repeat it."""

    before: "_Past | None"
    action: int
    luck: int


class _Episode:
    """A fork borrows an environment once it takes a step, and replays the past there. Copying one is often slower."""

    may_hide_state = True

    def __init__(self, world: GymnasiumWorld, rng: Random) -> None:
        self._world, self._rng, self._seed = world, rng, rng.getrandbits(32)
        self._past: _Past | None = None
        self.max_steps, self.truncated, self._steps = world.max_steps, False, 0
        observation, info = self._borrow()
        self._goal = world._as_set(world._goal(observation), "goal") if world._goal else frozenset()
        self._enter(observation, info, Status.RUNNING)

    def fork(self) -> Episode:
        fork = copy.copy(self)
        fork._has_env = False
        return fork

    def _borrow(self) -> tuple[Any, dict[str, Any]]:
        (self._env, self._give_back), self._has_env = self._world._pool.lend(self), True
        start, steps, past = self._env.reset(seed=self._seed), [], self._past
        while past:
            steps.append(past)
            past = past.before
        for step in reversed(steps):
            self._play(step)
        return start

    def _play(self, step: _Past) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        if isinstance((generator := self._env.np_random).bit_generator, np.random.PCG64):
            follow(generator, step.luck)
        return self._env.step(step.action)

    def step(self, action: Atom) -> Outcome:
        world = self._world
        self.situation.require_legal(action)
        if self.truncated:
            raise WorldError(
                f"{world.name}: the environment truncated this episode after {self._steps} steps, so it cannot go on."
            )
        if not self._has_env:
            self._borrow()
        self._past = _Past(self._past, self._numbers[action], self._rng.getrandbits(LUCK_BITS))
        observation, given, terminated, truncated, info = self._play(self._past)
        reward = require_reward(world, given)
        self._steps += 1
        if world.has_goal is None and "is_success" in info:
            world.has_goal = True
        if world._success:
            solved = terminated and world._success(observation, reward, info)
        else:  # Many environments with a goal never terminate, and are judged when their time is up.
            solved = (terminated or truncated or self._steps == self.max_steps) and self._is_at_goal(observation, info)
        self.truncated = bool(truncated and not (terminated or solved))
        self._enter(observation, info, Status.SUCCESS if solved else Status.FAILURE if terminated else Status.RUNNING)
        return Outcome(reward, self.status)

    def _is_at_goal(self, observation: Any, info: Mapping[str, Any]) -> bool:
        if "is_success" in info:
            return bool(info["is_success"])
        world = self._world
        return bool(self._goal) and self._goal - world._facts <= world._as_set(world._describe(observation), "describe")

    def _enter(self, observation: Any, info: Mapping[str, Any], status: Status) -> None:
        world = self._world
        self._numbers: dict[Atom, int] = {}
        if status is Status.RUNNING:
            names = world._actions(observation) if callable(world._actions) else world._actions
            self._numbers = world._legal(names, _mask_of(self._env, observation, info))
        state = world._as_set(world._describe(observation), "describe")
        self.situation = Situation(state, list(self._numbers), self._goal, world._facts)
        self.status = Status.FAILURE if status is Status.RUNNING and not self._numbers else status
        if self.status is not Status.RUNNING or self.truncated:
            self._give_back()


def _mask_of(env: Env, observation: Any, info: Mapping[str, Any]) -> Any:
    """Gymnasium's own place for a mask, PettingZoo's, or that of Stable-Baselines3."""
    for holder in (info, observation):
        if isinstance(holder, Mapping) and "action_mask" in holder:
            return holder["action_mask"]
    return env.get_wrapper_attr("action_masks")() if env.has_wrapper_attr("action_masks") else None
