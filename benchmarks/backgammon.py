"""Backgammon beyond `relrl reproduce svrrl`: `python -m benchmarks.backgammon speed|short|long|board [SEED...]`."""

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
from relrl.base.intervals import student_interval

ONE_THREAD = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
THINKING_GAMES = 3000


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


def report(row, rates):
    low, high = student_interval(rates)
    each = ", ".join(f"{rate:.1%}" for rate in rates)
    print(f"{row}: {statistics.fmean(rates):.1%} ± {50 * (high - low):.1f} ({each})", flush=True)


def trained(learner, seeds, **budget):
    models = [relrl.train("backgammon", learner, seed=seed, **budget) for seed in seeds]
    for model in models:
        print(f"{learner}: {model.episodes:,} games in {model.run.seconds:.1f} s, {model.size_text}", flush=True)
    return models


def rates(models, episodes=10_000, **duel):
    return [relrl.evaluate(m, "backgammon", episodes=episodes, seed=m.seed, **duel).win_rate for m in models]


def short(_, seeds):
    report("5,000 games", rates(trained("svrrl-td", seeds, episodes=5000)))


def long(_, seeds):
    report("one ply", rates(models := trained("svrrl-td", seeds, seconds=600)))
    report("thinking", rates(models, THINKING_GAMES, think=0.01))
    report("against gnubg", rates(models, 1000, against="gnubg"))


def board(_, seeds):
    """The full structure is tried with its own defaults, and with the averaging and replay that patterns have."""
    for options in ("patterns", "full", "full,rate=0.15,trace=0.6,replay=2,average=0.2"):
        report(options, rates(trained(f"svrrl-td:view=board,structure={options}", seeds, seconds=15), 4000))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure = {"speed": speed, "short": short, "long": long, "board": board}[sys.argv[1]]
        measure(f"{scratch}/model.relrl", [int(seed) for seed in sys.argv[2:]] or [0, 1, 2])
