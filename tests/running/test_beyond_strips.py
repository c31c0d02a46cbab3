"""Rules, options, the relaxed plan and the search, on tasks with quantifiers, derived predicates and chance."""

import math
from dataclasses import replace
from random import Random

import pytest

import relrl
from relrl.features.expressions.feature import Feature
from relrl.logic.atoms import Action
from relrl.planning.relaxed_plan import relax
from tests.policies.test_rules import random_rules, runner_with
from tests.tasks_for_tests import from_text
from tests.worlds.pddl.generated import Writer

LIFT = """
(define (domain lift) (:types floor guest)
  (:predicates (next ?a ?b - floor) (at ?f - floor) (waits ?g - guest ?f - floor) (wants ?g - guest ?f - floor)
               (rides ?g - guest) (served ?g - guest) (busy))
  (:derived (busy) (exists (?g - guest) (rides ?g)))
  (:action go :parameters (?a ?b - floor) :effect (when (and (at ?a) (next ?a ?b)) (and (not (at ?a)) (at ?b))))
  (:action stop :parameters (?f - floor) :precondition (and (at ?f) (or (busy) (exists (?g - guest) (waits ?g ?f))))
    :effect (forall (?g - guest) (and (when (waits ?g ?f) (and (not (waits ?g ?f)) (rides ?g)))
                                      (when (and (rides ?g) (wants ?g ?f)) (and (not (rides ?g)) (served ?g)))))))
"""
FORD = """
(define (domain ford) (:predicates (across) (drowned) (has-boat))
  (:action swim :precondition (not (drowned)) :effect (probabilistic 0.8 (across) 0.2 (drowned)))
  (:action build :precondition (not (drowned)) :effect (probabilistic 0.2 (has-boat)))
  (:action row :precondition (and (has-boat) (not (drowned)))
    :effect (probabilistic 0.5 (across) 0.5 (not (has-boat)))))
"""
FORD_PROBLEM = "(define (problem p) (:domain ford) (:goal (across)))"


def lift(size, seed):
    rng, floors = Random(seed), [f"f{n}" for n in range(size + 1)]
    trips = {f"g{n}": rng.sample(floors, 2) for n in range(size)}
    shaft = " ".join(f"(next f{n} f{n + 1}) (next f{n + 1} f{n})" for n in range(size))
    guests = " ".join(f"(waits {guest} {start}) (wants {guest} {end})" for guest, (start, end) in trips.items())
    return (
        f"(define (problem p) (:domain lift) (:objects {' '.join(floors)} - floor {' '.join(trips)} - guest)"
        f"(:init (at f0) {shaft} {guests}) (:goal (and (not (busy)) (forall (?g - guest) (served ?g)))))"
    )


def made_up(seed, folder, chance):
    (path := folder / "made.pddl").write_text(Writer(seed, chance).text())
    return relrl.make(path).members[0]


def can_reach_goal(simulator, most=150):
    """None if there are too many states to tell."""
    seen, queue = {simulator.initial}, [simulator.initial]
    for state in queue:
        if simulator.is_goal(state) or len(queue) > most:
            return simulator.is_goal(state) or None
        found = {each.state for action in list(simulator.actions(state)) for each in simulator.outcomes(state, action)}
        queue += found - seen
        seen |= found
    return False


def test_search_finds_a_plan_exactly_where_there_is_one(tmp_path):
    verdicts = []
    for seed in range(60):
        problem = made_up(seed, tmp_path, chance=False)
        is_open = problem.has_goal and not problem.simulator.is_goal(problem.simulator.initial)
        if is_open and (possible := can_reach_goal(problem.simulator)) is not None:
            solution = relrl.solve(relrl.train(problem, episodes=0), problem, max_steps=1, seconds=None)
            assert (solution.plan is not None) == possible, seed
            verdicts.append(possible)
    assert 3 <= sum(verdicts) <= len(verdicts) - 3


def test_a_run_takes_only_outcomes_that_the_simulator_has_and_sees_no_false_dead_end(tmp_path):
    steps = 0
    for seed in range(30):
        problem = made_up(seed, tmp_path, chance=True)
        simulator, runner = problem.simulator, runner_with(problem.task, random_rules(problem.task, Random(seed)))
        relax(relaxed := runner.space.relaxed_plan(), runner.space.state)
        assert relaxed.estimate < math.inf or not can_reach_goal(simulator, 30)
        state = simulator.initial
        for _ in range(5):
            assert (problem.has_goal and runner.space.state.open_goals == 0) == simulator.is_goal(state)
            actions, changed = runner.step()
            if actions:
                possible = {state}
                for action in actions:
                    possible = {each.state for before in possible for each in simulator.outcomes(before, action)}
                state, steps = state ^ changed, steps + 1
                assert state in possible
    assert steps > 80


def test_an_action_that_may_undo_its_own_delete_is_a_candidate_whatever_the_luck(tmp_path):
    domain = """(define (domain d) (:predicates (dirty) (broken))
      (:action wash :effect (and (not (dirty)) (probabilistic 0.7 (dirty))))
      (:action wave :effect (and (not (dirty)) (dirty)))
      (:action smash :effect (broken)))"""
    world = from_text(tmp_path, domain, "(define (problem p) (:domain d) (:init (dirty)) (:goal (not (dirty))))")
    runner = runner_with(world.members[0].task, {Feature(Action("wash", 0)): 1, Feature(Action("wave", 0)): 2})
    for seed in range(20):
        runner.rewind()
        runner.start_after((), seed)
        assert runner.step()[0] == [("wash",)]


@pytest.mark.parametrize(
    ("effect", "metric"),
    [
        ("(when (road ?a ?b) (and {move} (increase (total-cost) (toll ?a ?b))))", "minimize (total-cost)"),
        ("(and {move} (decrease (reward) (toll ?a ?b)))", "maximize (reward)"),
    ],
)
def test_travel_is_by_the_cheapest_way_however_its_cost_is_written(tmp_path, effect, metric):
    domain = f"""(define (domain d) (:predicates (at ?a) (road ?a ?b) (shop ?a) (done)) (:functions (toll ?a ?b))
      (:action go :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b))
        :effect {effect.format(move="(not (at ?a)) (at ?b)")})
      (:action buy :parameters (?a) :precondition (and (at ?a) (shop ?a)) :effect (done)))"""
    roads = " ".join(f"(road {way}) (= (toll {way}) {toll})" for way, toll in (("a c", 9), ("a b", 1), ("b c", 2)))
    text = f"(define (problem p) (:objects a b c) (:init (at a) (shop c) {roads}) (:goal (done)) (:metric {metric}))"
    runner = runner_with(from_text(tmp_path, domain, text).members[0].task, {Feature(Action("buy", 1)): 1})
    assert runner.step()[0] == [("go", "a", "b"), ("go", "b", "c"), ("buy", "c")]


def test_rules_learned_on_small_quantified_problems_solve_a_large_one(tmp_path):
    model = relrl.train(from_text(tmp_path, LIFT, *(lift(size, size) for size in range(1, 7))), episodes=5000)
    large = from_text(tmp_path, LIFT, lift(60, 0))
    assert relrl.solve(model, large, search=False).plan
    episode, policy = large.begin(rng := Random(0)), model.policy(large)
    while episode.status is relrl.Status.RUNNING:
        before = episode.situation.state
        episode.step(action := policy.choose(episode.situation, rng))
        assert episode.situation.state != before or action[0] != "go"


def test_the_safe_way_is_learned_though_the_risky_one_is_mostly_quicker(tmp_path):
    world = from_text(tmp_path, FORD, FORD_PROBLEM)
    model = relrl.train(world, episodes=3000)
    result = relrl.evaluate(model, world, episodes=200)
    assert result.solved == 1
    assert result.mean_steps == pytest.approx(12, abs=2.5)
    with pytest.raises(relrl.OptionError, match="no fixed plan"):
        relrl.solve(model, world)


def test_among_sure_ways_the_better_paid_is_learned(tmp_path):
    domain = """(define (domain errand) (:predicates (done) (paid))
      (:action rush :effect (done))
      (:action bill :precondition (not (paid)) :effect (and (paid) (probabilistic 0.5 (increase (reward) 100)))))"""
    world = from_text(tmp_path, domain, "(define (problem p) (:domain errand) (:goal (done)) (:goal-reward 10))")
    low, high = relrl.evaluate(relrl.train(world, episodes=2000), world, episodes=400).mean_reward_interval
    assert 50 < low < 60 < high


def test_an_episode_does_not_depend_on_those_before_it(tmp_path):
    domain = LIFT.replace("(served ?g)))))))", "(probabilistic 0.5 (served ?g) 0.5 (waits ?g ?f))))))))")
    world = from_text(tmp_path, domain, lift(8, 0))
    model = relrl.train(world, episodes=0)
    model = replace(model, learned=replace(model.learned, weights={Feature(Action("stop", 1)): 1.0}))
    used = model.policy(world)
    relrl.evaluate(used, world, episodes=3, seed=1, max_steps=17)
    assert relrl.evaluate(used, world, episodes=5).tests == relrl.evaluate(model, world, episodes=5).tests


@pytest.mark.parametrize("learner", [None, "backward"])
def test_a_problem_without_a_goal_is_learned_for_its_rewards(tmp_path, learner):
    domain = """(define (domain pump) (:predicates (primed))
      (:action prime :effect (and (probabilistic 0.8 (primed)) (decrease (reward) 1)))
      (:action pump :effect (when (primed) (and (increase (reward) 3) (probabilistic 0.3 (not (primed)))))))"""
    world = from_text(tmp_path, domain, "(define (problem p) (:domain pump))")
    model = relrl.train(world, learner, episodes=150)
    result = relrl.evaluate(model, world, episodes=20)
    assert (result.has_goal, result.mean_reward / result.mean_steps) == (False, pytest.approx(1.9, abs=0.2))
    assert relrl.explain_choice(model, world).startswith("Chosen: prime")


def test_a_table_of_plans_has_their_rewards(tmp_path):
    domain = "(define (domain d) (:predicates (done)) (:action act :effect (and (done) (decrease (reward) 3))))"
    world = from_text(tmp_path, domain, "(define (problem p) (:domain d) (:goal (done)) (:goal-reward 10))")
    relrl.train(world, episodes=0, output=tmp_path / "model")
    [attempt] = relrl.solve_all(tmp_path / "model", tmp_path / "file0.pddl", [tmp_path / "file1.pddl"], jobs=1)
    assert attempt.reward == relrl.evaluate(tmp_path / "model", world).mean_reward == 7
