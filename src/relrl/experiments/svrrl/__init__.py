"""Reproducing Sanner, "Simultaneous Learning of Structure and Value in Relational Reinforcement Learning"."""

from relrl.base.files import write_csv
from relrl.experiments.report import PAGE, Report
from relrl.experiments.svrrl import protocol
from relrl.experiments.svrrl.page import build_report
from relrl.experiments.svrrl.results import Results
from relrl.experiments.trials import TrialRunner


def reproduce(runner: TrialRunner, trials: int | None, episodes: int | None, seed: int) -> Report:
    measured = runner.run(
        protocol.run_trial, protocol.plan(trials or protocol.TRIALS, episodes or protocol.GAMES, seed)
    )
    write_csv(
        runner.folder / "curves.csv",
        ("player", "trial", *protocol.Checkpoint._fields),
        ((trial.player, trial.number, *row) for trial, rows in measured.items() for row in rows),
    )
    report = build_report(Results(measured), runner.folder / PAGE)
    report.write()
    return report
