"""Compiling hot loops with numba, once for each installation."""

import importlib.util
import inspect
import re
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from relrl.base import clock, memory
from relrl.base.errors import warn_once
from relrl.base.numba_internals import jit, watch_compilation

Function = TypeVar("Function", bound=Callable[..., Any])

_source_digests: dict[str, int] = {}
_compiling: list[int] = []
_IMPORT = re.compile(r"^(?:from (\S+) )?import (\([^)]*\)|.*)", re.MULTILINE)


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
    """A kernel that others reach by `address_of` and `call_at`, so that it is compiled only where it is needed."""
    return _compile(function, no_cfunc_wrapper=False, forceinline=True)


def _compile(function: Function, **options: bool | str) -> Function:
    # numba's cache misses a change in a callee or constant from another file, so the digest goes into the cache's name.
    function.__qualname__ += f"_{_digest(function):08x}"
    return cast(Function, jit(function, **options))


def _digest(function: Any) -> int:
    """A checksum of the function's file and of all that it imports from its own package, however indirectly."""
    module = function.__module__
    if module not in _source_digests:
        files = [path := Path(inspect.getfile(function))]
        depth = module.count(".") + (path.stem == "__init__")
        root, package = path.parents[depth], module.partition(".")[0] + "." if depth else ""
        for file in files:
            files += [each for each in _read(file, root, package)[1] if each not in files]
        _source_digests[module] = zlib.crc32(repr([_read(file, root, package)[0] for file in files]).encode())
    return _source_digests[module]


@cache
def _read(file: Path, root: Path, package: str) -> tuple[int, list[Path]]:
    """A file's checksum, and the files of `package` that its globals come from. Parsing it would slow every start."""
    text, names = file.read_text("utf-8"), []
    for home, imported in _IMPORT.findall(text):
        home = home and importlib.util.resolve_name(home, ".".join(file.relative_to(root).parent.parts))
        names += [home, *(f"{home}.{name}".lstrip(".") for name in re.findall(r"[\w.]+", imported))]
    files = [_file_of(root, name) for name in dict.fromkeys(names) if name and name.startswith(package)]
    return zlib.crc32(text.encode()), [each for each in files if each]


@cache
def _file_of(root: Path, module: str) -> Path | None:
    name = module.replace(".", "/")
    return next(filter(Path.is_file, (root / f"{name}.py", root / name / "__init__.py")), None)


def _begin_compiling(module: str) -> None:
    if module in _source_digests:
        warn_once("Compiling kernels. This can take a minute or more, the first time only.")
        clock.stop()
        _compiling.append(memory.held())


def _end_compiling(module: str) -> None:
    """A compilation counts towards no limit. Those within it have been excluded already, and so are not again."""
    if module in _source_digests:
        memory.exclude(memory.held() - _compiling.pop())
        if not _compiling:
            clock.resume()


watch_compilation(_begin_compiling, _end_compiling)
