"""Q-RRL on larger worlds, and each regressor on ferry, over ten seeds: `python -m benchmarks.family`."""

from statistics import fmean

from joblib import Parallel, delayed

import relrl
from tests.plado_oracle import Plado
from tests.shared import IPC

SEEDS, TESTS = range(10), 20
FERRY = IPC / "ferry/domain.pddl", *sorted((IPC / "ferry/training").glob("*.pddl"))[:10]


def carried_over(goal, seed):
    model = relrl.train(relrl.make("blocks", size="3..5", goal=goal), "q-rrl", seed=seed)
    results = [
        relrl.evaluate(model, relrl.make("blocks", size=n, goal=goal), episodes=TESTS, seed=seed) for n in (10, 20)
    ]
    return [share for result in results for share in (result.solved, result.optimal)]


def on_ferry(regressor, seed):
    world = relrl.make(*FERRY)
    result = relrl.evaluate(relrl.train(world, "q", regressor, seed=seed), world)
    return result.solved, result.mean_steps * result.episodes


if __name__ == "__main__":
    for name in ("stack", "unstack", "on"):
        shares = map(fmean, zip(*Parallel(-1)(delayed(carried_over)(name, seed) for seed in SEEDS), strict=True))
        print(name, "10 blocks: {:.1%} solved, {:.1%} optimal; 20 blocks: {:.1%}, {:.1%}".format(*shares), flush=True)
    print("ferry: the shortest plans take", sum(Plado(FERRY[0], problem).shortest() for problem in FERRY[1:]))
    for name in ("tg", "tilde", "trendi", "kbr"):
        solved, steps = zip(*Parallel(-1)(delayed(on_ferry)(name, seed) for seed in SEEDS), strict=True)
        print(f"{name}: {fmean(solved):.0%} solved; steps by seed: {[round(each) for each in steps]}", flush=True)
