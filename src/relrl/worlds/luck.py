"""Letting an episode's `rng` decide the luck of a library that draws from NumPy."""

import numpy as np

LUCK_BITS = 256


def follow(generator: np.random.Generator, luck: int) -> None:
    """Put a PCG64 `generator` in the state that these random bits give. This is far quicker than making a new one.

    Do it before each step: a learner may reseed `rng` midway, to give episodes one start and different luck.
    """
    generator.bit_generator.state = {
        "bit_generator": "PCG64",
        "state": {"state": luck % 2**128, "inc": luck >> 128 | 1},
        "has_uint32": 0,
        "uinteger": 0,
    }
