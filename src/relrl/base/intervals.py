"""95% confidence intervals."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, stdev
from typing import TypeAlias

Interval: TypeAlias = tuple[float, float]

_Z = NormalDist().inv_cdf(0.975)


def share_interval(hits: float, trials: float) -> Interval:
    """Wilson's score interval."""
    centre = (hits + _Z**2 / 2) / (trials + _Z**2)
    margin = _Z * math.sqrt(hits * max(trials - hits, 0) / trials + _Z**2 / 4) / (trials + _Z**2)
    return centre - margin if hits else 0.0, centre + margin if hits < trials else 1.0


def mean_interval(samples: Sequence[float]) -> Interval:
    """Student's t interval. One sample bounds nothing."""
    if len(samples) < 2:
        return -math.inf, math.inf
    if margin := stdev(samples) / math.sqrt(len(samples)):
        from scipy.special import stdtrit  # Slow to import, and most commands do without it.

        margin *= float(stdtrit(len(samples) - 1, 0.975))
    return fmean(samples) - margin, fmean(samples) + margin
