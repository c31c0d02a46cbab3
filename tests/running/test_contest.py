"""The default on a user's own world, and what the learner of rules does there."""

import os

import pytest

import relrl
from relrl.examples.plant import Plant
from relrl.learners.gradient import episode_collector, parallel
from tests.worlds_for_tests import Corridor


class Parity(relrl.SimpleWorld):
    """No few rules tell which of two calls is right, and a table does."""

    def start(self, rng):
        return [(f"bit{place}",) for place in range(4) if rng.random() < 0.5]

    def actions(self, state):
        return [("even",), ("odd",)]

    def step(self, state, action, rng):
        is_right = (len(state) % 2 == 1) == (action == ("odd",))
        return relrl.Step(state, is_right, success=is_right, failure=not is_right)


class Lock(relrl.SimpleWorld):
    """Only five turns in a row, each to the next notch, open it. Random play never gets there."""

    has_goal, max_steps = False, 12

    def start(self, rng):
        return [("at", "n0"), ("last", "n5"), *(("next", f"n{notch}", f"n{notch + 1}") for notch in range(5))]

    def actions(self, state):
        return [("turn", f"n{notch}") for notch in range(6)]

    def step(self, state, action, rng):
        [here] = (atom for atom in state if atom[0] == "at")
        there = action[1] if ("next", here[1], action[1]) in state else "n0"
        return relrl.Step(state - {here} | {("at", there)}, there == "n5")


class Savings(relrl.SimpleWorld):
    """What is sown pays three steps later."""

    has_goal, has_horizon, max_steps = False, True, 6

    def start(self, rng):
        return ()

    def actions(self, state):
        return [("noop",), ("sow",)]

    def step(self, state, action, rng):
        grown = {(f"age{age + 1}",) for age in (1, 2) if (f"age{age}",) in state}
        return relrl.Step(
            grown | ({("age1",)} if action == ("sow",) else set()), 3 * (("age3",) in state) - (action == ("sow",))
        )


def test_values_are_kept_where_they_do_better_and_rules_where_they_do_as_well():
    table, rules = (relrl.train(world, episodes=1500) for world in (Parity(), Corridor()))
    assert (table.recipe.learner, table.run.episodes, relrl.evaluate(table, Parity()).solved) == ("backward", 1500, 1)
    assert rules.recipe.learner == "policy-gradient"
    assert relrl.train(Corridor(), episodes=10).recipe.learner == "backward"


def test_a_reward_that_random_play_never_meets_is_found():
    assert relrl.evaluate("random", Lock(), episodes=30).mean_reward == 0
    assert relrl.evaluate(relrl.train(Lock(), "policy-gradient", episodes=4000), Lock(), episodes=1).mean_reward == 2


def test_rules_stop_sowing_where_the_horizon_is_part_of_the_problem():
    model = relrl.train(Savings(), "policy-gradient", episodes=1500)
    assert relrl.evaluate(model, Savings(), episodes=1).mean_reward == 6


class Watched(Plant):
    max_steps = 8

    def step(self, state, action, rng):
        if os.getpid() != self.parent:
            self.mark.touch()
        return super().step(state, action, rng)


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="forks are used only on Linux")
def test_forks_learn_the_same_as_one_process(monkeypatch, tmp_path):
    world, models = Watched(3), []
    world.parent, world.mark = os.getpid(), tmp_path / "forked"
    monkeypatch.setattr(parallel, "FORK_SECONDS", 1e-9)
    for cores in (1, 2):
        monkeypatch.setattr(episode_collector, "cores", lambda cores=cores: cores)
        models.append(relrl.train(world, episodes=300))
        assert world.mark.exists() == (cores > 1)
    assert models[0].learned.weights == models[1].learned.weights != {}


class Fragile(Watched):
    def step(self, state, action, rng):
        if os.getpid() != self.parent:
            os._exit(1)
        return super().step(state, action, rng)


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="forks are used only on Linux")
def test_the_work_of_a_fork_that_dies_is_done_again(monkeypatch):
    (world := Fragile(3)).parent = os.getpid()
    monkeypatch.setattr(parallel, "FORK_SECONDS", 1e-9)
    monkeypatch.setattr(episode_collector, "cores", lambda: 2)
    assert relrl.train(world, episodes=40).run.episodes == 40
