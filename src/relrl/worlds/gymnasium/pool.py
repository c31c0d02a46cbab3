"""An environment holds one episode at a time, so each live episode borrows its own."""

import copy
import weakref
from collections.abc import Callable
from typing import Any, TypeAlias

import gymnasium
from gymnasium.wrappers import TimeLimit

from relrl.base.errors import OptionError, WorldError, quote

Env: TypeAlias = gymnasium.Env[Any, Any]
EnvSource: TypeAlias = str | Env | Callable[[], Env]


class Pool:
    """Its environments lack their outer `TimeLimit`: in relrl, the caller counts the steps."""

    def __init__(self, source: EnvSource) -> None:
        self._source = source
        self._made: list[Env] = []
        first = self._make()
        self.name = first.spec.id if first.spec else type(first.unwrapped).__name__
        self.is_gymnasiums = type(first.unwrapped).__module__.startswith("gymnasium.")
        """Any other environment may talk to a program or a device."""
        self.action_space = first.action_space
        self.time_limit: int | None = None
        while isinstance(first, TimeLimit):
            self.time_limit, first = min(first._max_episode_steps, self.time_limit or 2**62), first.env
        if self.time_limit is None and first.spec:
            self.time_limit = first.spec.max_episode_steps
        self._idle = [first]

    def lend(self, borrower: object) -> tuple[Env, Callable[[], object]]:
        """An environment, and a function that gives it back. It also comes back when `borrower` is dropped."""
        env = self._idle.pop() if self._idle else self._make()
        while isinstance(env, TimeLimit):
            env = env.env
        return env, weakref.finalize(borrower, self._idle.append, env)

    def close(self) -> None:
        for env in self._made:
            env.close()
        self._made, self._idle = [], []

    def _make(self) -> Env:
        env = self._new()
        if not isinstance(env, gymnasium.Env):
            raise OptionError(
                f"GymnasiumWorld needs an id, a gymnasium.Env or a function that makes one, but got {quote(env)}."
            )
        if any(env.unwrapped is other.unwrapped for other in self._made):
            raise WorldError("the function gave the same environment twice. It must make a new one at each call.")
        self._made.append(env)
        return env

    def _new(self) -> object:
        source = self._source
        if isinstance(source, str):
            try:
                return gymnasium.make(source)
            except (gymnasium.error.Error, ImportError) as error:
                raise OptionError(f"Gymnasium cannot make {quote(source)}: {error}") from None
        if isinstance(source, gymnasium.Env):
            try:
                return copy.deepcopy(source)
            except TypeError as error:
                raise OptionError(
                    f"this environment cannot be copied ({error}). Pass a function that makes it."
                ) from None
        return source() if callable(source) else source
