"""What every regressor for the TD rules must do."""

from random import Random

import pytest

import relrl
from tests.worlds_for_tests import Gamble, NamedCells, Shortcut

REGRESSORS = ("kbr", "rib", "sampled", "tg", "tilde", "trendi")
pytestmark = pytest.mark.parametrize("regressor", REGRESSORS)


def test_it_learns_and_then_survives_saving_and_carrying_on(regressor, tmp_path):
    world = relrl.make("blocks", size=3, goal="on")
    model = relrl.train(world, "q", regressor, episodes=300, output=tmp_path / "model")
    loaded, situation = relrl.load(tmp_path / "model"), world.begin(Random(0)).situation
    assert loaded == model
    assert loaded.policy(world).values(situation).tolist() == model.policy(world).values(situation).tolist()
    assert relrl.evaluate(loaded, world).optimal >= 0.9
    assert "move(" in loaded.explain()
    further = relrl.train(world, start_from=loaded, episodes=20)
    assert (further.recipe.regressor, relrl.evaluate(further, world).solved) == (regressor, 1)


def test_an_untrained_one_predicts_zeros(regressor, tmp_path):
    relrl.train(Gamble(), "q", regressor, episodes=0, output=tmp_path / "model")
    situation = Gamble().begin(Random(0)).situation
    assert relrl.load(tmp_path / "model").policy(Gamble()).values(situation).tolist() == [0, 0]


@pytest.mark.parametrize(("world", "least"), [(Shortcut(risk=0.4), 1), (NamedCells(), -1.7)])
def test_it_averages_out_luck_and_can_go_by_names(regressor, world, least):
    assert relrl.evaluate(relrl.train(world, "q", regressor, episodes=600), world).mean_reward >= least


@pytest.mark.parametrize(("learner", "episodes"), [("td-lambda", 100), ("state-td", 30), ("qlarc", 30)])
def test_it_works_with_the_other_rules(regressor, learner, episodes, examples):
    world = relrl.make(examples / "orchard/domain.pddl", examples / "orchard/small/p1.pddl")
    assert relrl.evaluate(relrl.train(world, learner, regressor, episodes=episodes), world).mean_steps == 4
