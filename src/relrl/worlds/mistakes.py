"""Finding the place of an error in a user's own world."""

import linecache
import traceback

from relrl.worlds.catalog import USER_MODULE


def users_mistake(error: Exception) -> str | None:
    """The place and the cause, if the error arose in a file named as `file.py:Class`."""
    place = None
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__", "").startswith(USER_MODULE):
            place = frame.f_code.co_filename, line
    cause = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        place, cause = (error.filename, error.lineno or 1), error.msg
    if place is None:
        return None
    return f"{place[0]}:{place[1]}: {type(error).__name__}: {cause}\n    {linecache.getline(*place).strip()}"
