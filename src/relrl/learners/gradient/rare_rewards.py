"""Finding rewards that random play seldom meets, by walking on from where a rare atom became true.

This is Go-Explore (Ecoffet et al., Nature 2021) with atoms for cells. Runs that begin on the way to such a reward show
the last steps first, and each earlier one once the later ones are learned.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import filterfalse
from random import Random
from typing import NamedTuple, cast

from relrl.base.clock import checkpoint
from relrl.logic.atoms import Atom, has_value
from relrl.worlds.protocol import Episode, LookAhead, goes_on

USUAL, RARE = 0.5, 0.02
"""Rewards are rare if one is the `USUAL` share of random steps' and no more than the `RARE` share earn more."""
WALKS, WALK = 200, 6
MOST_FINDS, LEAD_IN = 10, 8
"""From each start: the finds that are kept, and how many states before each."""


class Step(NamedTuple):
    episode: Episode
    """Before the action."""
    action: Atom
    before: "Step | None"


def usual_reward(rewards: Sequence[float]) -> float | None:
    """Of random steps, if a higher one is rare."""
    for usual, count in Counter(rewards).most_common(1):
        if count >= USUAL * len(rewards) and sum(each > usual for each in rewards) <= RARE * len(rewards):
            return usual
    return None


def ways_to_more(start: Episode, usual: float, rng: Random) -> Iterator[Step]:
    """Steps that have earned more than is usual, and the last few before each."""
    finds = list(_finds(start, usual, rng))
    for find in rng.sample(finds, min(len(finds), MOST_FINDS)):
        step: Step | None = find
        for _ in range(LEAD_IN):
            if step:
                yield step
                step = step.before


def _finds(start: Episode, usual: float, rng: Random) -> Iterator[Step]:
    firsts: dict[Atom, tuple[Episode, Step | None]] = {(): (start, None)}
    counts = Counter[Atom]()
    for _ in range(WALKS if goes_on(start) else 0):
        checkpoint()
        episode, step = firsts[rarest := min(firsts, key=counts.__getitem__)]
        counts[rarest] += 1
        for _ in range(WALK):
            step = Step(episode, rng.choice(episode.situation.narrowed().actions), step)
            reward, _, duration = (episode := cast(LookAhead, episode).fork()).step(step.action)
            if duration and reward > usual:
                yield step
            if not goes_on(episode):
                break
            for atom in sorted(filterfalse(has_value, episode.situation.state - step.episode.situation.state)):
                firsts.setdefault(atom, (episode, step))
                counts[atom] += 1
