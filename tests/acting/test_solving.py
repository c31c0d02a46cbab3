import pytest

import relrl
from relrl.acting import search


@pytest.fixture
def workshop(examples, write):
    def make(init="", goal="(and (shaped a) (painted a) (shaped b) (painted b))"):
        text = f"(define (problem p) (:domain workshop) (:objects a b - part) (:init {init}) (:goal {goal}))"
        return relrl.make(examples / "workshop/domain.pddl", write("problem.pddl", text))

    return make


def test_a_policy_learned_on_four_parts_finds_the_cheapest_plan_for_forty(workshop_model, examples):
    solution = relrl.solve(
        workshop_model, relrl.make(examples / "workshop/domain.pddl", examples / "workshop/large/p2.pddl")
    )
    assert (solution.found_by, solution.cost) == ("policy", 6 + 40 * 3)


def test_search_takes_over_where_the_policy_fails(workshop_model, workshop):
    world = workshop()
    assert "did not reach the goal in 1 step" in relrl.solve(workshop_model, world, max_steps=1, search=False).failure
    solution = relrl.solve(workshop_model, world, max_steps=1)
    assert (solution.found_by, len(solution.plan)) == ("search", 4)


def test_a_goal_that_already_holds_needs_the_empty_plan(workshop_model, workshop):
    assert relrl.solve(workshop_model, workshop("(shaped a)", "(shaped a)")).plan == []


def test_each_failure_has_its_reason(workshop_model, workshop, monkeypatch):
    spoiled = workshop("(painted a)")
    assert "none exists" in relrl.solve(workshop_model, spoiled).failure
    assert "dead end" in relrl.solve(workshop_model, spoiled, search=False).failure
    assert relrl.solve(workshop_model, spoiled, seconds=0).failure == "time ran out"
    monkeypatch.setattr(search, "MAX_STORED", 1)
    assert "memory limit" in relrl.solve(workshop_model, spoiled).failure
