"""The slides' table beside ours, and learning curves for each kind of structure."""

from relrl.base.errors import counted
from relrl.experiments.plots import Curve, Panel, curves_svg
from relrl.experiments.report import PAGE, Figure, Report, Table
from relrl.experiments.results import Results
from relrl.experiments.svrrl.claims import OLD, REAL, judge, percent
from relrl.experiments.svrrl.protocol import (
    CURVES,
    GAMES,
    OPPONENTS,
    STRUCTURES,
    SVRRL,
    SVRRL_TD,
    TRIALS,
    WINNOW,
    Checkpoint,
    plan,
    run_trial,
)
from relrl.experiments.trials import TrialRunner
from relrl.running.duels import duel
from relrl.worlds.backgammon import Backgammon

_MEASURED = ("games", *(f"against {name}" for name in OPPONENTS))


def reproduce(runner: TrialRunner, trials: int | None, episodes: int | None, seed: int) -> Report:
    planned = plan(trials or TRIALS, episodes or GAMES, seed)
    header = ("player", "trial", *Checkpoint._fields)
    measured = runner.measure(
        run_trial, planned, header, lambda trial, rows: ((trial.player, trial.number, *row) for row in rows)
    )
    results = Results(measured, Checkpoint._fields)
    introduction = (
        'A reproduction of S. Sanner, "Simultaneous Learning of Structure and Value in Relational Reinforcement '
        "Learning\". svrrl is the slides' method with Sanner's three relations, a penalty for a blot that is hit, and "
        "a fixed rule for races. svrrl-td is relrl's own: more relations, weights fitted by TD(λ), patterns grown "
        "by the TD error, and no rule. Its variants have the slides' structure learning in the place of patterns.",
        "There are two opponents. pubeval is Tesauro's. pubeval-2000 is the weaker variant in Sanner's program of "
        "2000. That the slides' 51.2% was measured against it is likely, but an inference.",
        f"This run has {counted(results.trials, 'trial')} of {counted(results.episodes, 'self-play game')} for each "
        f"player, from seed {results.seed}. A final rate is the mean over trials of {2 * results.episodes:,} games "
        "each, at one ply on paired dice, with the half-width of its 95% interval in points. Games are cubeless, "
        "and a gammon counts as a plain win. All measurements are in curves.csv, beside this page.",
    )
    title, tables = "SVRRL at backgammon, reproduced", [_beside_the_slides(results), _variants(results)]
    return Report(runner.folder / PAGE, title, introduction, judge(results), [_curves(results)], tables)


def _panel(results: Results, learner: str, opponent: str) -> Panel:
    measure, times = REAL if opponent == "pubeval" else OLD, results.times(SVRRL)
    return Panel(
        f"{learner} against {opponent}",
        {
            STRUCTURES[kind]: Curve(times, 100 * results.curves(f"{learner}:structure={kind}", measure))
            for kind in CURVES
        },
        {"even": 50},
    )


def _curves(results: Results) -> Figure:
    panels = [_panel(results, learner, opponent) for learner in ("svrrl", "svrrl-td") for opponent in OPPONENTS]
    caption = "Means over trials, with 95% confidence bands. The axis is logarithmic beyond its first mark."
    return Figure("Learning curves", caption, curves_svg(panels, "games won, %"))


def _measured(results: Results, player: str, column: int = -1) -> list[str]:
    games = results.times(player)[column]
    return [f"{games:,.0f}", *(percent(results.curves(player, measure)[:, column]) for measure in (REAL, OLD))]


def _beside_the_slides(results: Results) -> Table:
    game = Backgammon()
    pubeval, old = (game.players()[name]() for name in OPPONENTS)
    rate = duel(game, pubeval, old, 2 * results.episodes * results.trials, results.seed).win_rate
    rows = [
        ["TD-Gammon", "66.0% (estimated)", "1,500,000", *_measured(results, "td-gammon")],
        ["TD-Gammon, early", "", "", *_measured(results, "td-gammon", 0)],
        ["svrrl-td", "", "", *_measured(results, SVRRL_TD)],
        ["FAA-SVRRL", "51.2%", "5,000", *_measured(results, SVRRL)],
        ["pubeval", "50.0%", "unknown", "", "50% by symmetry", f"{rate:.1%}"],
        ["HC-Gammon", "40.0%", "100,000", *_measured(results, "hc-gammon")],
    ]
    caption = (
        "Our TD-Gammon and HC-Gammon are small networks in the style of the originals, with 40 and 20 hidden units."
    )
    return Table("The slides' table, and ours", caption, ("", "slides: won", "slides: games", *_MEASURED), rows)


def _variants(results: Results) -> Table:
    names = {
        f"{learner}:structure={kind}": f"{learner}, {title}"
        for learner in ("svrrl", "svrrl-td")
        for kind, title in STRUCTURES.items()
    } | {
        SVRRL_TD: "svrrl-td, patterns",
        WINNOW: "svrrl-td's relations, Winnow",
        "td-gammon": "TD-Gammon",
        "hc-gammon": "HC-Gammon",
    }
    rows = []
    for player, name in names.items():
        size, seconds = (results.final(player, measure).mean() for measure in ("size", "seconds"))
        rows.append([name, *_measured(results, player), f"{size:,.0f}", f"{seconds:.1f} s"])
    caption = "Size counts prototypes for svrrl, and weights for the others. Time is training only, on one core."
    return Table("Every variant, with size and time", caption, ("", *_MEASURED, "size", "time"), rows)
