import pickle
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

import relrl
from relrl.learners.self_play.compiled import CompiledMatches, _greedy
from relrl.regressors.svrrl.experience import ON_POLICY
from tests.shared import needs_open_spiel


@pytest.mark.parametrize(
    ("name", "view"),
    [
        ("backgammon", "measures"),
        ("backgammon", "board"),
        ("backgammon", "full"),
        pytest.param("connect-four", "squares", marks=needs_open_spiel),
    ],
)
def test_a_compiled_match_is_one_that_the_game_itself_plays(name, view):
    game = relrl.make(name)
    value = relrl.train(game, f"svrrl-td:view={view}", episodes=110).learned.regressor(game)
    assert value.patterns
    compiled, explored = CompiledMatches(value, value.index.playout()), []
    for seed in range(10):
        (record, result), match = compiled.play(seed, 0.3, 0, game.max_moves), game.new_match(seed)
        for step, atoms in enumerate(np.split(record.atoms, record.starts[1:-1])):
            log_odds = value.log_odds(states := value.index.after_states(match))
            move = [value.atoms_of(states, each).tolist() for each in range(match.moves)].index(atoms.tolist())
            best = 0.5 + np.tanh(log_odds.max() / 2) / 2
            explored.append(log_odds[move] < log_odds.max())
            assert record.passed_over[step] == pytest.approx(best if explored[-1] else ON_POLICY)
            assert record.players[step] == match.mover
            match.play(move)
        assert match.result == result
    assert 0.15 < np.mean(explored) < 0.35
    is_worse = (
        np.array([compiled.play(seed, 0, 3, game.max_moves)[0].passed_over[:6] for seed in range(20)]) != ON_POLICY
    )
    assert is_worse.any(axis=0).tolist() == [True] * 3 + [False] * 3


@pytest.mark.parametrize("learner", ["svrrl", "svrrl-td"])
def test_a_compiled_duel_is_the_one_that_the_players_play_move_by_move(learner):
    """Up to ties, which the two break by other draws."""
    game, compared = relrl.make("backgammon"), 0
    player = relrl.train(game, learner, episodes=110).player(game)

    def move(match, rng):
        values = sorted(player.values(match) or [])
        ties.append(len(values) > 1 and values[-1] - values[-2] < 1e-9)
        return player.move(match, rng)

    for seed in range(300):
        opponent, seat, ties = game.players()[["pubeval", "pubeval-2000", "random"][seed % 3]](), seed % 2, []
        plain = game.play_out((SimpleNamespace(move=move), opponent)[:: 1 - 2 * seat], seed, Random(0))
        if not any(ties):
            assert player.play_out(game, opponent, seat, seed, Random(0)) == plain
            compared += 1
    assert compared > 10
    assert not pickle.loads(pickle.dumps(player))._compiled


def test_ties_are_broken_evenly():
    chosen = [_greedy(np.array([1.0, 0, 0, 1, 1 + 1e-12, 0]), 0, counter) for counter in range(3000)]
    assert np.bincount(chosen, minlength=6) == pytest.approx([1000, 0, 0, 1000, 1000, 0], rel=0.1)
