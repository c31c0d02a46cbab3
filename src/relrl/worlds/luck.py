"""Letting an episode's `rng` decide the luck of a library that draws from NumPy."""

from random import Random

import numpy as np


def follow(generator: np.random.Generator, rng: Random) -> None:
    """Put a PCG64 `generator` in a state drawn from `rng`. This is far quicker than making a new one.

    Do it before each step: a learner may reseed `rng` midway, to give episodes one start and different luck.
    """
    generator.bit_generator.state = {
        "bit_generator": "PCG64",
        "state": {"state": rng.getrandbits(128), "inc": rng.getrandbits(128) | 1},
        "has_uint32": 0,
        "uinteger": 0,
    }
