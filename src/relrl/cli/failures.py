"""Telling the user's mistakes, which get a message, from relrl's own, which keep their traceback."""

from relrl.base.errors import RelrlError
from relrl.base.scripts import users_mistake


def describe_failure(error: Exception) -> str | None:
    if isinstance(error, RelrlError):
        return str(error)
    if isinstance(error, MemoryError):
        return "relrl ran out of memory. Try a smaller problem."
    if mistake := users_mistake(error):
        return mistake
    return f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and error.filename else None
