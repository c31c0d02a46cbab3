import re
from statistics import fmean

import pytest

import relrl
from relrl.experiments.relational_td import claims, protocol
from relrl.experiments.relational_td.protocol import HIDDEN, LEARNERS, Checkpoint, Task, Trial, run_trial
from relrl.experiments.report import Claim, Report
from relrl.experiments.results import Results


def final(task, learner, trials, episodes):
    return [run_trial(Trial(task, learner, number, episodes, 0))[-1] for number in range(trials)]


@pytest.mark.parametrize("learner", ["rib-q", "rib-rl"])
def test_stacking_nine_blocks_is_learned_in_fifty_episodes(learner):
    assert fmean(test.optimal for test in final(Task("stack", 9), learner, 20, 50)) >= 0.95


@pytest.mark.parametrize("learner", LEARNERS)
def test_on_is_learned_unless_the_goal_is_hidden(learner):
    assert fmean(test.optimal for test in final(Task("on", 5), learner, 3, 1000)) >= 0.95
    assert fmean(test.solved for test in final(HIDDEN, learner, 3, 1000)) < 0.5


def test_each_claim_can_hold_and_can_fail():
    def verdicts(measure):
        trials = protocol.plan(2, 1000, 0)
        rows = {trial: [Checkpoint(time, *measure(trial)) for time in protocol.test_times(1000)] for trial in trials}
        return [claim.held for claim in claims.judge(Results(rows, Checkpoint._fields))]

    def as_published(trial):
        slow = trial.learner == "rib-s" and trial.task.size == 9
        return 5 + slow, 1 - trial.task.goal_hidden, 1 - slow, 3, 100 - LEARNERS.index(trial.learner)

    def contrary(trial):
        return 5 + (trial.learner == "rib-q"), 1, trial.learner == "rib-s", 3, 100

    assert verdicts(as_published) == [True] * 8
    assert verdicts(contrary) == [False] * 8


def test_a_resumed_or_parallel_run_gives_the_same_files(tmp_path):
    def run(name, jobs):
        done = []
        relrl.reproduce(
            "relational-td", tmp_path / name, trials=2, episodes=10, jobs=jobs, progress=lambda *_: done.append(1)
        )
        return len(done), [(tmp_path / name / file).read_text() for file in ("curves.csv", "report.html")]

    trials, files = run("serial", 1)
    assert run("parallel", 2) == (trials, files) == (54, files)
    lost, damaged, *_ = (tmp_path / "serial/trials").iterdir()
    lost.unlink()
    damaged.write_text("{")
    assert run("serial", 1) == (2, files)
    page = files[1]
    assert all(title in page for title in ("Figure 3", "Figure 4", "Figure 5", "Table 3", "Table 4", "2,593 ± 87.1"))
    assert {address[:5] for address in re.findall(r'(?:src|href)="([^"]*)"', page)} == {"data:"}


def test_text_in_a_page_stays_text(tmp_path):
    Report(tmp_path / "page.html", "<b>", ["<b>"], [Claim("<b>", "<b>", True, "<b>")], [], []).write()
    assert "<b>" not in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize("task", [Task("stack", 9), Task("on", 7)])
def test_the_shared_world_gives_the_results_of_the_plain_one(task, monkeypatch):
    shared = run_trial(trial := Trial(task, "rib-s", 0, 20, 0))
    monkeypatch.setattr(protocol, "_world", lambda task: relrl.make("blocks", size=task.size, goal=task.goal))
    assert run_trial(trial) == shared
