import pytest

import relrl
from relrl.logic.queries import Literal
from relrl.search.subproblems import Shrinker
from tests.tasks_for_tests import SAFES, from_text, safes, small_problem


def is_plan(task, plan):
    state = frozenset(task.init)
    for name, *terms in plan:
        operator = next(each for each in task.operators if each.name == name)
        binding = dict(zip(operator.variables, terms, strict=True))
        for atom, positive in (Literal(*each).ground(binding) for each in operator.precondition):
            if (atom[1] == atom[2] if atom[0] == "=" else atom in state) != positive:
                return False
        state = task.successor(state, (name, *terms))
    return all((atom in state) == positive for atom, positive in task.goal)


def draws(task, seed=0, longest=30):
    shrinker = Shrinker(task, seed)
    return [each for goals in (1, 2, 3, 5) for each in shrinker.draw(goals, longest, 200)]


@pytest.mark.parametrize("name", ["mosaic", "crates", "tolls", "vault", "foundry", "orchard"])
def test_each_subproblem_needs_a_plan_and_comes_with_one(name, tmp_path):
    subproblems = draws(small_problem(name, tmp_path).task)
    assert len(subproblems) >= 4
    assert all(is_plan(task, plan) and not is_plan(task, []) for task, plan in subproblems)


def test_a_thousand_parcels_give_problems_of_a_few_and_the_seed_decides_them(examples):
    task = relrl.make(examples / "courier/domain.pddl", examples / "courier/large/p2.pddl").members[0].task
    subproblems = draws(task)
    assert all(is_plan(*each) for each in subproblems)
    assert max(len(each.task.objects) for each in subproblems) < len(task.objects) / 10
    assert min(len(each.plan) for each in subproblems) < 10 < max(len(each.plan) for each in subproblems)
    assert draws(task) == subproblems != draws(task, seed=1)


def test_a_long_plan_is_begun_near_its_end(tmp_path):
    subproblems = draws(from_text(tmp_path, SAFES, safes(3, 40)).members[0].task, longest=6)
    assert max(len(each.plan) for each in subproblems) == 6


def test_objects_whose_goals_name_others_get_goals_from_a_walk():
    domain = """(define (domain pegs) (:predicates (on ?a ?b) (free ?a) (disc ?a))
      (:action put :parameters (?a ?from ?to)
        :precondition (and (disc ?a) (free ?a) (on ?a ?from) (free ?to) (not (= ?a ?to)))
        :effect (and (not (on ?a ?from)) (free ?from) (on ?a ?to) (not (free ?to)))))"""
    discs = range(40)
    init = " ".join(f"(disc d{n}) (free e{n}) (on d{n} {f'd{n - 1}' if n % 4 else f'f{n}'})" for n in discs)
    init += " ".join(f"(free d{n})" for n in discs[3::4])
    goal = " ".join(f"(on d{n} e{n})" for n in discs)
    objects = " ".join(f"d{n} e{n} f{n}" for n in discs)
    problem = f"(define (problem p) (:domain pegs) (:objects {objects}) (:init {init}) (:goal (and {goal})))"
    task = relrl.make(domain, problem).members[0].task
    made_up = [each for each in draws(task) if not set(each.task.goal) <= set(task.goal)]
    assert made_up
    assert all(is_plan(*each) and {goal.atom[0] for goal in each.task.goal} == {"on"} for each in made_up)


def test_a_problem_without_a_plan_has_no_subproblems(tmp_path):
    problem = safes(1, 3).replace("(last a3)", "")
    assert not draws(from_text(tmp_path, SAFES, problem).members[0].task)


def test_where_search_fails_the_goals_that_a_walk_closes_will_do(examples, monkeypatch):
    monkeypatch.setattr(Shrinker, "_by_search", lambda *_: None)
    task = relrl.make(examples / "courier/domain.pddl", examples / "courier/small/p6.pddl").members[0].task
    subproblems = draws(task)
    assert subproblems
    assert all(is_plan(*each) for each in subproblems)
