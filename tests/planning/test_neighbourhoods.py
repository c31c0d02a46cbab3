import numpy as np

import relrl
from relrl.planning.neighbourhoods import ObjectGraph, constants_of, restricted
from tests.tasks_for_tests import small_problem


def street(examples):
    """Towns t0 to t9 in a row, with a van and a parcel in each, and two in the last."""
    towns = range(10)
    objects = " ".join(f"t{n} - town v{n} - van p{n} - parcel" for n in towns) + " v - van p - parcel"
    roads = " ".join(f"(road t{n - 1} t{n}) (road t{n} t{n - 1})" for n in towns[1:])
    things = " ".join(f"(parked v{n} t{n}) (at p{n} t{n})" for n in towns) + " (parked v t9) (at p t9)"
    goal = "(and (at p0 t1) (at p9 t0))"
    problem = f"(define (problem p) (:domain courier) (:objects {objects}) (:init {roads} {things}) (:goal {goal}))"
    return relrl.make(examples / "courier/domain.pddl", problem).members[0].task


def test_the_nearest_of_each_kind_are_kept_with_their_places(examples):
    graph = ObjectGraph(street(examples))
    distances = graph.distances(["p0"], np.random.default_rng(0))
    assert graph.around(["p0"], distances, 0, 0) == {"p0"}
    assert graph.around(["p0"], distances, 0, 3) == {"p0", "t0", "t1", "t2"}
    assert graph.around(["p0", "v7"], distances, 1, 0) == {"p0", "v0", "t0", "t1", "v7", "t7"}


def test_a_part_has_just_the_atoms_and_goals_of_its_objects(examples):
    task, objects = street(examples), {"p0", "v1", "t0", "t1"}
    part = ObjectGraph(task).part(objects, task.goal)
    assert part == restricted(task, objects, task.init, task.goal)
    assert [goal.atom for goal in part.goal] == [("at", "p0", "t1")]
    assert {atom for atom in part.init if len(atom) == 3} == {
        ("at", "p0", "t0"), ("parked", "v1", "t1"), ("road", "t0", "t1"), ("road", "t1", "t0"),
    }  # fmt: skip


def test_constants_and_costs_stay(tmp_path):
    task = small_problem("tolls", tmp_path).task
    graph = ObjectGraph(task)
    objects = graph.around(["b"], graph.distances(["b"], np.random.default_rng(0)), 0, 0)
    assert (constants_of(task), objects) == ({"home"}, {"home", "b"})
    assert sorted(graph.part(objects, task.goal).values.values()) == [1, 5]
