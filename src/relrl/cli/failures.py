"""Telling the user's mistakes, which get a message, from relrl's own, which keep their traceback."""

import linecache
import traceback

from relrl.base.errors import RelrlError


def describe_failure(error: Exception) -> str | None:
    if isinstance(error, RelrlError):
        return str(error)
    if isinstance(error, MemoryError):
        return "relrl ran out of memory. Try a smaller problem."
    from relrl.worlds.catalog import USER_MODULE

    place = None
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__", "").startswith(USER_MODULE):
            place = frame.f_code.co_filename, line
    cause = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        place, cause = (error.filename, error.lineno or 1), error.msg
    if place is None:
        return f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and error.filename else None
    return f"{place[0]}:{place[1]}: {type(error).__name__}: {cause}\n    {linecache.getline(*place).strip()}"
