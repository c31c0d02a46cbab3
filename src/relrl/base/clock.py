"""Time limits. Long loops call `checkpoint` wherever it is safe to stop."""

import math
import time
from contextvars import ContextVar
from typing import Self

_excluded = 0.0


def now() -> float:
    """Wall time in seconds, not counting the time spent compiling kernels."""
    return time.perf_counter() - _excluded


def exclude(seconds: float) -> None:
    global _excluded
    _excluded += seconds


class _TimeUp(BaseException):
    """Not an `Exception`, so that a world's own handlers let it through."""


class TimeLimit:
    """`with TimeLimit(seconds):` leaves the block at the first checkpoint after that. The innermost one applies."""

    def __init__(self, seconds: float | None) -> None:
        self.deadline = math.inf if seconds is None else now() + seconds

    def __enter__(self) -> Self:
        self._token = _limit.set(self)
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, traceback: object) -> bool:
        _limit.reset(self._token)
        return kind is _TimeUp

    def expire(self) -> None:
        self.deadline = -math.inf


_limit: ContextVar[TimeLimit | None] = ContextVar("limit", default=None)


def seconds_left() -> float:
    limit = _limit.get()
    return math.inf if limit is None else limit.deadline - now()


def checkpoint() -> None:
    limit = _limit.get()
    if limit is not None and now() >= limit.deadline:
        raise _TimeUp
