"""How much can run at once."""

from functools import cache


@cache
def cores() -> int:
    """Those that this process may use, also in a container."""
    from joblib import cpu_count  # Only learning asks, and every start would pay for the import.

    return int(cpu_count())
