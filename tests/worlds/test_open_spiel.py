import re
import subprocess
import sys
from itertools import product
from random import Random

import pytest

import relrl
from relrl.worlds.open_spiel import connect_four
from tests.shared import needs_open_spiel


def marks(state, player):
    return [
        ("mark", "own" if mark == "xo"[player] else "other", str(i))
        for i, mark in enumerate(str(state))
        if mark in "xo"
    ]


@needs_open_spiel
def test_connect_four_is_learned_with_the_defaults():
    game = relrl.make("connect-four")
    model = relrl.train(game, episodes=600)
    assert relrl.evaluate(model, game, episodes=200).win_rate >= 0.95
    assert relrl.evaluate(model, game, against="mcts-10", plies=2, episodes=20).win_rate > 0.5
    with pytest.raises(relrl.ModelError, match="vocabulary"):
        relrl.evaluate(model, relrl.make("backgammon"))


@needs_open_spiel
def test_threats_are_the_spaces_that_would_make_four():
    game, rng, found = relrl.make("connect-four"), Random(0), 0
    for seed in range(30):
        match = game.new_match(seed)
        while match.result is None:
            grid = {(c, r): mark for r, row in enumerate(str(match.state).split()[::-1]) for c, mark in enumerate(row)}
            lines = [
                [(c + i * dc, r + i * dr) for i in range(4)]
                for (c, r), (dc, dr) in product(grid, [(0, 1), (1, 0), (1, 1), (1, -1)])
            ]
            rows = {
                str(row + 1)
                for line in lines
                if sorted(grid.get(cell, "?") for cell in line) == list(".xxx")
                for column, row in line
                if grid[column, row] == "."
            }
            assert {atom[2] for atom in connect_four.describe(match.state, 0) if atom[:2] == ("threat", "own")} == rows
            found += len(rows)
            match.play(rng.randrange(match.moves))
    assert found


@needs_open_spiel
def test_chance_and_repeated_turns_are_handled():
    def scores(state, player):
        *banked, at_stake = re.findall(r"\d+", str(state))[:3]
        return [("scores", banked[player], banked[1 - player]), ("at_stake", at_stake, str(state.is_chance_node()))]

    pig = relrl.OpenSpielGame("pig(winscore=20)", scores)
    assert sum(chance for chance, _ in pig.new_match(0).branches(0)) == pytest.approx(1)
    assert relrl.evaluate(relrl.train(pig, "svrrl-td:epsilon=1", episodes=1000), pig, episodes=400).win_rate > 0.65


@needs_open_spiel
def test_draws_are_counted_apart():
    game = relrl.OpenSpielGame("tic_tac_toe", marks)
    result = relrl.evaluate("mcts-1000", game, against="mcts-1000", episodes=10)
    assert result.draws > 0.5
    assert result.win_rate + result.draws <= 1


@needs_open_spiel
@pytest.mark.parametrize(
    ("name", "reason"), [("kuhn_poker", "perfect information"), ("catch", "two players"), ("hexx", "'hex'")]
)
def test_an_unfit_game_is_refused_by_name(name, reason):
    with pytest.raises(relrl.RelrlError, match=reason):
        relrl.OpenSpielGame(name, marks)


def test_a_missing_extra_gives_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    with pytest.raises(relrl.WorldError, match=r'pip install "\.\[open-spiel\]"'):
        relrl.make("connect-four")


@needs_open_spiel
@pytest.mark.parametrize("name", ["python_tic_tac_toe", "misere(game=python_tic_tac_toe())"])
def test_mcts_plays_a_game_written_in_python(name):
    script = (
        "import open_spiel.python.games.tic_tac_toe, relrl\n"
        f"game = relrl.OpenSpielGame({name!r}, lambda state, player: [])\n"
        "first, again = (relrl.evaluate('mcts-100', game, against='random', episodes=2) for _ in range(2))\n"
        "assert first.win_rate == again.win_rate >= 0.5 and first.mean_steps == again.mean_steps, (first, again)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)  # A crash must not take the other tests with it.


@needs_open_spiel
@pytest.mark.parametrize(
    ("position", "played"),
    [
        ("k7/8/8/8/8/2n5/1P1B4/7K", {"Bxc3": "Bxc3", "bxc3": "bxc3", " kG1 ": "Kg1"}),
        ("k7/8/8/8/8/2n5/1P6/7K", {"Bxc3": None, "bxc3": "bxc3"}),
        ("k7/8/8/8/8/2n5/3B3P/7K", {"Bxc3": "Bxc3", "bxc3": None, "H4": "h4"}),
    ],
)
def test_a_bishops_move_is_never_taken_for_a_pawns(position, played):
    game = relrl.OpenSpielGame("chess", marks)
    match = game.new_match(0)
    match._enter(game.game.new_initial_state(f"{position} w - - 0 1"))
    for typed, name in played.items():
        if name:
            assert match.name(match.find(typed)) == name
        else:
            with pytest.raises(relrl.IllegalActionError, match=r"Did you mean '[Bb]xc3'"):
                match.find(typed)
