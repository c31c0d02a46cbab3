import itertools
from random import Random

import pytest

import relrl
from relrl.examples.breakthrough import Breakthrough
from relrl.policies.game_thinking import ThinkingPlayer
from relrl.worlds.backgammon.match import BackgammonMatch
from relrl.worlds.game_search.expectimax import Expectimax
from relrl.worlds.games import random_positions
from tests.worlds_for_tests import Nim, Wager


class Tangle(Nim):
    """Turns repeat, and some moves have chance."""

    def play(self, state, move):
        return (state[0] + move) % 2, state[1] - move

    def chance(self, state):
        return [(0.25, (1 - state[0], state[1])), (0.75, (state[0], state[1] - 1))] if state[1] % 4 == 1 else None


def arbitrary_values(match):
    return [Random(f"{match.state} {move}").uniform(-0.9, 0.9) for move in range(match.moves)]


def plain_expectimax(match, move, depth):
    def of(branch):
        if branch.result is not None:
            return (2 * branch.result - 1) * (-1) ** match.mover
        best = max(plain_expectimax(branch, reply, depth - 1) for reply in range(branch.moves))
        return best if branch.mover == match.mover else -best

    return arbitrary_values(match)[move] if depth == 1 else sum(p * of(each) for p, each in match.branches(move))


@pytest.mark.parametrize("kind", [Nim, Tangle])
def test_pruning_keeps_the_value_of_the_best_move(kind):
    for heap, depth in itertools.product(range(4, 16), (2, 3, 4)):
        match = kind(heap).new_match(0)
        scores = dict(Expectimax(arbitrary_values).scores(match, range(3), arbitrary_values(match), depth))
        plain = [plain_expectimax(match, move, depth) for move in range(3)]
        best = max(scores, key=scores.get)
        assert [scores[best], plain[best]] == pytest.approx([max(plain)] * 2, abs=1e-4)


@pytest.mark.parametrize("name", ["search-5", "mcts-500"])
def test_an_opponent_finds_the_forced_win_and_the_best_odds(name):
    for seed, (game, best) in itertools.product(range(3), [(Nim(9), "1"), (Nim(10), "2"), (Wager(), "pass")]):
        match = game.new_match(0)
        assert match.name(game.players()[name]().move(match, Random(seed))) == best


def test_search_goes_by_the_games_evaluation():
    (match := Breakthrough().new_match(0)).play(match.find("a2a3"))
    assert {match.name(Breakthrough().players()["search-1"]().move(match, Random(n))) for n in range(5)} == {"b4a3"}


def test_backgammons_quick_estimates_are_those_of_its_branches():
    for match in itertools.islice(random_positions(relrl.make("backgammon")), 0, 40, 8):
        slow = [match.branches(move)[0][1].estimate(match.mover) for move in range(match.moves)]
        assert match.estimates() == slow
    assert max(BackgammonMatch(0, dice=(3, 1)).estimates()) == 4


@pytest.mark.parametrize("search", [{"think": 600}, {"plies": 7}])
def test_a_model_that_knows_nothing_finds_the_best_move_by_searching(search):
    for game, best in (Nim(9), "1"), (Nim(11), "3"), (Wager(), "pass"):
        player, match = relrl.train(game, episodes=0).player(game, **search), game.new_match(0)
        assert {match.name(player.move(match, Random(seed))) for seed in range(4)} == {best}


def test_a_move_that_was_pruned_is_tried_when_the_favourite_disappoints():
    class Misled:
        def values(self, match):
            hopes = {"one in six": 0.9, "five in six": 0.6, "take": 0.9, "resign": -1}
            return [hopes.get(move, 0.0) for move in match.legal]

    match = Wager().new_match(0)
    assert match.name(ThinkingPlayer(Misled(), True, 2, 0).move(match, Random(0))) == "pass"


@pytest.mark.parametrize("game", [Breakthrough(), Tangle()])
def test_a_move_is_made_however_short_the_time(game):
    assert relrl.evaluate(relrl.train(game, episodes=0), game, against="random", think=1e-9, episodes=2).draws == 0


def test_a_model_without_a_value_of_after_states_cannot_think():
    with pytest.raises(relrl.OptionError, match="needs a model of svrrl"):
        relrl.train(Nim(), "q", episodes=1).player(Nim(), think=1)
