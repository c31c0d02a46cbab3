"""Backgammon beyond `relrl reproduce svrrl`: `python -m benchmarks.backgammon speed|long|two-ply [SEED...]`."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time

import pyspiel

import relrl

ONE_THREAD = os.environ | {"OPENBLAS_NUM_THREADS": "1"}


def open_spiel_games_per_second(games=1000):
    game, rng, started = pyspiel.load_game("backgammon"), random.Random(0), time.perf_counter()
    for _ in range(games):
        state = game.new_initial_state()
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(rng.choices(*zip(*state.chance_outcomes(), strict=True))[0])
            else:
                state.apply_action(rng.choice(state.legal_actions()))
    return games / (time.perf_counter() - started)


def relrl_games_per_second(games=20_000):
    started = time.perf_counter()
    relrl.evaluate("random", relrl.make("backgammon"), against="random", episodes=games)
    return games / (time.perf_counter() - started)


def train(model, *options):
    """The command's figures, with its wall time and peak memory."""
    command = [sys.executable, "-m", "relrl", "train", "backgammon", "-o", model, "--json", *map(str, options)]
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.PIPE, env=ONE_THREAD)
    figures = json.load(process.stdout)
    return figures | {"megabytes": os.wait4(process.pid, 0)[2].ru_maxrss / 1024, "wall": time.perf_counter() - started}


def speed(model, seeds):
    relrl_games_per_second(2)
    rates = [(relrl_games_per_second(), open_spiel_games_per_second()) for _ in range(3)]
    ours, theirs = map(statistics.median, zip(*rates, strict=True))
    print(f"random games a second: relrl {ours:,.0f}, OpenSpiel {theirs:,.0f}, {ours / theirs:.0f} times")
    for learner in ("svrrl", "svrrl-td"):
        train(model, "--learner", learner, "--episodes", 200)
        runs = [train(model, "--learner", learner, "--episodes", 5000, "--seed", seed) for seed in seeds]
        wall, megabytes = (max(run[key] for run in runs) for key in ("wall", "megabytes"))
        print(f"{learner}: 5,000 games take at most {wall:.1f} s, start-up included, and {megabytes:.0f} MB")


def long(model, seeds):
    for seed in seeds:
        run = train(model, "--learner", "svrrl-td", "--seconds", 600, "--seed", seed)
        result = relrl.evaluate(model, relrl.make("backgammon"), episodes=10_000, seed=seed)
        print(
            f"seed {seed}: {run['episodes']:,} games, {run['model_size']:,} weights, {result.win_rate:.2%}", flush=True
        )


def two_ply(model, seeds):
    for seed in seeds:
        train(model, "--learner", "svrrl-td", "--episodes", 5000, "--seed", seed)
        for plies in (1, 2):
            result = relrl.evaluate(model, relrl.make("backgammon"), episodes=2000, plies=plies, seed=seed)
            print(f"seed {seed}, {plies}-ply: {result.win_rate:.2%}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure = {"speed": speed, "long": long, "two-ply": two_ply}[sys.argv[1]]
        measure(f"{scratch}/model.relrl", [int(seed) for seed in sys.argv[2:]] or [0, 1, 2])
