"""Training each player by self-play, and measuring it against both pubevals at one ply."""

from collections.abc import Iterator
from typing import NamedTuple

from relrl.base.clock import now
from relrl.base.seeds import stream
from relrl.experiments.svrrl.rivals import HcGammon, TdGammon
from relrl.learners.catalog import choose_recipe
from relrl.learners.self_play.after_states import ValuePlayer
from relrl.regressors.svrrl.learned import Tables
from relrl.running.duels import duel
from relrl.worlds.backgammon import Backgammon
from relrl.worlds.games import Player

TRIALS = 5
GAMES = 5000
OPPONENTS = ("pubeval", "pubeval-2000")
STRUCTURES = {"faa": "FAA", "none": "no joins", "full": "full structure", "fc": "FAA and FC", "tan": "TAN"}
CURVES = ("faa", "none", "full", "fc")
SVRRL, SVRRL_TD, WINNOW = "svrrl:structure=faa", "svrrl-td", "svrrl-td:fit=winnow"
RIVALS: dict[str, type[TdGammon | HcGammon]] = {"td-gammon": TdGammon, "hc-gammon": HcGammon}
RIVAL_GAMES = 20  # Times the others' games: the slides give HC-Gammon 100,000.
VARIANTS = [f"{name}:structure={kind}" for name in ("svrrl", "svrrl-td") for kind in STRUCTURES]
PLAYERS = (*VARIANTS, SVRRL_TD, WINNOW, *RIVALS)


class Trial(NamedTuple):
    player: str
    number: int
    games: int
    seed: int


class Checkpoint(NamedTuple):
    games: int
    test_games: int
    against_pubeval: float
    against_pubeval_2000: float
    size: int
    seconds: float


def plan(trials: int, games: int, seed: int) -> list[Trial]:
    return [Trial(player, number, games, seed) for number in range(trials) for player in PLAYERS]


def test_times(trial: Trial) -> list[int]:
    if trial.player in RIVALS:
        return [trial.games, RIVAL_GAMES * trial.games]
    if trial.player.partition("=")[2] not in CURVES:
        return [trial.games]
    return sorted({trial.games * percent // 100 for percent in (0, 1, 2, 4, 10, 20, 40, 100)})


def run_trial(trial: Trial) -> list[Checkpoint]:
    """The last test has twice as many games as training had, and each earlier one a fifth as many."""
    game, checkpoints, times = Backgammon(), [], test_times(trial)
    seeds = stream(trial.seed, "trial", trial.number)
    training = (_rival if trial.player in RIVALS else _learner)(trial.player, game, seeds.getrandbits(63), times)
    for time, (player, size, seconds) in zip(times, training, strict=True):
        games = 2 * trial.games if time >= trial.games else max(trial.games // 5, 2)
        dice = stream(trial.seed, "test", trial.number, time).getrandbits(63)
        real, old = (duel(game, player, game.players()[name](), games, dice).win_rate for name in OPPONENTS)
        checkpoints.append(Checkpoint(time, games, real, old, size, seconds))
    return checkpoints


def _learner(spec: str, game: Backgammon, seed: int, times: list[int]) -> Iterator[tuple[Player, int, float]]:
    """At each of `times`: a frozen player, its size, and the seconds of training so far.

    The variants of `svrrl-td` get the view whose points have attributes to join.
    """
    recipe = choose_recipe(game, f"{spec},view=full" if spec.startswith("svrrl-td:") else spec, None)
    settings, empty = recipe.settle(game)
    assert isinstance(empty, Tables)
    value, seconds = empty.regressor(game), 0.0
    learner = recipe.build(game, value, settings, seed)
    for time in times:
        started = now()
        for _ in learner.learn(game, time - learner.episodes):
            pass
        seconds += now() - started
        yield ValuePlayer(empty.snapshot(value).regressor(game, learning=False)), len(value), seconds


def _rival(name: str, game: Backgammon, seed: int, times: list[int]) -> Iterator[tuple[Player, int, float]]:
    rival, seconds = RIVALS[name](seed), 0.0
    for time in times:
        started = now()
        while rival.games < time:
            rival.improve()
        seconds += now() - started
        yield rival.player, rival.player.weights.size, seconds
