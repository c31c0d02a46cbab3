"""What an action may lead to, in a world that can tell."""

from collections import Counter
from random import Random

from relrl.logic.atoms import Atom
from relrl.worlds.situations import Sequel, Situation

SAMPLES = 64


class WatchedRandom(Random):
    """Notices whether a step drew anything: all of `Random`'s other methods go through these two."""

    used = False

    def random(self) -> float:
        self.used = True
        return super().random()

    def getrandbits(self, k: int, /) -> int:
        self.used = True
        return super().getrandbits(k)


def sample_sequels(situation: Situation, action: Atom, rng: WatchedRandom) -> Counter[Sequel]:
    """The one sequel, or a sample of them if the step is random."""
    assert situation.look_ahead is not None
    rng.used = False
    sequels = Counter([Sequel(*situation.look_ahead(action, rng))])
    if rng.used:
        unwatched = Random(rng.getrandbits(63))
        others = Counter(situation.look_ahead(action, unwatched) for _ in range(SAMPLES - 1))
        for sequel, count in others.items():
            sequels[Sequel(*sequel)] += count
    return sequels
