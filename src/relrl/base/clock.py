"""Time limits. Long loops call `checkpoint` wherever it is safe to stop."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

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
    def __init__(self, seconds: float | None) -> None:
        self.started = now()
        self.deadline = math.inf if seconds is None else self.started + seconds
        self.reached = False

    @property
    def elapsed(self) -> float:
        return now() - self.started

    def expire(self) -> None:
        """End the block at its next checkpoint."""
        self.deadline = -math.inf


_limit: ContextVar[TimeLimit | None] = ContextVar("limit", default=None)


@contextmanager
def time_limit(seconds: float | None) -> Iterator[TimeLimit]:
    """Leave the block at the first checkpoint after `seconds`. Only the innermost limit applies."""
    limit = TimeLimit(seconds)
    token = _limit.set(limit)
    try:
        yield limit
    except _TimeUp:
        limit.reached = True
    finally:
        _limit.reset(token)


def checkpoint() -> None:
    limit = _limit.get()
    if limit is not None and now() >= limit.deadline:
        raise _TimeUp
