"""Independent random streams from one seed."""

from random import Random


def stream(seed: int, *purpose: object) -> Random:
    """A generator that depends only on its arguments: `Random` digests a string the same way in any process."""
    return Random("/".join(map(str, (seed, *purpose))))
