"""Q-RRL on larger worlds, and each regressor on ferry: `python -m benchmarks.family [blocks] [ferry]`."""

import sys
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
    """The share of the problems for which the policy alone finds a plan that plado accepts, and those plans' steps."""
    domain, *problems = FERRY
    model = relrl.train(relrl.make(*FERRY), "q", regressor, episodes=1000, seed=seed)
    plans = {each: relrl.solve(model, relrl.make(domain, each), search=False).plan for each in problems}
    valid = [plan for problem, plan in plans.items() if plan and Plado(domain, problem).accepts(plan)]
    return len(valid) / len(problems), sum(map(len, valid))


if __name__ == "__main__":
    parts = sys.argv[1:] or ("blocks", "ferry")
    for name in ("stack", "unstack", "on") if "blocks" in parts else ():
        shares = map(fmean, zip(*Parallel(-1)(delayed(carried_over)(name, seed) for seed in SEEDS), strict=True))
        print(name, "10 blocks: {:.1%} solved, {:.1%} optimal; 20 blocks: {:.1%}, {:.1%}".format(*shares), flush=True)
    if "ferry" in parts:
        print("ferry: the shortest plans take", sum(Plado(FERRY[0], problem).shortest() for problem in FERRY[1:]))
    for name in ("rib", "rib:distance=learned", "tg", "tilde", "trendi", "kbr") if "ferry" in parts else ():
        solved, steps = zip(*Parallel(-1)(delayed(on_ferry)(name, seed) for seed in SEEDS), strict=True)
        print(f"{name}: {fmean(solved):.0%} solved; steps by seed: {[round(each) for each in steps]}", flush=True)
