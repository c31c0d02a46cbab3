import csv

import pytest

import relrl

WORLD = """
import relrl
class Pay(relrl.SimpleWorld):
    name = "<b>pay"
    def start(self, rng): return {("ready",)}
    def actions(self, state): return [("much",), ("little",)]
    def step(self, state, action, rng): return relrl.Step(set(), -5 if action == ("much",) else -1, success=True)
"""


def rows_of(folder):
    rows = csv.DictReader((folder / "curves.csv").read_text().splitlines())
    return [{key: value for key, value in row.items() if key != "seconds"} for row in rows]


def test_learners_of_different_families_get_curves_and_a_table(write, tmp_path):
    spec, learners = f"{write('pay.py', WORLD)}:Pay", ["q:decay=0.9", "policy-gradient"]
    report = relrl.compare(spec, learners, output=tmp_path / "out", trials=2, episodes=300, jobs=1)
    assert [row[3] for row in report.tables[0].rows] == ["-1", "-1"]
    assert [row["episode"] for row in rows_of(tmp_path / "out")][:8] == [
        "0",
        "5",
        "10",
        "20",
        "50",
        "100",
        "200",
        "300",
    ]
    assert "&lt;b&gt;pay" in report.page.read_text()
    write("pay.py", WORLD.replace("else -1", "else -2.0"))
    report = relrl.compare(spec, learners, output=tmp_path / "out", trials=2, episodes=300, jobs=1)
    assert [row[3] for row in report.tables[0].rows] == ["-2", "-2"]


def test_the_numbers_do_not_depend_on_the_workers(tmp_path):
    for jobs in (1, 2):
        relrl.compare("blocks:size=3", ["q", "sarsa"], output=tmp_path / str(jobs), trials=2, episodes=20, jobs=jobs)
    assert rows_of(tmp_path / "1") == rows_of(tmp_path / "2")


def test_a_trial_out_of_time_keeps_its_last_model(tmp_path):
    relrl.compare("blocks", ["q"], output=tmp_path, trials=1, episodes=20, seconds=0)
    assert {row["trained"] for row in rows_of(tmp_path)} == {"0"}


@pytest.mark.parametrize("learners", [["q", "nonsense"], ["q:decay=7"], [], "q"])
def test_a_bad_learner_is_refused_before_any_trial(learners, tmp_path):
    with pytest.raises(relrl.OptionError):
        relrl.compare("blocks", learners, output=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_short_run_of_the_family_has_every_learner_and_judges_nothing(tmp_path):
    report = relrl.reproduce("family", tmp_path, trials=1, episodes=4, jobs=1)
    assert [len(table.rows) for table in report.tables] == [8, 8, 8]
    assert {claim.verdict for claim in report.claims} == {"not tested"}


def test_every_problem_is_tested_and_no_model_is_ahead_of_its_test_time(examples, tmp_path):
    domain, problems = examples / "glacier/domain.pddl", [examples / "glacier/small"]
    report = relrl.compare(domain, ["policy-gradient"], problems, tmp_path, trials=1, episodes=100, tests=2, jobs=1)
    rows = list(csv.DictReader((tmp_path / "curves.csv").read_text().splitlines()))
    assert [int(row["trained"]) for row in rows] == [0, 0, 0, 0, 32, 100]
    assert "8 greedy episodes" in report.page.read_text()


def test_a_world_without_a_goal_has_no_share_solved(write, tmp_path):
    text = "(define (domain d) (:action a :effect (increase (reward) 1))) (define (problem p) (:domain d))"
    report = relrl.compare(path := write("d.pddl", text), ["q"], [], tmp_path, trials=1, episodes=2, tests=1, jobs=1)
    assert "solved" not in report.page.read_text()
    with pytest.raises(relrl.OptionError, match="has no goal"):
        relrl.train(relrl.make(path), "svrrl-td")
