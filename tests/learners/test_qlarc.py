from random import Random

import pytest

import relrl
from relrl.worlds.look_ahead import WatchedRandom
from tests.worlds_for_tests import Ice, NamedCells, Opaque

ON = relrl.make("blocks", size=4, goal="on")


@pytest.fixture(scope="module")
def model():
    return relrl.train(Opaque(ON), "qlarc", episodes=25)


def sequels(model, world, situation, action):
    return model.learned.regressor(world).model.sequels(situation, action, WatchedRandom(0))


def test_it_learns_in_few_episodes_where_the_world_cannot_look_ahead(model):
    assert relrl.evaluate(model, ON, episodes=30).optimal == 1
    assert "1  reward if open-goal:on(A, B)" in model.explain()


def test_its_world_model_is_right_about_more_objects(model):
    world, rng = relrl.make("blocks", size=9, goal="on"), Random(0)
    situation = world.begin(rng).situation
    for action in situation.actions:
        assert [*sequels(model, world, situation, action)] == [situation.look_ahead(action, rng)]


def test_it_survives_saving_and_carries_on_only_as_itself(model, tmp_path):
    model.save(tmp_path / "model")
    loaded = relrl.load(tmp_path / "model")
    assert loaded == model
    assert relrl.evaluate(relrl.train(ON, start_from=loaded, episodes=2), ON, episodes=10).optimal == 1
    with pytest.raises(relrl.OptionError, match="with a world model"):
        relrl.train(ON, "state-td", start_from=loaded)


def test_outcomes_that_exclude_each_other_are_not_predicted_together():
    world = Ice()
    model, episode = relrl.train(world, "qlarc", "tg", episodes=10), world.begin(rng := Random(0))
    while len(episode.situation.actions) < 2:
        episode.step(rng.choice(episode.situation.actions))
    situation, action = episode.situation, episode.situation.actions[-1]
    possible = {situation.look_ahead(action, rng).state for _ in range(50)}
    assert len(possible) > 1
    assert {sequel.state for sequel in sequels(model, world, situation, action)} == possible


def test_it_predicts_objects_that_the_state_does_not_mention():
    assert relrl.evaluate(relrl.train(NamedCells(), "qlarc", episodes=40), NamedCells()).mean_reward >= -1.7


@pytest.mark.parametrize(
    "tree", [["added", "on", [0, 3], 1], ["added", "on", [0, -1], 1], ["lost", "on", [], 1], ["duration", "", [], -1]]
)
def test_a_damaged_world_model_is_refused(model, tree):
    values, arrays = model.learned.pack()
    values["world_model"]["trees"] = [["move", 2, *tree, []]]
    with pytest.raises(ValueError, match="a change"):
        model.learned.unpack(values, arrays)
