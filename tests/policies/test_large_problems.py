"""What saves work in a large problem must not change what the best score is."""

from importlib.resources import files
from random import Random

import numpy as np
import pytest

import relrl
from benchmarks.courier import Courier
from relrl.features.expressions.feature import Feature
from relrl.features.expressions.kinds.closure import Closure
from relrl.features.expressions.kinds.holds import Holds
from relrl.features.expressions.kinds.less import Distance
from relrl.features.expressions.kinds.member import Member
from relrl.features.expressions.kinds.travel import Remoteness
from relrl.features.expressions.tree import Primitive, Relation, Role
from relrl.logic.atoms import Action
from relrl.logic.distances import FAR, spread_distances
from relrl.planning import shortest_paths
from relrl.policies.rules import owner_bounds, ranker
from tests.policies.test_rules import best, random_rules, runner_with
from tests.tasks_for_tests import NAMES, from_text, grid, small_problem

LOAD, UNLOAD, OPEN = Action("load", 3), Action("unload", 3), Relation("at", 2, "open")
DELIVERY = {
    Feature(LOAD, (Member(0, Primitive(OPEN, 0)),)): 12,
    Feature(LOAD, (Remoteness(),)): -12,
    Feature(UNLOAD, (Holds(OPEN, (0, 2)),)): 11,
    Feature(UNLOAD, (Remoteness(),)): -8,
}


def courier_task(parcels, vans):
    courier = Courier(parcels, Random(0), vans)
    text = courier.text(courier.state(), courier.placed("at", "parcel"))
    return relrl.make(files("relrl") / "examples/courier/domain.pddl", text).members[0].task


def assert_agree_with_plain_runner(task, weights, decisions, monkeypatch):
    """The plain one neither remembers bounds nor looks at places by their distance. Other tests vouch for it."""
    runners = []
    for least in (1, 2**20):
        monkeypatch.setattr(ranker, "LEAST_PLACES", least)
        monkeypatch.setattr(owner_bounds, "LEAST_OWNERS", least)
        runners.append(runner_with(task, weights))
    quick, plain = runners
    for decision in range(decisions):
        for wanted in (1, 3) if decision % 5 == 0 else (1,):
            assert sorted(best(quick, wanted).values()) == pytest.approx(sorted(best(plain, wanted).values()))
        plain.start_after([atom for atom in quick.step()[1] if atom[0] not in task.derived], 0)


@pytest.mark.parametrize("seed", range(12))
def test_many_vans_on_a_large_map_find_the_best_scores(seed, monkeypatch):
    rng, task = Random(seed), courier_task(120, vans=10)
    others = [(rule, weight) for rule, weight in random_rules(task, rng).items() if rule.action.name != "drive"]
    assert_agree_with_plain_runner(task, dict(rng.sample(others, seed)) | DELIVERY, 240, monkeypatch)


@pytest.mark.parametrize("name", NAMES)
def test_any_kind_of_travel_finds_the_best_scores(name, tmp_path, monkeypatch):
    task = small_problem(name, tmp_path).task
    remote = {Feature(operator.action, (Remoteness(),)): -9 for operator in task.operators}
    assert_agree_with_plain_runner(task, random_rules(task, Random(0)) | remote, 30, monkeypatch)


def tries_per_decision(parcels):
    runner = runner_with(courier_task(parcels, parcels // 50), DELIVERY)
    [*_] = runner.go(10**6, 0)
    assert runner.space.state.open_goals == 0
    return runner.ranker.tries / runner.run.decisions - runner.space.store.objects


def test_a_decision_takes_hardly_more_tries_among_five_times_the_parcels_and_vans():
    assert tries_per_decision(2000) < 2 * tries_per_decision(400)


def test_the_seed_decides_between_equally_near_places(tmp_path):
    cells, steps, _ = grid(7, 7)
    domain = """(define (domain d) (:predicates (next ?a ?b) (at ?a) (dusty ?a))
      (:action go :parameters (?a ?b) :precondition (and (at ?a) (next ?a ?b)) :effect (and (not (at ?a)) (at ?b)))
      (:action dust :parameters (?a) :precondition (and (at ?a) (dusty ?a)) :effect (not (dusty ?a))))"""
    dusty = " ".join(f"(dusty {cell})" for cell in cells.split() if cell != "c3-3")
    text = f"(define (problem p) (:objects {cells}) (:init (at c3-3) {steps} {dusty}) (:goal (not (dusty c0-0))))"
    rules = {Feature(Action("dust", 1)): 2, Feature(Action("dust", 1), (Remoteness(),)): -1}
    runner, chosen = runner_with(from_text(tmp_path, domain, text).members[0].task, rules), set()
    for seed in range(30):
        runner.ranker.seed = seed
        chosen |= {cell for _, cell in best(runner, 1)}
    assert chosen == {"c2-3", "c4-3", "c3-2", "c3-4"}


def test_owners_that_share_two_rows_of_ways_take_the_same_steps(monkeypatch):
    task = courier_task(120, vans=10)
    roomy = runner_with(task, DELIVERY)
    monkeypatch.setattr(shortest_paths, "MOST_CELLS", 0)
    monkeypatch.setattr(shortest_paths, "LEAST_ROWS", 2)
    cramped = runner_with(task, DELIVERY)
    assert [*roomy.go(10**6, 0)][-1] == [*cramped.go(10**6, 0)][-1]
    assert cramped.plan() == roomy.plan()
    assert cramped.ranker.macros.paths.given > len(roomy.ranker.macros.paths.costs) == 10


def test_repaired_distances_are_those_of_a_new_search(tmp_path):
    cells, steps, _ = grid(12, 12)
    domain = """(define (domain d) (:predicates (next ?a ?b) (home ?a))
      (:action do :parameters (?a ?b) :effect (and (home ?a) (next ?a ?b))))"""
    text = f"(define (problem p) (:objects {cells}) (:init (home c0-0) {steps}) (:goal (home c1-1)))"
    way = Closure(Role(Relation("next", 2, "true"), 0, 1), Primitive(Relation("home", 1, "true"), 0))
    task, rng = from_text(tmp_path, domain, text).members[0].task, Random(0)
    runner = runner_with(task, {Feature(Action("do", 2), (Distance(0, way),)): 1})
    features, index, atoms = runner.features, runner.index, [atom for atom in sorted(task.init) if atom[0] == "next"]
    homes = [("home", cell) for cell in rng.sample(cells.split(), 12)]
    for _ in range(400):
        best(runner, 1)
        runner.start_after({*rng.sample(atoms, 2), rng.choice(homes)}, 0)
        is_home, leads = (features.concepts[:, 0] >> index.concept(each) & 1 for each in (way.concept, way))
        distances = np.where(is_home, 0, FAR).astype(np.int32)
        spread_distances(features.store, *index.role(way.role), distances, np.empty_like(distances))
        assert features.tables[0].tolist() == distances.tolist()
        assert leads.tolist() == (distances < FAR).tolist()
