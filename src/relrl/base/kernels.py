"""Compiling hot loops with numba, once for each installation."""

import inspect
import logging
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from relrl.base import clock

Function = TypeVar("Function", bound=Callable[..., Any])

_source_digests: dict[str, int] = {}


def kernel(function: Function) -> Function:
    """Compile `function` on first use and keep the result on disk.

    A kernel cannot allocate or return arrays: its caller passes the room it needs. In return it runs without
    reference counting, which otherwise dominates small functions that take named tuples of arrays.
    """
    return _compile(function, forceinline=True)


def routine(function: Function) -> Function:
    """A kernel that is too large to be copied into each of its callers. Other threads run while it does."""
    return _compile(function, nogil=True)


def fragment(function: Function) -> Function:
    """A part of one kernel, compiled only within it. Compiling it alone would compile all that it calls once more."""
    return _compile(function, inline="always")


def callback(function: Function) -> Function:
    """A kernel that others call by its address: see `callbacks`."""
    return _compile(function, no_cfunc_wrapper=False)


def _compile(function: Function, **options: bool | str) -> Function:
    options = {"_nrt": False, "no_cfunc_wrapper": True} | options
    # numba's cache misses a change in a callee from another file, so the digest goes into the cache's name.
    function.__qualname__ += f"_{_digest(function):08x}"
    try:
        compiled = numba.njit(function, cache=True, **options)
    except RuntimeError:  # No cache folder is writable.
        compiled = numba.njit(function, **options)
    # numba would compile a callee, and all below it, once more for each constant that it is called with.
    if template := getattr(compiled, "get_call_template", None):
        compiled.get_call_template = lambda types, named: template(tuple(map(numba.types.unliteral, types)), named)
    return cast(Function, compiled)


def _digest(function: Any) -> int:
    """A checksum of the function's file and of the files whose kernels it imports."""
    module = function.__module__
    if module not in _source_digests:
        imported = {getattr(value, "__module__", "") for value in function.__globals__.values()}
        others = sorted(digest for name, digest in _source_digests.items() if name in imported)
        _source_digests[module] = zlib.crc32(Path(inspect.getfile(function)).read_bytes() + repr(others).encode())
    return _source_digests[module]


class _CompileWatch(event.Listener):  # type: ignore[misc]
    """Announces the first compilation and keeps all of them off the clock. Loading from disk is not one."""

    def __init__(self) -> None:
        self.depth = 0
        self.started: float | None = None

    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"].py_func.__module__ not in _source_digests:
            return
        if self.started is None:
            logging.getLogger("relrl").warning("Compiling kernels. This can take half a minute, the first time only.")
        if self.depth == 0:
            self.started = time.perf_counter()
        self.depth += 1

    def on_end(self, compilation: Any) -> None:
        if compilation.data["dispatcher"].py_func.__module__ not in _source_digests:
            return
        self.depth -= 1
        if self.depth == 0 and self.started is not None:
            clock.exclude(time.perf_counter() - self.started)


event.register("numba:compile", _CompileWatch())
