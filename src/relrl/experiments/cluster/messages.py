"""What passes between the client and a trial's process. Dask carries it as bytes, so its scheduler needs no relrl."""

import pickle
import zlib
from typing import Any, NamedTuple


class Run(NamedTuple):
    name: str
    release: str
    folder: str
    """The user's working folder."""
    has_code: bool
    """Whether it imports the user's modules, which must not meet another run."""


class Reply(NamedTuple):
    result: Any = None
    error: Exception | None = None


def pack(value: object) -> bytes:
    return zlib.compress(pickle.dumps(value), 1)


def unpack(data: bytes) -> Any:
    return pickle.loads(zlib.decompress(data))
