"""Compiling hot loops with numba, once for each installation."""

import importlib.util
import inspect
import logging
import re
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from relrl.base import clock, memory
from relrl.base.numba_internals import Kernel, jit

Function = TypeVar("Function", bound=Callable[..., Any])

_source_digests: dict[str, int] = {}
_log = logging.getLogger("relrl.compiling")
_IMPORT = re.compile(r"^(?:from (\S+) )?import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile `function` on first use and keep the result on disk.

    A kernel is copied into each of its callers, so it cannot call itself. Nor can it allocate arrays, or return them
    to Python: its caller passes the room it needs. In return it runs without reference counting, which otherwise
    dominates small functions that take named tuples of arrays.
    """
    return _compile(function, inlined=True)


def routine(function: Function) -> Function:
    """A kernel that is too large to be copied into each of its callers. Other threads run while it does."""
    return _compile(function, inlined=False)


def callback(function: Function) -> Function:
    """A kernel that others reach by `address_of` and `call_at`, so that it is compiled only where it is needed."""
    return _compile(function, inlined=True)


def _compile(function: Function, *, inlined: bool) -> Function:
    # The cache knows a kernel by its name, which must then change with a callee or constant from another file.
    function.__qualname__ += f"_{_digest(function):08x}"
    return cast(Function, jit(function, inlined=inlined))


def _digest(function: Any) -> int:
    """A checksum of the function's file and of all that it imports from its own package, however indirectly."""
    module = function.__module__
    if module not in _source_digests:
        files = [path := Path(inspect.getfile(function))]
        known = {path}
        depth = module.count(".") + (path.stem == "__init__")
        root, package = path.parents[depth], module.partition(".")[0] + "." if depth else ""
        for file in files:
            files += (new := [each for each in _read(file, root, package)[1] if each not in known])
            known.update(new)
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


class _Progress:
    """A compilation counts towards no limit. Its steps lie within one another, one for each function."""

    def __init__(self) -> None:
        self.open, self.done = 0, 0

    def __enter__(self) -> None:
        self.open += 1
        if self.open == 1:
            if not self.done:
                _log.warning("Compiling kernels that have not been needed before. They are kept for later runs.")
            clock.stop()
            self.held = memory.held()
        _log.debug("Compiling kernels: %d done", self.done)

    def __exit__(self, *error: object) -> None:
        self.open, self.done = self.open - 1, self.done + 1
        if not self.open:
            _log.debug("")
            memory.exclude(memory.held() - self.held)
            clock.resume()


Kernel.watch = _Progress()
