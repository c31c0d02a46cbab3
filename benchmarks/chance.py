"""Each TD rule with each regressor where outcomes are random: `python -m benchmarks.chance [WORLD...]`.

A cell is the share of the best policy's choices that the model makes, over the seeds.
"""

import sys
from random import Random
from statistics import fmean

import relrl
from tests.worlds_for_tests import Ice, Jackpot, Lottery, Shortcut

RULES = ("q", "sarsa", "backward", "td-lambda", "state-td")
REGRESSORS = ("rib", "rib:distance=learned", "tg", "tilde", "trendi", "kbr")
WORLDS = {
    "jackpot": Jackpot(),
    "lottery": Lottery(),
    "shortcut": Shortcut(risk=0.2, fall=-10, toll=-0.1),
    "ice": Ice(),
}


def right_choices(model, world, seed):
    """On ice the best step is towards the door. In the other worlds only the best policy always succeeds."""
    if not isinstance(world, Ice):
        return relrl.evaluate(model, world, episodes=20, seed=seed).solved
    policy, rng, choices = model.policy(world), Random(seed), []
    for _ in range(5):
        episode = world.begin(rng)
        for _ in range(30):
            if episode.status is relrl.Status.RUNNING:
                action = policy.choose(episode.situation, rng)
                choices += [action[2] > action[1]] * (len(episode.situation.actions) > 1)
                episode.step(action)
    return fmean(choices)


def measure(world, learner, regressor, seeds=range(10)):
    episodes = 200 if isinstance(world, Ice) else 1000
    models = (relrl.train(world, learner, regressor, episodes=episodes, seed=seed) for seed in seeds)
    return fmean(right_choices(model, world, model.seed) for model in models)


if __name__ == "__main__":
    for name in sys.argv[1:] or WORLDS:
        print(name, *REGRESSORS, sep=" | ")
        for rule in RULES:
            print(rule, *(f"{measure(WORLDS[name], rule, each):.1%}" for each in REGRESSORS), sep=" | ", flush=True)
        print("q-rrl", f"{measure(WORLDS[name], 'q-rrl', None):.1%}", sep=" | ", flush=True)
