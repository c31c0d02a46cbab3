import sys
from random import Random

import numpy as np
import pytest

import relrl
from relrl.learners.catalog import choose_recipe

gymnasium = pytest.importorskip("gymnasium")

from relrl.gymnasium import GymnasiumWorld  # noqa: E402


class Counter(gymnasium.Env):
    """Its actions, numbered from 5, add 1, add a random amount, or stop. It truncates at 3."""

    action_space = gymnasium.spaces.Discrete(3, start=5)
    observation_space = gymnasium.spaces.Discrete(10**6)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.count = 0
        return 0, {}

    def step(self, action):
        self.count += {5: 1, 6: int(self.np_random.integers(10, 1000)), 7: 0}[action]
        return self.count, self.count - 1, action == 7, self.count == 3, {}

    def action_masks(self):
        return np.array([True, True, self.count > 0])


def count(observation):
    return [("count", str(observation))]


def counter(source=Counter, describe=count, **options):
    return GymnasiumWorld(source, describe, **{"actions": ["add", "roll", "stop"]} | options)


@pytest.mark.parametrize("source", [Counter, Counter()])
def test_live_episodes_do_not_share_an_environment(source):
    world = counter(source)
    first, second = world.begin(Random(0)), world.begin(Random(0))
    for episode in (first, second, first):
        episode.step(("add",))
    assert (first.situation.state, second.situation.state) == ({("count", "2")}, {("count", "1")})


def test_a_function_must_make_a_new_environment_each_time():
    shared = Counter()
    world = counter(lambda: shared)
    with pytest.raises(relrl.WorldError, match="same environment twice"):
        _ = world.begin(Random(0)), world.begin(Random(1))


def test_environments_are_reused_once_their_episodes_end_or_are_dropped():
    made = []
    world, ended = counter(lambda: made.append(Counter()) or made[-1]), []
    for _ in range(5):
        world.begin(Random(0))
        ended.append(episode := world.begin(Random(0)))
        episode.step(("add",))
        episode.step(("stop",))
    assert len(made) == 1


def test_the_episodes_rng_decides_its_luck_also_when_reseeded():
    def roll(seed):
        episode = counter().begin(rng := Random(0))
        rng.seed(seed)
        return episode.step(("roll",)).reward

    assert roll(1) == roll(1) != roll(2)


def test_the_mask_decides_legality_and_the_user_decides_success():
    def end(adds, **options):
        episode = counter(**options).begin(Random(0))
        with pytest.raises(relrl.IllegalActionError):
            episode.step(("stop",))
        for _ in range(adds):
            episode.step(("add",))
        return episode.step(("stop",)).status

    for said in ({"success": lambda seen, reward, info: seen == 1}, {"goal": lambda seen: count(1)}):
        assert (end(1, **said), end(2, **said)) == (relrl.Status.SUCCESS, relrl.Status.FAILURE)
        assert counter(**said).has_goal


def test_a_pole_that_falls_with_a_reward_is_not_solved():
    world = GymnasiumWorld("CartPole-v1", lambda seen: [("leans-right",)] * int(seen[2] > 0))
    result = relrl.evaluate("random", world, episodes=5)
    assert (result.has_goal, result.solved, result.mean_reward) == (False, 0, result.mean_steps)
    assert choose_recipe(world, None, None).learner == "backward"


@pytest.mark.parametrize(("wanted", "max_steps", "solved"), [(3, None, 1), (2, None, 0), (2, 2, 1)])
def test_an_environments_own_verdict_counts_when_its_time_is_up(wanted, max_steps, solved):
    class Judged(Counter):
        def step(self, action):
            return *super().step(action)[:4], {"is_success": self.count == wanted}

    result = relrl.evaluate("random", counter(Judged, actions=["add", None, None], max_steps=max_steps), episodes=2)
    assert (result.has_goal, result.solved) == (True, solved)


def test_taxi_is_solved_by_a_delivery(examples):
    result = relrl.evaluate("random", relrl.make(f"{examples}/taxi.py:Taxi"), episodes=5, max_steps=2000)
    assert result.has_goal
    assert result.solved > 0
    assert all(test.solved == (test.reward == 21 - test.steps) for test in result.tests)


def test_a_time_limit_is_the_step_limit_and_not_the_end():
    episode = counter(lambda: gymnasium.wrappers.TimeLimit(Counter(), 2)).begin(Random(0))
    assert episode.max_steps == 2
    assert {episode.step(("roll",)).status for _ in range(4)} == {relrl.Status.RUNNING}


def test_an_environments_own_truncation_is_not_the_end_either():
    episode = counter().begin(Random(0))
    assert {episode.step(("add",)).status for _ in range(3)} == {relrl.Status.RUNNING}
    assert episode.truncated
    assert episode.situation.actions
    with pytest.raises(relrl.WorldError, match="truncated this episode after 3 steps"):
        episode.step(("add",))


def test_taxis_atoms_tell_what_its_actions_do(examples):
    world = relrl.make(f"{examples}/taxi.py:Taxi")
    relrl.check_world(world)
    episode, rng = world.begin(Random(0)), Random(1)
    for _ in range(300):
        situation = episode.situation
        [here] = [atom[1] for atom in situation.state if atom[0] == "taxi"]
        drives = [action for action in situation.actions if action[0] == "drive"]
        assert {drive[1:] for drive in drives} == {fact[1:] for fact in situation.facts if fact[1] == here}
        assert (("pick-up", here) in situation.actions) == (("passenger", here) in situation.state)
        episode.step(drive := rng.choice(drives))
        assert ("taxi", drive[2]) in episode.situation.state


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"source": "Taxy-v4"}, "Did you mean"),
        ({"source": "Pendulum-v1"}, "Discrete action space"),
        ({"source": 3}, "needs an id"),
        ({"describe": None}, "must be a function"),
        ({"describe": lambda observation: None}, "describe must give a set or list"),
        ({"describe": lambda observation: [("count", observation, "now")]}, "Names and objects are strings"),
        ({"actions": ["add"]}, "a list of 3"),
        ({"actions": ["add", "add", "stop"]}, "both called"),
    ],
)
def test_a_mistake_is_explained(options, message):
    with pytest.raises(relrl.RelrlError, match=message):
        relrl.check_world(counter(**options))


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    for module in ("relrl.gymnasium", "relrl.worlds.gymnasium", "relrl.worlds.gymnasium.env"):
        monkeypatch.delitem(sys.modules, module)
    with pytest.raises(relrl.RelrlError, match=r"pip install .*\[gymnasium\]"):
        __import__("relrl.gymnasium")


@pytest.mark.parametrize("learner", ["backward", "sarsa", "policy-gradient", "svrrl-td"])
def test_learners_and_evaluation_stop_at_a_truncation(learner):
    world = counter(describe=lambda observation: [], actions=["add", None, None], success=lambda *_: True)
    result = relrl.evaluate(relrl.train(world, learner, episodes=20), world, episodes=2)
    assert (result.mean_steps, result.mean_reward, result.solved) == (3, 0 + 1 + 2, 0)


def test_td_counts_on_the_value_of_a_truncated_state():
    world = counter(describe=lambda observation: [], actions=["add", None, None])
    model = relrl.train(world, "q:discount=0.9", episodes=300)
    assert model.policy(world).values(world.begin(Random(0)).situation)[0] > 6  # 10, but 2.5 if it ended there.


def test_names_are_found_to_matter_in_an_environment_too():
    world = GymnasiumWorld("FrozenLake-v1", lambda cell: [("at", f"c{cell}")])
    assert relrl.train(world, episodes=0).settings["names"]


def test_a_fork_replays_the_past_and_leaves_its_episode_alone():
    world = GymnasiumWorld("CartPole-v1", lambda values: [(f"x{place}", float(x)) for place, x in enumerate(values)])
    episode = world.begin(Random(0))
    for action in ("action0", "action1", "action1"):
        episode.step((action,))
    same, other = episode.fork(), episode.fork()
    for each, action in ((other, "action0"), (episode, "action1"), (same, "action1")):
        each.step((action,))
    assert same.situation.state == episode.situation.state != other.situation.state


def test_thinking_goes_on_where_states_only_look_alike():
    world = GymnasiumWorld("CartPole-v1", lambda values: [], max_steps=14)
    pushing = type("Pushing", (), {"choose": lambda self, situation, rng: ("action0",)})()
    alone, thinking = (relrl.evaluate(pushing, world, episodes=1, think=think).mean_reward for think in (0, 30))
    assert thinking > alone
