import json
from pathlib import Path

import pytest
from scipy import stats

import relrl
from relrl.planning import state_space
from tests.worlds_for_tests import Corridor, Desk, Gamble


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
    monkeypatch.setattr(state_space, "MAX_ACTIONS", 60)
    result = relrl.evaluate(workshop_rib, relrl.make(examples / "workshop/domain.pddl", examples / "workshop/large"))
    assert [(test.solved, "limit" in str(test.stopped)) for test in result.tests] == [(True, False), (False, True)]


class Dial(relrl.SimpleWorld):
    def start(self, rng):
        return {("ready",)}

    def actions(self, state):
        return [("turn", "1"), ("turn", "2"), ("turn", "6")]

    def step(self, state, action, rng):
        return relrl.Step(set(), int(action[1]) / 10, success=True)


def test_the_random_policy_takes_each_action_equally_often_and_its_reward_has_students_interval():
    result = relrl.evaluate("random", Dial(), episodes=3000)
    rewards = [test.reward for test in result.tests]
    assert stats.chisquare([rewards.count(reward) for reward in (0.1, 0.2, 0.6)]).pvalue > 0.01
    assert result.mean_reward_interval == pytest.approx(stats.ttest_1samp(rewards, 0).confidence_interval())


def test_one_reward_has_no_interval_and_equal_rewards_have_a_point():
    assert '"mean_reward_interval": null' in json.dumps(relrl.evaluate("random", Dial(), episodes=1).summary())
    result = relrl.evaluate(Always(0), Dial(), episodes=3)
    assert result.mean_reward_interval == (result.mean_reward, result.mean_reward)


@pytest.mark.parametrize("world", ["blocks", "backgammon"])
def test_a_file_named_random_is_pointed_out_and_can_be_named(world, write, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    expected = relrl.evaluate("random", relrl.make(world), episodes=2)
    assert "./random" not in caplog.text
    write("random", "not a model")
    assert relrl.evaluate("random", relrl.make(world), episodes=2) == expected
    assert "./random" in caplog.text
    for file in ("./random", Path("random")):
        with pytest.raises(relrl.ModelError):
            relrl.evaluate(file, relrl.make(world))


def test_fewer_episodes_than_problems_are_spread_over_them_with_a_note(examples, caplog):
    world = relrl.make(examples / "courier/domain.pddl", examples / "courier/small")
    result = relrl.evaluate("random", world, episodes=2)
    assert [name[-7:] for name in result.by_problem()] == ["p4.pddl", "p8.pddl"]
    assert "only 2 of the 8 problems" in caplog.text


@pytest.mark.parametrize(("names", "reward"), [(["act", "noop"], 4), (["noop", "noop_"], 5)])
def test_noop_takes_the_action_that_does_nothing(names, reward):
    class Named(relrl.SimpleWorld):
        def start(self, rng):
            return {("ready",)}

        def actions(self, state):
            return [(name,) for name in names]

        def step(self, state, action, rng):
            return relrl.Step(set(), len(action[0]), success=True)

    assert relrl.evaluate("noop", Named(), episodes=5).mean_reward == reward


def test_rules_match_two_arguments_in_a_world_that_turns_out_to_have_only_rewards():
    model = relrl.train(Desk(), episodes=1500)
    result = relrl.evaluate(model, Desk(), episodes=20)
    assert (result.mean_reward, result.has_goal) == (50, False)
    assert relrl.assess(model, Desk()).mean_reward == 50


def test_a_policy_is_taken_from_a_file_and_swapped_arguments_are_named(tmp_path):
    (path := tmp_path / "idle.py").write_text("class Idle:\n def choose(self, s, rng): return ('wait',)\nclass No: ...")
    assert relrl.evaluate(f"{path}:Idle", Desk(), episodes=2).mean_reward == 0
    with pytest.raises(relrl.OptionError, match="not a policy"):
        relrl.evaluate(f"{path}:No", Desk())
    relrl.train("blocks", episodes=0, output=tmp_path / "a.relrl")
    with pytest.raises(relrl.OptionError, match="The model comes first"):
        relrl.evaluate("blocks", tmp_path / "a.relrl")
