"""Choosing an action from its value. A choice is an index, and ties are broken at random."""

import math
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from random import Random

TIE = 1e-9  # Relative. Equal values that were reached by different sums differ in their last digits.


def least_tied(best: float) -> float:
    """The least value that counts as equal to `best`."""
    return best - TIE * abs(best)


def greedy(values: Sequence[float], rng: Random) -> int:
    least = least_tied(max(values))
    return rng.choice([index for index, value in enumerate(values) if value >= least])


def epsilon_greedy(values: Sequence[float], rng: Random, epsilon: float) -> int:
    return rng.randrange(len(values)) if rng.random() < epsilon else greedy(values, rng)


def boltzmann(values: Sequence[float], rng: Random, temperature: float) -> int:
    """Rodrigues et al., footnote 4."""
    best = max(values)
    sums = [*accumulate([math.exp((value - best) / temperature) for value in values])]
    return bisect(sums, rng.random() * sums[-1], 0, len(sums) - 1)
