"""SVRRL with its defaults on Connect Four and on blocks: `python -m benchmarks.svrrl_elsewhere`."""

from statistics import fmean

import relrl

SEEDS = range(5)

if __name__ == "__main__":
    game = relrl.make("connect-four")
    models = [relrl.train(game, "svrrl-td", episodes=5000, seed=seed) for seed in SEEDS]
    print(f"Connect Four, svrrl-td: {fmean(model.run.seconds for model in models):.0f} s of training")
    for opponent, games in (("random", 10_000), ("mcts-10", 400), ("mcts-100", 400), ("mcts-1000", 100)):
        duels = [relrl.evaluate(m, game, against=opponent, episodes=games, seed=m.seed) for m in models]
        wins, draws = fmean(duel.win_rate for duel in duels), fmean(duel.draws for duel in duels)
        print(f"  {opponent}: {wins:.1%} won, {draws:.1%} drawn, {games:,} games a seed", flush=True)
    for learner in ("svrrl", "svrrl-td"):
        for goal in ("stack", "unstack", "on"):
            small, large = (relrl.make("blocks", size=size, goal=goal) for size in (5, 10))
            models = [relrl.train(small, learner, episodes=1000, seed=seed) for seed in SEEDS]
            here, there = ([relrl.evaluate(m, world, seed=m.seed) for m in models] for world in (small, large))
            print(
                f"blocks {goal}, {learner}: 5 blocks {fmean(e.solved for e in here):.0%} solved,",
                f"{fmean(e.optimal for e in here):.0%} optimal; 10 blocks {fmean(e.solved for e in there):.0%} solved",
            )
