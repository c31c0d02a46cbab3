"""Cheaper plans by iterated greedy search: keep a random part of the best plan's beginning, and find the rest anew."""

from collections.abc import Iterator
from itertools import chain, cycle
from random import Random

from relrl.base.arrays import Ints
from relrl.planning.ground.space import GroundSpace
from relrl.search.ground.landmarks import Landmarks
from relrl.search.ground.lazy_search import WORK_PER_CALL, LazySearch, Strategy
from relrl.search.ground.prices import cost_prices, noisy_prices

FROM_THE_START = (
    Strategy(cost_prices, by_agenda=True),
    Strategy(cost_prices, looks_ahead=1, by_agenda=True),
    Strategy(cost_prices, looks_ahead=1),
    Strategy(cost_prices, by_width=True),
)
FROM_A_PREFIX = (
    Strategy(noisy_prices, by_agenda=True),
    Strategy(noisy_prices, looks_ahead=1, by_agenda=True),
    Strategy(noisy_prices, looks_ahead=1),
)
WORK_TO_BEGIN, WORK_PER_ACTION = 300_000, 5
"""What it takes to set a search up."""
MOST_FAILURES = 30


def improvements(space: GroundSpace, landmarks: Landmarks, plan: Ints, work: float, rng: Random) -> Iterator[Ints]:
    """The best plan so far, after each turn. A search gets at most a quarter of the work that is left.

    It ends early after as many fruitless searches in a row as the plan has steps, or MOST_FAILURES.
    """
    end, failures = space.work + work, 0
    for number, strategy in enumerate(chain(FROM_THE_START, cycle(FROM_A_PREFIX))):
        if space.work >= end or failures >= min(len(plan), MOST_FAILURES):
            return
        kept = 0 if number < len(FROM_THE_START) else rng.randrange(len(plan))
        search = LazySearch(space, landmarks, strategy, rng.getrandbits(60), plan[:kept])
        space.work += WORK_TO_BEGIN + WORK_PER_ACTION * len(space.action_of)
        stop = space.work + max((end - space.work) / 4, WORK_PER_CALL)
        while not search.run() and space.work < stop:
            yield plan
        failures += 1
        if (found := search.plan()) is not None and (gain := space.costs[plan].sum() - space.costs[found].sum()) >= 0:
            plan, failures = found, 0 if gain else failures
        yield plan
