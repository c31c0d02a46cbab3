from random import Random

import pytest

import relrl
from relrl.running.terminal_play import Table
from tests.worlds_for_tests import Nim

GAME = relrl.make("backgammon")


def test_paired_dice_make_a_player_exactly_even_with_itself():
    assert relrl.evaluate("pubeval", GAME, episodes=200).win_rate == 0.5


def test_intervals_cover_the_true_rate_about_95_times_in_100():
    truth = relrl.evaluate("pubeval-2000", GAME, episodes=10_000, seed=-1).win_rate
    intervals = [relrl.evaluate("pubeval-2000", GAME, episodes=100, seed=seed).win_rate_interval for seed in range(200)]
    assert 180 <= sum(low <= truth <= high for low, high in intervals) <= 198


def test_a_time_limit_ends_a_duel_after_a_whole_pair():
    assert relrl.evaluate("random", GAME, seconds=0).episodes == 2


def test_an_opponent_needs_a_game():
    with pytest.raises(relrl.OptionError, match="not a game"):
        relrl.evaluate("random", relrl.make("blocks"), against="random")


def test_a_person_can_play_to_the_end_with_hints_and_second_tries():
    match, screen = GAME.new_match(3), []

    def ask(prompt):
        if screen[-1].startswith("Not legal"):
            return "hint"
        return screen[-1] if screen[-1].startswith("  ") else "1/24"

    Table(match, 1, GAME.players()["pubeval"](), Random(0), ask, screen.append).play()
    expected = GAME.play_out((GAME.players()["pubeval"](),) * 2, 3, Random(0))[0]
    assert screen[-1] == ("You lose." if expected else "You win.")
    assert any(line.startswith("O rolls") for line in screen)


class Perfect:
    def __init__(self):
        self.heaps = []

    def move(self, match, rng):
        self.heaps.append(match.state[1])
        move = match.find(str(match.state[1] % 4 or 1))
        match.play(0)  # It is only a fork.
        return move


def test_both_games_of_a_pair_have_the_same_random_opening():
    player = Perfect()
    assert relrl.evaluate(player, Nim(50), against=player, opening=5, episodes=20).win_rate == 0.5
    first_heaps = [heap for before, heap in zip([0, *player.heaps], player.heaps, strict=False) if heap > before]
    assert first_heaps[::2] == first_heaps[1::2]
    assert 35 <= min(first_heaps) < max(first_heaps) <= 45


def test_a_player_in_a_file_can_be_measured_and_trained_against(write):
    path = write("mine.py", "class Last:\n    def move(self, match, rng):\n        return match.moves - 1\n")
    assert relrl.evaluate(f"{path}:Last", Nim(6), against=f"{path}:Last", episodes=2).mean_steps == 2
    assert relrl.train(Nim(6), against=f"{path}:Last", episodes=5).episodes == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"against": type("Mine", (), {"move": lambda self, match, rng: "1"})()}, "Mine.move must give the number"),
        ({"against": type("Mine", (), {"move": lambda self, match: 0})()}, r"move\(self, match, rng\)"),
        ({"against": Perfect}, "Pass an instance"),
        ({"against": "search-0"}, "from 1 to 100"),
        ({"against": "mcts"}, "Did you mean 'mcts-1000'"),
        ({"think": 1}, "only a model"),
        ({"opening": -1}, "opening must be at least 0"),
    ],
)
def test_an_unfit_duel_is_explained(arguments, message):
    with pytest.raises(relrl.RelrlError, match=message):
        relrl.evaluate("random", Nim(), **arguments)


def test_a_move_wins_over_a_command_of_its_name():
    game, screen = type("Lettered", (Nim,), {"move_name": lambda self, state, move: " hxq"[move]})(3), []
    Table(game.new_match(0), 0, Perfect(), Random(0), lambda prompt: "q", screen.append).play()
    assert screen[-1] == "You win."
