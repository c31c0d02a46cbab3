import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

import relrl
from relrl.cli.app import app
from relrl.worlds.pddl.joining import joined
from tests.tasks_for_tests import SAFES, from_text, safes
from tests.worlds_for_tests import Corridor


def courier(examples, *problems):
    return relrl.make(examples / "courier/domain.pddl", *(examples / "courier" / each for each in problems))


def test_without_larger_problems_some_are_joined_from_the_given_ones(courier_model, examples):
    verdict = relrl.assess(courier_model, courier(examples, "small"), seconds=60)
    assert (verdict.trained.solved, verdict.larger.solved, verdict.larger.tried, verdict.joined) == (8, 5, 5, True)
    assert verdict.larger.most_objects > 2 * verdict.most_objects
    assert "solves 8 of 8 training problems" in str(verdict)
    assert "used up its budget. Next: relrl solve" in verdict.advice


def test_given_problems_that_are_larger_are_counted_apart(courier_model, examples):
    verdict = relrl.assess(courier_model, courier(examples, "small", "large/p1.pddl"), seconds=60)
    assert (verdict.trained.tried, verdict.larger.tried, verdict.joined) == (8, 1, False)
    assert "1 of 1 problem larger than any that it learned on" in str(verdict)


def test_a_policy_that_fails_is_told_to_train_on(tmp_path):
    world = from_text(tmp_path, SAFES, safes(2, 9), safes(3, 9))
    verdict = relrl.assess(replace(relrl.train(world, episodes=0), run=None), world, seconds=60)
    assert (verdict.trained.solved, verdict.trained.tried, verdict.larger.tried, verdict.finished) == (0, 2, 0, None)
    assert verdict.advice.startswith("Train on")


def test_no_time_gives_no_verdict(courier_model, examples):
    assert "no time to judge" in str(relrl.assess(courier_model, courier(examples, "small"), seconds=0))


def test_a_world_without_problems_is_judged_by_episodes():
    verdict = relrl.assess(relrl.train(Corridor(4), "policy-gradient", episodes=500), Corridor(4), seconds=60)
    assert "solves 100 of 100 training episodes" in str(verdict)
    with pytest.raises(relrl.OptionError, match="opponent"):
        relrl.assess(relrl.train("backgammon", episodes=0), "backgammon")


def test_problems_that_compete_for_something_are_not_joined():
    domain = """(define (domain d) (:predicates (token) (done ?x))
      (:action spend :parameters (?x) :precondition (token) :effect (and (not (token)) (done ?x))))"""
    problem = "(define (problem p) (:domain d) (:objects a) (:init (token)) (:goal (done a)))"
    assert joined(2 * [(relrl.make(domain, problem).members[0], [("spend", "a")])]) is None
    [free] = relrl.make(domain.replace("(not (token))", ""), problem).members
    assert len(joined(2 * [(free, [("spend", "a")])]).task.goal) == 2


def test_the_command_says_that_training_finished(write, tmp_path):
    files = write("domain.pddl", SAFES), write("p.pddl", safes(1, 1)), "-o", tmp_path / "model"
    told = json.loads(CliRunner().invoke(app, ["train", *map(str, files), "--json"]).stdout)
    assert told["finished"]
    assert told["verdict"]["advice"].startswith("Training finished by itself.")
