import pytest

import relrl
from tests.worlds.test_checker import Countdown
from tests.worlds_for_tests import Shortcut

BACKGAMMON = relrl.make("backgammon")


@pytest.fixture(scope="module")
def model():
    return relrl.train(BACKGAMMON, episodes=1200)


def test_svrrl_td_beats_pubeval(model):
    assert relrl.evaluate(model, BACKGAMMON, episodes=2000).win_rate > 0.512


def test_svrrl_has_the_published_settings_and_beats_the_old_pubeval():
    model = relrl.train(BACKGAMMON, "svrrl", episodes=3000)
    assert model.settings.items() >= {"view": "sanner", "fit": "bayes", "structure": "faa", "epsilon": 0}.items()
    assert relrl.evaluate(model, BACKGAMMON, against="pubeval-2000", episodes=2000).win_rate > 0.512


def test_a_game_can_be_learned_against_an_opponent():
    model = relrl.train(BACKGAMMON, against="pubeval", episodes=900)
    assert relrl.evaluate(model, BACKGAMMON, episodes=1000).win_rate > 0.4


def test_two_plies_change_some_moves_and_play_well(model):
    one, two = (relrl.evaluate(model, BACKGAMMON, against="random", plies=plies, episodes=4) for plies in (1, 2))
    assert two.win_rate == 1
    assert one.mean_steps != two.mean_steps


def test_a_match_that_never_ends_is_a_draw(model):
    game = relrl.make("backgammon")
    game.max_moves = 10
    assert relrl.train(game, episodes=5).run.steps == 50
    assert relrl.evaluate(model, game, episodes=4).draws == 1


@pytest.mark.parametrize("learner", ["svrrl", "svrrl-td"])
def test_the_same_learners_run_on_blocks_on_risky_worlds_and_without_look_ahead(learner):
    for world in (relrl.make("blocks", size=4, goal="on"), Shortcut(), Countdown()):
        assert relrl.evaluate(relrl.train(world, learner, episodes=500), world).solved >= 0.95


def test_a_value_of_after_states_solves_pddl(examples):
    world = relrl.make(examples / "workshop/domain.pddl", examples / "workshop/small/p3.pddl")
    assert relrl.solve(relrl.train(world, "svrrl-td", episodes=300), world, search=False).plan


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"learner": "q", "regressor": "tables"}, "These can: svrrl, svrrl-td"),
        ({"learner": "svrrl"}, "fit=td, which cannot change"),
        ({"learner": "rib-q"}, "cannot carry on with rib"),
        ({"learner": "svrrl-td:discount=0.9"}, "not discounted"),
        ({"against": "pubevil"}, "Did you mean 'pubeval'"),
    ],
)
def test_an_unfit_request_is_explained(model, arguments, message):
    with pytest.raises(relrl.OptionError, match=message):
        relrl.train(BACKGAMMON, episodes=1, start_from=None if "regressor" in arguments else model, **arguments)
