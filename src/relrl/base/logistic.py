"""From log-odds to a probability, for kernels and for Python alike."""

import math

from relrl.base.kernels import kernel


@kernel
def probability(log_odds: float) -> float:
    """The logistic function, in a form that cannot overflow."""
    return 0.5 + 0.5 * math.tanh(log_odds / 2)
