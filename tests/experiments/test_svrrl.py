from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

import relrl
from relrl.experiments.results import Results
from relrl.experiments.svrrl import claims, network, protocol
from relrl.experiments.svrrl.rivals import HcGammon, TdGammon
from tests.worlds.backgammon.twins import played_positions


def plain_value(weights, position):
    def units(n):
        return [n >= 1, n >= 2, n >= 3, max(n - 3, 0) / 2]

    inputs = [unit for n in position[1:25] for unit in units(n) + units(-n)]
    sums = (
        np.array([*inputs, position[25] / 2, -position[0] / 2, position[26] / 15, -position[27] / 15, 1]) @ weights[:-1]
    )
    return 1 / (1 + np.exp(-(sums / (1 + abs(sums))) @ weights[-1]))


def test_the_network_equals_its_twin_and_descends_its_gradient():
    rng, room = np.random.default_rng(0), network.new_room(5)
    for match in played_positions(1):
        weights, direction = rng.normal(0, 0.3, (2, network.INPUTS + 1, 5))
        position, before = match.position.tolist(), weights.copy()
        value = network.descend(weights, match.position, 1.0, 0.1, room)
        assert value == pytest.approx(plain_value(before, position))
        slope = (plain_value(before + 1e-7 * direction, position) - value) / 1e-7
        assert ((weights - before) * direction).sum() == pytest.approx(0.1 * (1 - value) * slope, abs=1e-6)


def test_the_network_takes_the_move_that_its_twin_values_most():
    player = network.NetworkPlayer(np.random.default_rng(0).normal(0, 0.3, (network.INPUTS + 1, 5)))
    for match in played_positions(1):
        afters = [match.after(move).tolist() for move in range(match.moves)]
        values = [2 if after[26] == 15 else plain_value(player.weights, after) for after in afters]
        assert values[player.move(match, None)] == pytest.approx(max(values))
    game, step_by_step = relrl.make("backgammon"), SimpleNamespace(move=player.move)
    for seed, seat in product(range(3), (0, 1)):
        seats = (step_by_step, opponent := game.players()["pubeval"]())[:: 1 - 2 * seat]
        assert player.play_out(game, opponent, seat, seed, None) == game.play_out(seats, seed, None)


@pytest.mark.parametrize(("rival", "least"), [(TdGammon, 0.95), (HcGammon, 0.7)])
def test_each_rival_learns_to_beat_random_play(rival, least):
    learner = rival(0)
    while learner.games < 3000:
        learner.improve()
    assert relrl.evaluate(learner.player, relrl.make("backgammon"), against="random", episodes=200).win_rate > least


def test_each_claim_can_hold_and_can_fail():
    def verdicts(ours, others, size, seconds):
        def row(trial, time):
            rate = ours if trial.player in (protocol.SVRRL, protocol.SVRRL_TD) else others
            return time, 1, rate, rate, size, seconds

        rows = {trial: [row(trial, time) for time in protocol.test_times(trial)] for trial in protocol.plan(2, 5000, 0)}
        return [claim.held for claim in claims.judge(Results(rows, protocol.Checkpoint._fields))]

    assert verdicts(0.6, 0.4, 240, 10) == [True] * 8
    assert verdicts(0.4, 0.6, 900, 900) == [False] * 8


def test_a_short_run_writes_the_page_and_the_data(tmp_path):
    report = relrl.reproduce("svrrl", tmp_path, trials=1, episodes=10, jobs=1)
    assert all(text in report.page.read_text() for text in ("66.0%", "pubeval-2000", "Learning curves", "Winnow"))
    assert {line.split(",")[0] for line in (tmp_path / "curves.csv").read_text().splitlines()[1:]} == set(
        protocol.PLAYERS
    )
