"""Finding out whether a world's atoms tell the whole story, or its rules also go by the names of objects."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Floats
from relrl.base.seeds import stream
from relrl.logic.atoms import Atom, Situation
from relrl.worlds.protocol import Distance, Episode, LookAhead, Status, World
from relrl.worlds.walks import random_walks

SAMPLES = 100
STANDARD_ERRORS = 5
MOST_TESTS = 40
MOST_PAIRS = 3000
MOST_ATOMS = 200_000


class Pair(NamedTuple):
    episode: Episode
    action: Atom


def find_aliased(world: World, distance: Distance) -> tuple[Pair, Pair] | None:
    """Two (state, action) pairs at distance 0 whose rewards or next states differ by more than chance."""
    first_seen: dict[int, tuple[Pair, object]] = {}
    seen: set[object] = set()
    tests = atoms = 0
    for episode, _ in random_walks(world, stream(0, "aliasing")):
        situation = episode.situation
        if not isinstance(episode, LookAhead) or (situation.state, situation.goal) in seen:
            continue
        seen.add((situation.state, situation.goal))
        frozen = episode.fork()
        for action, point in zip(situation.actions, distance.points(situation).tolist(), strict=True):
            pair = Pair(frozen, action)
            result = _try(pair, distance)
            other, other_result = first_seen.setdefault(point, (pair, result))
            atoms += max(len(situation.state), MOST_ATOMS // MOST_PAIRS)
            if result != other_result:
                if _differ(pair, other, distance):
                    return other, pair
                tests += 1
            if tests == MOST_TESTS or atoms > MOST_ATOMS:
                return None
    return None


def _try(pair: Pair, distance: Distance) -> tuple[float, Status | int]:
    """One step's reward, and how it ended or the class of the state that it led to."""
    assert isinstance(pair.episode, LookAhead)
    episode = pair.episode.fork()
    outcome, after = episode.step(pair.action), episode.situation
    if outcome.status is not Status.RUNNING:
        return outcome.reward, outcome.status
    return outcome.reward, int(distance.points(Situation(after.state, [("",)], after.goal, after.facts))[0])


def _differ(first: Pair, second: Pair, distance: Distance) -> bool:
    ours, theirs = ([_try(pair, distance) for _ in range(SAMPLES)] for pair in (first, second))
    if _means_differ(np.array([reward for reward, _ in ours]), np.array([reward for reward, _ in theirs])):
        return True
    return any(
        _means_differ(np.array([end == kind for _, end in ours]), np.array([end == kind for _, end in theirs]))
        for kind, _ in Counter(end for _, end in ours + theirs).most_common(10)
    )


def _means_differ(ours: Floats, theirs: Floats) -> bool:
    error = math.sqrt((ours.var() + theirs.var()) / SAMPLES)
    return not math.isclose(ours.mean(), theirs.mean(), abs_tol=STANDARD_ERRORS * error)
