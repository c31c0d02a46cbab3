"""Finding the best of some choices from noisy samples, in which those that are clearly behind drop out."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeAlias, TypeVar

from relrl.base.clock import TimeLimit, checkpoint

Choice = TypeVar("Choice")
Sample: TypeAlias = Callable[[int, Iterable[Choice]], Iterator[float]]
"""For a seed: what each of the rivals earns more than the policy's own choice, all with that luck."""

MOST_RIVALS = 12
FIRST_SAMPLES, MOST_SAMPLES = 4, 2000
"""No rival drops out before the first."""
CONFIDENCE, HOPELESS = 1.0, 2.0
"""In standard errors: the lead that a rival needs, and the lag at which it drops out."""
SURE = 30
"""After so many samples without any difference, a rival is taken to make none."""
DEPTH = 30
"""Where there is no goal to reach, luck outweighs what a choice does later than this."""


@dataclass
class _Gains:
    count: int = 0
    total: float = 0.0
    squares: float = 0.0

    def add(self, gain: float) -> None:
        self.count, self.total, self.squares = self.count + 1, self.total + gain, self.squares + gain * gain

    def bound(self, errors: float) -> float:
        """The mean, plus so many standard errors."""
        variance = max(self.squares - self.total**2 / self.count, 0.0) / (self.count - 1)
        return self.total / self.count + errors * math.sqrt(variance / self.count)


def better_rival(
    rivals: Sequence[Choice], sample: Sample[Choice], seconds: float, rng: Random, unseen: float = 0.0
) -> Choice | None:
    """One that has earned more beyond doubt from luck, even had one more sample been a loss of `unseen`."""
    gains = {rival: _Gains() for rival in rivals}
    with TimeLimit(seconds):
        _race(dict(gains), sample, Random(rng.getrandbits(60)))
    known = {rival: each for rival, each in gains.items() if each.count > 1}
    leads = {rival: each.bound(-CONFIDENCE) - unseen / each.count for rival, each in known.items()}
    return max((rival for rival in leads if leads[rival] > 1e-9), key=leads.__getitem__, default=None)


def _race(running: dict[Choice, _Gains], sample: Sample[Choice], rng: Random) -> None:
    for samples in range(1, MOST_SAMPLES):
        if not running:
            return
        for each, gain in zip(running.values(), sample(rng.getrandbits(60), running), strict=True):
            each.add(gain)
            checkpoint()
        if samples >= FIRST_SAMPLES:
            best = max(0.0, *(each.bound(-HOPELESS) for each in running.values()))
            running = {
                rival: each
                for rival, each in running.items()
                if each.bound(HOPELESS) >= best and (samples < SURE or each.bound(1) > each.bound(-1) + 1e-9)
            }
