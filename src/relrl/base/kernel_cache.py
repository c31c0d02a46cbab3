"""Compiled kernels on disk. The cache only saves time, so a damaged or unwritable one only costs a compilation.

A file's name says all that its content depends on. So there is no index, and processes may fill the cache at once.
"""

import os
import pickle
import tempfile
import uuid
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from relrl.base.errors import warn_once


def load(source: Path, name: str) -> Any:
    """What was kept for a kernel of the file `source`, or None."""
    for folder in _folders(source, making=False):
        with suppress(Exception):  # An outdated pickle may raise anything.
            data = (folder / name).read_bytes()
            if data[:4] == _checksum(data[4:]):
                return pickle.loads(data[4:])
    return None


def save(source: Path, name: str, content: object) -> None:
    cause = "no folder is writable"
    try:
        data = pickle.dumps(content)
    except (pickle.PicklingError, AttributeError):  # It takes a named tuple whose class is local.
        return
    for folder in _folders(source, making=True):
        draft = folder / f"{uuid.uuid4().hex}.tmp"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(_checksum(data) + data)
            draft.replace(folder / name)
            return
        except OSError as error:
            cause = error.strerror or cause
            with suppress(OSError):
                draft.unlink()
    warn_once(f"Kernels cannot be kept ({cause}), and will be compiled again. NUMBA_CACHE_DIR names their folder.")


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)


def _folders(source: Path, *, making: bool) -> Iterator[Path]:
    """All are read, so that a read-only installation can come with its kernels. The first that can be is written."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen)
        return
    yield source.parent / "__pycache__"
    with suppress(RuntimeError):  # There is no home.
        yield Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "relrl")
    if hasattr(os, "getuid"):
        with suppress(OSError):
            folder = Path(tempfile.gettempdir(), f"relrl-kernels-{os.getuid()}")
            if making:
                folder.mkdir(mode=0o700, exist_ok=True)
            # What is read here is run, so the folder must be one that nobody else could have filled.
            if (status := folder.lstat()).st_uid == os.getuid() and not status.st_mode & 0o077:
                yield folder
