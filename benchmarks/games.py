"""Games at one ply and thinking: `python -m benchmarks.games connect-four|breakthrough|einstein [SEED...]`."""

import sys
import time
from collections import defaultdict
from statistics import fmean

import relrl
from benchmarks.einstein import Einstein
from relrl.base.intervals import share_interval
from relrl.examples.breakthrough import Breakthrough

THINK = 0.01


class Timed:
    def __init__(self, player):
        self.player, self.seconds = player, []

    def move(self, match, rng):
        started = time.perf_counter()
        move = self.player.move(match, rng)
        self.seconds.append(time.perf_counter() - started)
        return move


def connect_four(seed):
    """It may think for as long as the opponent took on average in the games at one ply."""
    game = relrl.make("connect-four")
    model, mcts = train(game, 120, seed), Timed(game.players()["mcts-1000"]())
    yield "one ply against mcts-1000", relrl.evaluate(model, game, against=mcts, episodes=200, seed=seed)
    thinker = Timed(model.player(game, think=(think := fmean(mcts.seconds))))
    mcts.seconds.clear()
    yield "thinking against mcts-1000", relrl.evaluate(thinker, game, against=mcts, episodes=200, seed=seed)
    print(f"think={think:.4f}; a move took {fmean(thinker.seconds):.4f} s, and one of MCTS {fmean(mcts.seconds):.4f} s")


def breakthrough(seed):
    model = train(game := Breakthrough(), 60, seed)
    for name, think in ("one ply", 0), ("thinking", THINK):
        duel = {"think": think, "episodes": 200, "opening": 4, "seed": seed}
        yield f"{name} against search-3", relrl.evaluate(model, game, against="search-3", **duel)
    yield "one ply against random on 7 by 7", relrl.evaluate(model, Breakthrough(7), episodes=300, seed=seed)


def einstein(seed):
    model = train(game := Einstein(), 20, seed)
    yield "one ply against random", relrl.evaluate(model, game, episodes=1000, seed=seed)
    for name, think in ("one ply", 0), ("thinking", THINK):
        duel = relrl.evaluate(model, game, against="mcts-100", think=think, episodes=60, seed=seed)
        yield f"{name} against mcts-100", duel


def train(game, seconds, seed):
    model = relrl.train(game, seconds=seconds, seed=seed)
    print(f"seed {seed}: {model.episodes:,} games, {model.size_text}", flush=True)
    return model


def main(name, *seeds):
    measure = {"connect-four": connect_four, "breakthrough": breakthrough, "einstein": einstein}[name]
    rows = defaultdict(list)
    for seed in map(int, seeds or (0, 1, 2)):
        for row, duel in measure(seed):
            rows[row].append(duel)
            print(f"seed {seed}, {row}: {duel.win_rate:.1%} won, {duel.draws:.1%} drawn", flush=True)
    for row, duels in rows.items():
        rate, games = fmean(duel.win_rate for duel in duels), sum(duel.episodes for duel in duels)
        low, high = share_interval(rate * games, games)
        print(f"{row}: {rate:.1%} ({low:.1%} to {high:.1%}) of {games:,} games")


if __name__ == "__main__":
    main(*sys.argv[1:])
