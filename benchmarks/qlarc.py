"""The episodes that `qlarc` and `q` need for `on` with 5 blocks: `python -m benchmarks.qlarc [REGRESSOR...]`.

They train in a world that can neither look ahead nor be forked.
"""

import sys
from dataclasses import replace
from statistics import fmean

import relrl
from relrl.base.intervals import student_interval
from relrl.learners.catalog import choose_recipe
from relrl.running.training import starting_model
from tests.worlds_for_tests import Opaque

WORLD = relrl.make("blocks", size=5, goal="on")
TIMES = (5, 10, 15, 20, 30, 40, 50, 75, 100, 150, 200, 250, 300, *range(400, 2001, 100))
SEEDS, TESTS, ENOUGH = range(10), 100, 0.9


def episodes_needed(learner, regressor, seed):
    world = Opaque(WORLD)
    start = starting_model(world, choose_recipe(world, learner, regressor), seed, None)
    agent = start.recipe.build(world, live := start.learned.regressor(world), start.learning, seed)
    for time in TIMES:
        while agent.episodes < time:
            agent.run_episode(world)
        model = replace(start, learned=start.learned.snapshot(live))
        if relrl.evaluate(model, WORLD, episodes=TESTS, seed=seed).optimal >= ENOUGH:
            return time
    return TIMES[-1]


if __name__ == "__main__":
    for name in sys.argv[1:] or ("rib",):
        for rule in ("q", "qlarc"):
            needed = [episodes_needed(rule, name, seed) for seed in SEEDS]
            print(
                f"{rule}/{name}: {needed}, mean {fmean(needed):.0f} ({{:.0f}} to {{:.0f}})".format(
                    *student_interval(needed)
                )
            )
