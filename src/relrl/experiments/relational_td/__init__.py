"""Reproducing Rodrigues, Gérard and Rouveirol, "Relational TD Reinforcement Learning"."""

from relrl.base.files import write_csv
from relrl.experiments.relational_td import protocol
from relrl.experiments.relational_td.page import build_report
from relrl.experiments.relational_td.results import Results
from relrl.experiments.report import PAGE, Report
from relrl.experiments.trials import TrialRunner


def reproduce(runner: TrialRunner, trials: int | None, episodes: int | None, seed: int) -> Report:
    planned = protocol.plan(trials or protocol.TRIALS, episodes or protocol.EPISODES, seed)
    measured = runner.run(protocol.run_trial, planned)
    write_csv(
        runner.folder / "curves.csv",
        ("goal", "size", "goal_hidden", "learner", "trial", *protocol.Checkpoint._fields),
        ((*trial.task, trial.learner, trial.number, *row) for trial, rows in measured.items() for row in rows),
    )
    report = build_report(Results(measured), runner.folder / PAGE)
    report.write()
    return report
