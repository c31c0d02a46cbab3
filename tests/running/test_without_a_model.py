import json
from functools import partial

import pytest
from typer.testing import CliRunner

import relrl
from relrl.base.errors import LimitError, OptionError
from relrl.base.memory import GIGABYTE, held
from relrl.cli.app import app
from relrl.planning.state_space import StateSpace
from relrl.running import planner
from relrl.search import brief_search
from relrl.search.ground.portfolio import Portfolio
from relrl.search.replay_elimination import eliminate_by_replay
from tests.tasks_for_tests import from_text

LAMPS = """(define (domain lamps) (:predicates (on ?x) (wired ?x))
  (:action wire :parameters (?x) :effect (wired ?x))
  (:action cut :parameters (?x) :effect (not (wired ?x)))
  (:action switch :effect (forall (?x) (and (when (wired ?x) (on ?x)) (when (not (wired ?x)) (not (on ?x)))))))"""


def lamps(goal, objects="a b"):
    return f"(define (problem p) (:domain lamps) (:objects {objects}) (:goal {goal}))"


def test_a_large_problem_needs_no_model(examples):
    solution = relrl.solve(None, relrl.make(examples / "workshop/domain.pddl", examples / "workshop/large/p2.pddl"))
    assert (solution.found_by, solution.search, solution.unsolvable) == ("search", "lookahead", False)


def test_each_failure_has_its_reason(tmp_path):
    solution = relrl.solve(None, from_text(tmp_path, LAMPS, lamps("(and (on a) (not (on a)))")))
    assert solution.unsolvable
    assert solution.failure.startswith("none exists")
    endless = from_text(
        tmp_path,
        LAMPS,
        lamps("(and (on o0) (not (on o0)) (forall (?x) (on ?x)))", " ".join(f"o{n}" for n in range(40))),
    )
    assert relrl.solve(None, endless, seconds=0.1).failure == "time ran out"
    assert "memory limit" in relrl.solve(None, endless, gigabytes=held() / GIGABYTE + 0.02).failure
    with pytest.raises(OptionError, match="without a model"):
        relrl.solve(None, endless, search=False)


def test_a_task_too_large_to_ground_is_searched_lifted(tmp_path, monkeypatch):
    monkeypatch.setattr(planner, "Portfolio", partial(Portfolio, most_size=1))
    monkeypatch.setattr(brief_search, "SIZE_PER_TURN", 0)
    solution = relrl.solve(None, from_text(tmp_path, LAMPS, lamps("(on a)")))
    assert (solution.search, solution.plan) == ("lifted", [("wire", "a"), ("switch",)])


def test_the_ground_search_goes_on_where_the_guided_one_gives_up(tmp_path, monkeypatch):
    def give_up(*arguments):
        raise LimitError("too many actions")

    monkeypatch.setattr(planner, "find_plan", give_up)
    world = from_text(tmp_path, LAMPS, lamps("(on a)"))
    assert relrl.solve(relrl.train(world, episodes=0), world, max_steps=1).search == "lookahead"


def test_needless_actions_go_beyond_strips_too(tmp_path):
    space = StateSpace(from_text(tmp_path, LAMPS, lamps("(and (on a) (not (wired a)))")).members[0].task)
    plan = [("switch",), ("wire", "b"), ("wire", "a"), ("switch",), ("cut", "a"), ("cut", "b")]
    assert eliminate_by_replay(space, plan, 60) == plan[2:5]


def test_the_command_takes_files_without_a_model_and_tells_how_it_went(write):
    def run(*arguments):
        return CliRunner().invoke(app, ["solve", *map(str, arguments)])

    domain, problem = write("domain", LAMPS), write("p.pddl", lamps("(on a)"))
    assert run(domain, problem).stdout == run(write("both", LAMPS + lamps("(on a)"))).stdout == "(wire a)\n(switch)\n"
    told = json.loads(run(domain, problem, "--json", "-o", plan := domain.with_name("plan")).stdout)
    assert (told["solved"], told["search"], told["cost"]) == (True, "lookahead", 2)
    assert told["plan"] == plan.read_text().splitlines()
    result = run(domain, write("q.pddl", lamps("(and (on a) (not (on a)))")), "--json")
    assert (result.exit_code, json.loads(result.stdout)["unsolvable"]) == (1, True)
    for paths in (["only.relrl"], [domain] * 4):
        assert "solve takes" in str(run(*paths).exception)


def test_many_problems_need_no_model(examples):
    attempts = relrl.solve_all(None, examples / "workshop/domain.pddl", [examples / "workshop/small"], jobs=1)
    assert [attempt.found_by for attempt in attempts] == ["search"] * 4
