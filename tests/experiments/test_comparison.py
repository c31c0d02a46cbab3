import csv

import pytest

import relrl
from relrl.cli.compare import compare as compare_command
from relrl.experiments.curves import Checkpoint, learning_curves
from tests.worlds_for_tests import Corridor, Gamble

pytestmark = pytest.mark.usefixtures("undrawn")

WORLD = """
import relrl
class Pay(relrl.SimpleWorld):
    name = "<b>pay"
    def start(self, rng): return {("ready",)}
    def actions(self, state): return [("much",), ("little",)]
    def step(self, state, action, rng): return relrl.Step(set(), -5 if action == ("much",) else -1, success=True)
"""
NOTEBOOK = """
import relrl
PAY = 1
class Till(relrl.SimpleWorld):
    def start(self, rng): return {("ready",)}
    def actions(self, state): return [("take",), ("noop",)]
    def step(self, state, action, rng): return relrl.Step(set(), PAY * (action == ("take",)), success=True)
class Take:
    def choose(self, situation, rng): return ("take",)
class First(relrl.SimpleRegressor):
    def predict(self, situation): return [action == ("take",) for action in situation.actions]
    def learn(self, situation, action, target): pass
    def __len__(self): return 1
    def dump(self): return {}
    def restore(self, data): pass
    def explain(self): return "<i>always take"
relrl.register_regressor("first", First)
"""


def column(table, name):
    return {row[0]: row[table.header.index(name)] for row in table.rows}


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
    assert [len(table.rows) for table in report.tables] == [10, 10, 10]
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


def test_models_are_trained_small_tested_large_and_kept(tmp_path):
    large = [Corridor(4), Corridor(5)]
    report = relrl.compare(Corridor(3), ["q/tg"], output=tmp_path, test=large, trials=2, episodes=5, tests=1, jobs=1)
    labels = [f"Corridor(length={length}, reward=-1.0, slip=0.0)" for length in (3, 4, 5)]
    assert [table.title for table in report.tables] == [f"At the end on {label}" for label in labels[1:]]
    assert f"Trained on {labels[0]}" in report.introduction[0]
    rows = rows_of(tmp_path)
    assert all(float(row["mean_steps"]) >= 4 for row in rows if row["world"] == labels[2])
    models = [relrl.load(path) for path in report.models["q/tg"]]
    assert models[1] == relrl.train(Corridor(3), "q", "tg", episodes=5, seed=models[1].seed) != models[0]
    assert report.listings[0].text in [model.explain() for model in models]


def test_the_command_tests_on_other_problems_beside_rules_and_a_class(write, tmp_path, capsys):
    domain = write(
        "d.pddl", "(define (domain d) (:predicates (lit ?x)) (:action light :parameters (?x) :effect (lit ?x)))"
    )
    problem = "(define (problem p) (:domain d) (:objects a b c) (:goal (and {})))"
    small, large = (
        write("s.pddl", problem.format("(lit a)")),
        write("l.pddl", problem.format("(lit a) (lit b) (lit c)")),
    )
    rules = write("mine.rules", "light(?x): -1 if lit(?x)")
    script = write("mine.py", "class Stuck:\n    def choose(self, situation, rng): return situation.actions[0]")
    baselines = [str(rules), f"{script}:Stuck"]
    options = {"output": str(tmp_path), "trials": 1, "episodes": 1, "tests": 1, "jobs": 1, "test": [str(large)]}
    compare_command(str(domain), ["q"], [str(small)], **options)
    compare_command(str(domain), ["q"], [str(small)], baselines=baselines, **options)
    last = {row["learner"]: (row["world"], row["solved"], row["mean_steps"]) for row in rows_of(tmp_path)}
    assert (last[baselines[0]], last[baselines[1]][1]) == ((str(large), "1.0", "3.0"), "0.0")
    assert "Trials reused from an earlier run: 1" in capsys.readouterr().out


def test_classes_of_a_notebook_reach_the_workers_and_stay_as_they_were(tmp_path, monkeypatch):
    monkeypatch.setattr("relrl.learners.representations._registered", {})
    exec(NOTEBOOK, cell := {"__name__": "__main__"})
    world, baselines = cell["Till"](), {"<b>mine": cell["Take"](), "idle": "noop"}
    report = relrl.compare(world, ["q/first"], [], tmp_path, baselines=baselines, trials=1, episodes=1, jobs=2)
    assert column(report.tables[0], "reward") == {"q/first": "1", "<b>mine": "1", "idle": "0"}
    for html in (report._repr_html_(), report.page.read_text()):
        assert "&lt;i&gt;always take" in html
        assert "<b>" not in html
    cell["PAY"] = 2
    assert relrl.evaluate(cell["Take"](), world, episodes=1).mean_reward == 2


def test_a_game_is_tested_against_the_opponent_that_is_named(tmp_path):
    options = {"baselines": ["pubeval"], "trials": 1, "episodes": 1, "tests": 4, "jobs": 1}
    report = relrl.compare("backgammon", ["svrrl"], output=tmp_path, against="pubeval", **options)
    assert column(report.tables[0], "solved or won")["pubeval"] == "50.0%"  # Each pair of games is the same twice.
    assert "4 greedy games against pubeval" in report.introduction[1]
    with pytest.raises(relrl.FileError, match="one of the inputs"):
        relrl.compare("backgammon", ["svrrl"], output=tmp_path, against=report.models["svrrl"][0], **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baselines": ["randon"]}, "Did you mean 'random'"),
        ({"baselines": [Gamble]}, "Pass an instance"),
        ({"baselines": [7]}, "needs a method choose"),
        ({"baselines": "noop"}, "legal action named noop"),
        ({"against": "random"}, "not a game"),
        ({"test": "blocks"}, "vocabulary"),
        ({"learners": ["random"]}, "--baseline"),
    ],
)
def test_what_cannot_be_tested_is_refused_before_any_training(options, message, tmp_path):
    with pytest.raises(relrl.RelrlError, match=message):
        relrl.compare(Gamble(), output=tmp_path, jobs=1, progress=pytest.fail, **{"learners": ["q"]} | options)


def test_a_curve_ends_where_its_learner_stopped_and_a_constant_is_told(undrawn):
    def trial(end):
        return [Checkpoint(time, done := min(time, end), done / 10, 3, None, None, 40, done) for time in (0, 5, 10, 20)]

    baseline = [[Checkpoint(0, 0, 0, None, None, None, 40, -1)]]
    figure = learning_curves("", {"quick": [trial(6), trial(8)], "slow": [trial(20)], "noop": baseline})
    [[by_episodes, by_seconds]] = undrawn
    assert [each.positions for each in by_episodes.curves.values()] == [[0, 5, 8], [0, 5, 10, 20]]
    assert by_seconds.curves["quick"].positions == pytest.approx([0, 0.5, 0.7])
    assert by_seconds.curves["quick"].trials[:, -1].tolist() == [6, 8]
    assert by_seconds.baselines["noop"].tolist() == [-1]
    assert "steps (40.0), model size (3)" in figure.caption
