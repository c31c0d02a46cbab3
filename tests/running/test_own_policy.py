import json
from functools import partial

import pytest
from typer.testing import CliRunner

import relrl
from relrl.cli.app import app
from relrl.running import planner
from relrl.search.ground.portfolio import Portfolio
from tests.tasks_for_tests import SAFES, from_text, safes


def test_an_easy_problem_is_solved_without_learning(tmp_path, monkeypatch):
    monkeypatch.setattr(planner, "GROUND_LEAD", 60)
    solution = relrl.solve(None, from_text(tmp_path, SAFES, safes(2, 3)))
    assert (solution.found_by, solution.learned, solution.policy_solves) == ("search", None, False)


def test_a_problem_too_large_to_ground_is_solved_by_a_policy_learned_on_its_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(planner, "Portfolio", partial(Portfolio, most_size=1))
    solution = relrl.solve(None, from_text(tmp_path, SAFES, safes(100, 9)))
    assert (solution.found_by, solution.steps, solution.policy_solves) == ("policy", 1000, True)
    assert solution.learned.run.most_objects < 40


def test_the_saved_policy_can_be_read_and_used_again(write, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, [*map(str, arguments)])

    domain, model = write("domain.pddl", SAFES), tmp_path / "safes.relrl"
    result = run("solve", domain, write("p.pddl", safes(3, 4)), "--save", model, "--json")
    told = json.loads(result.stdout)
    assert (told["policy_solves"], told["model_saved_to"], told["cost"]) == (True, str(model), 15)
    assert told["learned"]["rules"] == relrl.load(model).size
    assert "they solve this problem" in result.stderr
    assert "if code(?a, ?d)" in run("explain", model).stdout
    before = model.read_bytes()
    told = json.loads(run("solve", model, domain, write("q.pddl", safes(9, 30)), "--json", "--save", model).stdout)
    assert (told["found_by"], told["learned"], model.read_bytes()) == ("policy", None, before)


def test_saving_is_refused_before_any_work_where_it_cannot_be_done(write, tmp_path):
    world = from_text(tmp_path, SAFES, safes(1, 2))
    with pytest.raises(relrl.FileError):
        relrl.solve(None, world, save=(notes := write("notes.txt", "mine")))
    assert notes.read_text() == "mine"
    with pytest.raises(relrl.OptionError, match="policy-gradient"):
        relrl.solve(relrl.train(world, "backward", episodes=0), world, save=tmp_path / "model")


def test_nothing_is_saved_where_there_is_no_plan(tmp_path):
    world = from_text(tmp_path, SAFES, safes(1, 3).replace("(last a3)", ""))
    assert relrl.solve(None, world, save=tmp_path / "model").unsolvable
    assert not (tmp_path / "model").exists()
