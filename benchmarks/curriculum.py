"""From 5 blocks to 10, with a curriculum and by carrying on: `python -m benchmarks.curriculum [TASK...]`."""

import logging
import sys
import time

import numpy as np

import relrl

SEEDS, EPISODES, TESTS = range(10), 300, 50
TASKS = {
    "rib": ("on", "rib", (5, 10)),
    "tg": ("stack", "tg", (5, 10)),
    "learned": ("on", "rib:distance=learned", (5, 10)),
    "three-stages": ("on", "rib:distance=learned", (5, 7, 10)),
}


def measure(goal, regressor, sizes, seed):
    """For each way: the shares solved and optimal in the large world and in the small, and the CPU seconds."""
    small, *between, large = (relrl.make("blocks", size=size, goal=goal) for size in sizes)
    rows = {}

    def way(name, world, **arguments):
        started = time.process_time()
        model = relrl.train(world, "q", regressor, seed=seed, **arguments)
        seconds = time.process_time() - started
        results = [relrl.evaluate(model, each, episodes=TESTS, seed=seed) for each in (large, small)]
        rows[name] = [*(share for result in results for share in (result.solved, result.optimal)), seconds]
        return model

    carried = way("carried over", small, episodes=EPISODES)
    for world in between:
        carried = relrl.train(world, episodes=EPISODES, start_from=carried)
    way("--from", large, episodes=EPISODES, start_from=carried)
    way("--curriculum", large, episodes=len(sizes) * EPISODES, curriculum=[small, *between])
    return rows


if __name__ == "__main__":
    logging.getLogger("relrl").setLevel(logging.ERROR)
    for task in map(TASKS.get, sys.argv[1:] or TASKS):
        runs = [measure(*task, seed) for seed in SEEDS]
        print(*task)
        for name in runs[0]:
            table = np.array([run[name] for run in runs])
            losses = np.array([run["carried over"][0] for run in runs]) - table[:, 0]
            means = "10 blocks {:.1%} solved, {:.1%} optimal; 5 blocks {:.1%}, {:.1%}; {:.1f} s".format(*table.mean(0))
            print(f"  {name}: {means}; the worst seed's loss in solved: {losses.max():.0%}", flush=True)
