import json
import os
import signal
import subprocess
import sys

import pytest

import relrl

WORLD = """\
import relrl

class Switch(relrl.SimpleWorld):
    def start(self, rng):
        return {("off", "<b>[red]\\x1b[2J")}
    def actions(self, state):
        return [("flip",)]
    def step(self, state, action, rng):
        print("flipped", flush=True)
        return relrl.Step(set(), 1, success=True)
"""


@pytest.fixture
def run(tmp_path):
    def run_command(*arguments, status=0, keys="", **environment):
        command = [sys.executable, "-m", "relrl", *map(str, arguments)]
        result = subprocess.run(
            command, input=keys, capture_output=True, text=True, cwd=tmp_path, env=os.environ | environment
        )
        assert (result.returncode, "Traceback" in result.stderr) == (status, False), result.stderr
        return result

    return run_command


@pytest.fixture
def workshop(workshop_model, examples, tmp_path):
    workshop_model.save(tmp_path / "model")
    return "model", examples / "workshop/domain.pddl", examples / "workshop/large/p1.pddl"


def test_help_imports_no_heavy_library(run):
    imports = run("--help", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "typer" in imports
    assert not any(name in imports for name in ("numba", "numpy", "matplotlib"))


def test_train_and_evaluate_print_one_json_object(run):
    trained = json.loads(run("train", "blocks", "-o", "m", "--learner", "rib-q", "--episodes", 200, "--json").stdout)
    assert (trained["episodes"], trained["model_size"]) == (200, 20)
    assert trained["steps"] > 200
    assert trained["seconds"] > 0
    result = json.loads(run("evaluate", "m", "blocks", "--episodes", 20, "--json").stdout)
    assert (result["episodes"], result["solved"], result["optimal"], result["max_steps"]) == (20, 1, 1, 12)
    assert result["solved_interval"] == result["optimal_interval"] == [pytest.approx(0.839, abs=1e-3), 1]


@pytest.mark.parametrize("world", ["blocks", "orchard"])
@pytest.mark.parametrize(("learner", "episodes"), [("backward", 30), ("policy-gradient", 600)])
def test_one_seed_gives_the_same_file_in_any_process(run, examples, tmp_path, world, learner, episodes):
    spec = ["blocks:goal=on"] if world == "blocks" else [examples / "orchard/domain.pddl", examples / "orchard/small"]
    is_default = (world == "blocks") == (learner == "backward")
    spec += [] if is_default else ["--learner", learner]
    for hashing in "12":
        result = run("train", *spec, "-o", hashing, "--episodes", episodes, "--seed", 7, PYTHONHASHSEED=hashing)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
    assert (f"Using the learner {learner}" in result.stderr) == is_default


def test_a_folder_is_evaluated_into_a_table_and_a_choice_is_explained(run, workshop, tmp_path):
    model, domain, problem = workshop
    table = run("evaluate", model, domain, problem.parent, "--search", "--max-steps", 30, "-o", "out").stdout
    assert [line.split()[-1] for line in table.splitlines()[:3]] == ["result", "policy", "search"]
    assert (tmp_path / "out/results.csv").exists()
    result = json.loads(run("evaluate", model, domain, problem.parent, "--max-steps", 30, "--json").stdout)
    assert (result["solved"], [row["cost"] for row in result["problems"]]) == (0.5, [36, None])
    assert "for PDDL problems" in run("evaluate", model, "blocks", "--search", status=2).stderr
    assert run("explain", *workshop).stdout.startswith("Chosen: start(new-lathe)")


def test_a_plan_is_written_and_checked(run, workshop, tmp_path):
    run("solve", *workshop, "-o", "plan", "--no-search")
    assert (tmp_path / "plan").read_text().startswith("(start new-lathe)\n")
    assert "valid, 21 steps, cost 36" in run("check", *workshop[1:], "--plan", "plan").stdout
    (tmp_path / "plan").write_text("(turn part1 new-lathe)")
    assert "(running new-lathe) does not hold" in run("check", *workshop[1:], "--plan", "plan", status=1).stdout


def test_failed_runs_leave_existing_outputs(run, workshop, write):
    output = write("output", "(old plan)")
    assert "No plan" in run("solve", *workshop, "-o", output, "--no-search", "--max-steps", 2, status=1).stderr
    run("train", "blocks", "-o", output, "--learner", "nonsense", status=2)
    assert run("explain", output, status=2).stderr.count("\n") == 1
    problem = write("problems/p.pddl", workshop[2].read_text())
    assert "one of the inputs" in run("train", workshop[1], "problems", "-o", problem, status=2).stderr
    assert output.read_text() == "(old plan)"


def test_check_reports_every_bad_problem(run, workshop, write):
    for name in "ab":
        write(f"problems/{name}.pddl", workshop[2].read_text().replace("(shaped part1)", "(shapd part1)"))
    assert run("check", workshop[1], "problems", status=2).stderr.count("Did you mean 'shaped'?") == 2


def test_a_users_world_runs_and_its_text_stays_text(run, write):
    write("mine.py", WORLD)
    assert json.loads(run("train", "mine.py:Switch", "-o", "m", "--episodes", 2, "--json").stdout)["model_size"] == 1
    assert "off(<b>[red]\\x1b[2J)" in run("explain", "m").stdout


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("set(), 1,", "set(), 1 / 0,", "mine.py:10: ZeroDivisionError"),
        ("def actions(self, state):", "def actions(self, state)", "mine.py:6: SyntaxError"),
        ("def actions(", "def moves(", "lacks actions"),
        ("action, rng):", "action):", "step(self, state, action, rng)"),
    ],
)
def test_a_mistake_in_a_users_world_gets_its_place(run, write, old, new, message):
    write("mine.py", WORLD.replace(old, new))
    assert message in run("train", "mine.py:Switch", "-o", "m", status=2).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_model(write, tmp_path, number):
    write("mine.py", WORLD)
    command = [sys.executable, "-m", "relrl", "train", "mine.py:Switch", "-o", "m", "--seconds", "600"]
    command += ["--learner", "backward"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        for _ in range(2000):  # Well past the walks that check the world.
            process.stderr.readline()
        process.send_signal(number)
        assert "--from m" in process.communicate()[1]
    assert process.returncode == 128 + number
    assert relrl.load(tmp_path / "m").size == 1


def test_a_game_is_trained_measured_explained_and_played(run):
    assert "svrrl-td" in run("train", "backgammon", "-o", "m", "--episodes", 200).stderr
    result = json.loads(run("evaluate", "m", "backgammon", "--against", "random", "--episodes", 100, "--json").stdout)
    assert result["win_rate_interval"][0] < result["win_rate"] <= result["win_rate_interval"][1]
    assert result["win_rate"] > 0.9
    assert "The patterns that matter most for success" in run("explain", "m").stdout
    screen = run("play", "m", "backgammon", "--seed", 1, keys="hint\n24/1\n").stdout
    assert all(text in screen for text in ("13 14 15", "to win", "Not legal", "You left the game"))


def test_a_random_policy_is_evaluated_on_pddl_with_an_interval_for_its_reward(run, workshop):
    assert "(one episode gives no interval)" in run("evaluate", "random", *workshop[1:], "--max-steps", 5).stdout


def test_problems_with_chance_are_evaluated_by_many_episodes_each(run, examples):
    world = examples / "glacier/domain.pddl", examples / "glacier/small"
    run("train", *world, "--episodes", 300, "-o", "model")
    result = json.loads(run("evaluate", "model", *world, "--json").stdout)
    assert [row["episodes"] for row in result["problems"]] == [30] * 8
    assert result["mean_reward_interval"][0] < result["mean_reward"] < 1000
    assert "no fixed plan" in run("evaluate", "model", *world, "--search", status=2).stderr


def test_a_policy_is_written_as_text_which_runs_and_explains_a_later_step(run, workshop):
    model, *files = workshop
    run("explain", model, "-o", "policy.rules")
    assert run("solve", "policy.rules", *files, "--no-search").stdout == run("solve", *workshop, "--no-search").stdout
    assert run("explain", "policy.rules", *files, "--step", 2).stdout.count("Chosen: ") == 1
