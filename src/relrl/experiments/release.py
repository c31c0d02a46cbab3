"""Which relrl this is. Other code may compute other numbers."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def release() -> str:
    """A digest of all the source."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
