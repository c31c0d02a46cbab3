"""Two ways to the same result, run at once. Kernels let other threads run, so two cores give each its full speed."""

from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from threading import Event
from typing import Generic, TypeAlias, TypeVar

from relrl.base.clock import TimeLimit, checkpoint, now
from relrl.base.errors import LimitError

Result = TypeVar("Result")
Steps: TypeAlias = Generator[None, None, Result | None]
"""It yields every few tens of milliseconds, and returns the result, or None to give up."""
SECONDS_BETWEEN = 0.05


class Rival(Generic[Result]):
    """A search that can be run alone for a while, and then beside another. One that meets a `LimitError` gives up."""

    def __init__(self, steps: Steps[Result], progress: Callable[[], None]) -> None:
        """`progress` is called in the caller's thread, while that has nothing else to do."""
        self._steps, self._progress = steps, progress
        self._result: Result | None = None
        self._failure: str | None = None  # The error itself would keep the search's memory.
        self.is_over = False
        self.rest = 0.0
        """Beside another, it pauses for this many times as long as each step took."""

    def run_alone(self, seconds: float) -> Result | None:
        end = now() + seconds
        while not self.is_over and now() < end:
            checkpoint()
            self._step()
            self._progress()
        return self._result

    def race(self, other: Callable[[], Result], lead: float = 0) -> Result:
        """The first result of the two. `other` runs in this thread, `lead` seconds ahead, and is left at a checkpoint.

        If both give up, the last `LimitError` is raised.
        """
        stop, lost = Event(), TimeLimit(None)
        with ThreadPoolExecutor(1) as pool:
            self._job = pool.submit(copy_context().run, self._run_beside, lead, stop, lost)
            try:
                with lost:
                    try:
                        return other()
                    except LimitError as error:
                        self._failure = str(error)
                result = self.wait()
            finally:
                stop.set()
        if result is None:
            raise LimitError(self._failure)
        return result

    def wait(self) -> Result | None:
        """In a race, leave all the time to this one until it is over."""
        self.rest = 0
        while wait([self._job], SECONDS_BETWEEN).not_done:
            checkpoint()
            self._progress()
        self._job.result()
        return self._result

    def _run_beside(self, pause: float, stop: Event, lost: TimeLimit) -> None:
        try:
            while not self.is_over and not stop.wait(pause):
                before = now()
                self._step()
                pause = self.rest * (now() - before)
        finally:
            if self._result is not None or not self.is_over:
                lost.expire()

    def _step(self) -> None:
        try:
            next(self._steps)
        except StopIteration as end:
            self._result, self.is_over = end.value, True
        except LimitError as error:
            self._failure, self.is_over = str(error), True
