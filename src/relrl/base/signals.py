"""Hearing Ctrl-C and SIGTERM without being cut off in the middle of an update, and noticing a killed parent."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def deferring_signals(on_first: Callable[[], None]) -> Iterator[list[int]]:
    """Collects the signals received. The first calls `on_first`; another raises `KeyboardInterrupt` at once."""
    received: list[int] = []

    def handle(number: int, frame: object) -> None:
        received.append(number)
        if len(received) > 1:
            raise KeyboardInterrupt
        on_first()

    in_main_thread = threading.current_thread() is threading.main_thread()
    previous = {number: signal.signal(number, handle) for number in _SIGNALS if in_main_thread}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler or signal.SIG_DFL)


@cache
def exit_with(parent: int) -> None:
    """A parent that is killed cannot stop its workers, so they watch it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
