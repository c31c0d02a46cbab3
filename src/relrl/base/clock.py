"""Time limits. Long loops call `checkpoint` wherever it is safe to stop, which also hears the memory limit."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Self

from relrl.base.memory import check_memory

_excluded, _stopped_at = 0.0, math.inf


def now() -> float:
    """Wall time in seconds, not counting the time that any thread spends compiling kernels."""
    return min(time.perf_counter() - _excluded, _stopped_at)


def stop() -> None:
    global _stopped_at
    _stopped_at = now()


def resume() -> None:
    global _excluded, _stopped_at
    _excluded = time.perf_counter() - _stopped_at
    _stopped_at = math.inf


class _TimeUp(BaseException):
    """Not an `Exception`, so that a world's own handlers let it through."""


class TimeLimit:
    """`with TimeLimit(seconds):` leaves the block at the first checkpoint after that.

    The limits around it still apply. Where several have run out, a checkpoint leaves only the innermost of them, so
    that the code after it can keep what was found.
    """

    def __init__(self, seconds: float | None) -> None:
        self.deadline = math.inf if seconds is None else now() + seconds

    def __enter__(self) -> Self:
        self._token = _limits.set((self, *_limits.get()))
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, traceback: object) -> bool:
        _limits.reset(self._token)
        return isinstance(error, _TimeUp) and error.args[0] is self

    def expire(self) -> None:
        self.deadline = -math.inf


_limits: ContextVar[tuple[TimeLimit, ...]] = ContextVar("limits", default=())
"""The innermost first."""


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A block that the limits around it do not cut short."""
    token = _limits.set(())
    try:
        yield
    finally:
        _limits.reset(token)


def seconds_left() -> float:
    return min((limit.deadline for limit in _limits.get()), default=math.inf) - now()


def checkpoint() -> None:
    check_memory()
    for limit in _limits.get():
        if now() >= limit.deadline:
            raise _TimeUp(limit)
