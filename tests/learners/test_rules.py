from collections import Counter, defaultdict
from math import exp
from random import Random

import numpy as np
import pytest

import relrl
from relrl.learners.exploration import boltzmann, epsilon_greedy, greedy
from tests.worlds_for_tests import Corridor


class Table:
    """A regressor that overwrites, and logs what it is taught."""

    def __init__(self, initial=0.0):
        self.values, self.lessons, self.episodes = defaultdict(lambda: initial), [], 0

    def predict(self, situation):
        return np.array([self.values[situation.state, action] for action in situation.actions])

    def learn(self, situation, action, target):
        self.values[situation.state, situation.actions[action]] = target
        self.lessons.append(target)

    def end_episode(self):
        self.episodes += 1


class Chain(relrl.SimpleWorld):
    def start(self, rng):
        return {("0",)}

    def actions(self, state):
        return [("on",)]

    def step(self, state, action, rng):
        [(place,)] = state
        return relrl.Step({(str(int(place) + 1),)}, float(place == "2"), success=place == "2")


def lessons(rule, table, **settings):
    relrl.TdLearner(rule, table, relrl.TdSettings(discount=0.5, **settings)).run_episode(Chain())
    assert table.episodes == 1
    return table.lessons


def test_the_backward_sweep_carries_a_reward_to_the_start_in_one_episode():
    assert lessons("backward", Table()) == [1, 0.5, 0.25]
    assert lessons("q", Table()) == lessons("sarsa", Table()) == [0, 0, 1]


@pytest.mark.parametrize("rule", ["sarsa", "q", "backward"])
def test_running_out_of_steps_bootstraps_and_the_end_of_the_task_does_not(rule):
    assert lessons(rule, Table(initial=8), max_steps=1) == [4]
    assert 1 in lessons(rule, Table(initial=8))


def test_q_learning_finds_optimal_values_while_exploring_and_sarsa_does_not():
    values = {}
    for rule in ("q", "sarsa"):
        learner = relrl.TdLearner(rule, Table(), relrl.TdSettings(discount=1, decay=1))
        for _ in range(50):
            learner.run_episode(Corridor(4))
        values[rule] = min(learner.regressor.lessons[-100:])
    assert values["sarsa"] < values["q"] == -4


def shares(choose):
    rng = Random(0)
    counts = Counter(choose(rng) for _ in range(20_000))
    return pytest.approx([counts[index] / 20_000 for index in range(3)], abs=0.015)


def test_exploration_draws_from_the_stated_distributions():
    assert shares(lambda rng: greedy([0.1 + 0.2, 0.0, 0.3], rng)) == [0.5, 0, 0.5]
    assert shares(lambda rng: greedy([1e-30, 2e-30, 0.0], rng)) == [0, 1, 0]
    assert shares(lambda rng: epsilon_greedy([0.0, 1.0, 0.5], rng, 0.3)) == [0.1, 0.8, 0.1]
    weights = np.array([1, exp(0.5), exp(1)])
    assert shares(lambda rng: boltzmann([5000.0, 5001.0, 5002.0], rng, 2)) == list(weights / weights.sum())
