import pytest

import relrl
from relrl.worlds.pddl import simulator
from tests.worlds_for_tests import Corridor, Gamble


class Always:
    def __init__(self, index):
        self.index = index

    def choose(self, situation, rng):
        return situation.actions[self.index]


def test_any_policy_is_measured_with_intervals():
    result = relrl.evaluate(Always(0), Gamble(), episodes=2000)
    assert (result.solved, result.mean_steps, result.optimal) == (0, 1, None)
    assert result.mean_reward == pytest.approx(0.3, abs=0.03)
    assert result.solved_interval == (0, pytest.approx(0.0019, abs=1e-4))


def test_a_failure_counts_as_the_step_limit():
    assert relrl.evaluate(Always(0), Corridor(), episodes=3).mean_steps == 130
    assert relrl.evaluate(Always(0), Corridor(), episodes=3, max_steps=9).max_steps == 9


def test_each_problem_is_run_once_by_default_and_episodes_are_shared_evenly(workshop_model, examples):
    world = relrl.make(examples / "workshop/domain.pddl", examples / "workshop")
    assert [test.problem for test in relrl.evaluate(workshop_model, world).tests] == list(world.problems)
    assert len(relrl.evaluate(workshop_model, world, episodes=8).tests) == 8


def test_a_problem_that_runs_out_of_time_is_unsolved(workshop_model, examples):
    world = relrl.make(examples / "workshop/domain.pddl", examples / "workshop/small")
    result = relrl.evaluate(workshop_model, world, episodes=40, seconds=0)
    assert (result.episodes, result.solved) == (4, 0)


def test_a_problem_past_a_limit_is_unsolved_and_the_others_count(workshop_rib, examples, monkeypatch):
    monkeypatch.setattr(simulator, "MAX_ACTIONS", 60)
    result = relrl.evaluate(workshop_rib, relrl.make(examples / "workshop/domain.pddl", examples / "workshop/large"))
    assert [(test.solved, "limit" in str(test.stopped)) for test in result.tests] == [(True, False), (False, True)]
