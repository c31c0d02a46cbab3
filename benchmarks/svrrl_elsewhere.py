"""SVRRL with its defaults on blocks: `python -m benchmarks.svrrl_elsewhere`."""

from statistics import fmean

import relrl

SEEDS = range(5)

if __name__ == "__main__":
    for learner in ("svrrl", "svrrl-td"):
        for goal in ("stack", "unstack", "on"):
            small, large = (relrl.make("blocks", size=size, goal=goal) for size in (5, 10))
            models = [relrl.train(small, learner, episodes=1000, seed=seed) for seed in SEEDS]
            here, there = ([relrl.evaluate(m, world, seed=m.seed) for m in models] for world in (small, large))
            print(
                f"blocks {goal}, {learner}: 5 blocks {fmean(e.solved for e in here):.0%} solved,",
                f"{fmean(e.optimal for e in here):.0%} optimal; 10 blocks {fmean(e.solved for e in there):.0%} solved",
            )
