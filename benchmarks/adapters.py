"""Learners on Gymnasium's environments: `python -m benchmarks.adapters WORLD LEARNER...`.

WORLD is `taxi`, `rainy-taxi`, `plant` or one of `PLAIN`. The plant is trained with 6 machines and tested with 30. A
LEARNER is written as for `relrl compare`, or is `default`, `random`, `noop` or `mechanic`.
"""

import argparse
import time
from importlib.resources import files

import relrl
from relrl.examples.plant import Mechanic, Plant
from relrl.gymnasium import GymnasiumWorld

TEST_SEED = 1000
SIZES = (0.5, 0.4, 0.04, 0.3)
PLAIN = {
    "FrozenLake-v1": lambda cell: [(f"at{cell}",)],
    "Blackjack-v1": lambda hand: [(f"sum{hand[0]}",), (f"dealer{hand[1]}",), (f"ace{hand[2]}",)],
    "CartPole-v1": lambda values: [(f"positive{place}",) for place, value in enumerate(values) if value > 0],
    "CartPole-v1:bins": lambda values: [
        (f"above{edge}-{place}",)
        for place, size in enumerate(SIZES)
        for edge in range(-2, 3)
        if values[place] > edge * size
    ],
}
"""Environments described without objects or relations."""


def worlds(name: str) -> tuple[relrl.World, relrl.World]:
    """The world to train on, and the one to test on."""
    if name in PLAIN:
        plain = GymnasiumWorld(name.partition(":")[0], PLAIN[name])
        return plain, plain
    if name.endswith("taxi"):
        taxi = relrl.make(f"{files('relrl')}/examples/taxi.py:Taxi", rainy=name.startswith("rainy"))
        return taxi, taxi
    return Plant(6), Plant(30)


def figures(policy: object, world: relrl.World, tests: int) -> str:
    result = relrl.evaluate(policy, world, episodes=tests, seed=TEST_SEED)
    low, high = result.mean_reward_interval
    return f"mean return {result.mean_reward:.2f} ({low:.2f} to {high:.2f}) in {result.episodes} episodes"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("world")
    parser.add_argument("learners", nargs="+")
    parser.add_argument("--episodes", type=int, help="For training. Without it or --seconds, the default budget.")
    parser.add_argument("--seconds", type=float)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--tests", type=int, default=1000)
    given = parser.parse_args()
    small, large = worlds(given.world)
    for name in given.learners:
        if name in ("random", "noop", "mechanic"):
            policy = Mechanic() if name == "mechanic" else name
            print(f"{given.world}, {name}: {figures(policy, large, given.tests)}", flush=True)
            continue
        learner, _, regressor = name.partition("/")
        for seed in range(given.seeds):
            started = time.process_time()
            model = relrl.train(
                small,
                None if name == "default" else learner,
                regressor or None,
                episodes=given.episodes,
                seconds=given.seconds,
                seed=seed,
            )
            spent = time.process_time() - started
            cost = f"{model.recipe.learner}, {model.episodes} episodes, {spent:.0f} s of CPU, size {model.size}"
            print(f"{given.world}, {name}, seed {seed} ({cost}): {figures(model, large, given.tests)}", flush=True)
