import numpy as np
import pytest

import relrl
from relrl.learners.self_play.compiled import CompiledSelfPlay
from relrl.regressors.svrrl.experience import ON_POLICY
from tests.shared import needs_open_spiel


@pytest.mark.parametrize(
    ("name", "view"),
    [
        ("backgammon", "measures"),
        ("backgammon", "board"),
        pytest.param("connect-four", "squares", marks=needs_open_spiel),
    ],
)
def test_a_compiled_match_is_one_that_the_game_itself_plays(name, view):
    game = relrl.make(name)
    value = relrl.train(game, f"svrrl-td:view={view}", episodes=110).learned.regressor(game)
    assert value.patterns
    compiled, explored = CompiledSelfPlay(value, value.index.playout()), []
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
    is_worse = np.array([compiled.play(seed, 0, 3, game.max_moves)[0].passed_over[:6] for seed in range(20)]) != ON_POLICY
    assert is_worse.any(axis=0).tolist() == [True] * 3 + [False] * 3
