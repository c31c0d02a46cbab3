"""Random starts, arithmetic in rewards, and luck that only delays."""

from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
import pytest

import relrl
from relrl import pddl
from relrl.logic.arithmetic import Operation, bounds
from relrl.policies.rules.policy import RulePolicy
from relrl.policies.rules.runner import Runner, index_for
from relrl.worlds.protocol import tasks_of

DOMAIN = """(define (domain ice) (:predicates (at ?c) (next ?a ?b) (fish ?c) (caught ?c) (cracked))
 (:functions (weight ?c) (load))
 (:action slide :parameters (?a ?b) :precondition (and (at ?a) (next ?a ?b))
  :effect (and (not (at ?a)) (probabilistic 0.8 (at ?b) 0.2 (at ?a))))
 (:action catch :parameters (?c) :precondition (and (at ?c) (fish ?c) (not (caught ?c)))
  :effect (probabilistic 1/4 (caught ?c))))"""
SURE = DOMAIN.replace("(probabilistic 0.8 (at ?b) 0.2 (at ?a))", "(at ?b)")
RULES = "persist through bad luck\ncatch(?c): +5\ncatch(?c): -1 times its remoteness"


def problem(cells=6, init="(fish c5)", goal="(caught c5)", more=""):
    roads = " ".join(f"(next c{cell} c{cell + 1}) (next c{cell + 1} c{cell})" for cell in range(cells - 1))
    objects = " ".join(f"c{cell}" for cell in range(cells))
    return (
        f"(define (problem p) (:domain ice) (:objects {objects}) (:init (at c0) {roads} {init}) (:goal {goal}) {more})"
    )


def operators(domain):
    return {each.name: each for each in tasks_of(relrl.make(domain, problem()))[0].task.operators}


def test_only_luck_that_does_no_more_than_delay_is_determinised():
    found = operators(DOMAIN)
    assert (found["catch"].tries, found["catch"].cost, found["catch"].rest.is_random) == (4, 4, False)
    assert found["slide"].intended.adds == (("at", "?b"),)
    risky = operators(DOMAIN.replace("0.2 (at ?a)", "0.2 (cracked)"))
    assert (risky["catch"].tries, risky["slide"].intended) == (1, None)


def test_a_slip_ends_a_macro_action_as_often_as_the_moves_say():
    task = tasks_of(relrl.make(DOMAIN, problem()))[0].task
    (runner := Runner(task, index_for(task, []))).let_slip()
    catch, lengths = runner.space.actions.row(("catch", "c5")), Counter()
    for runner.run.seed in range(2000):
        assert runner.attempt(catch)
        lengths[runner.space.length] += 1
    expected = [0.2 * 0.8**moves for moves in range(5)] + [0.8**5]
    assert np.array([lengths[each] for each in range(1, 7)]) / 2000 == pytest.approx(expected, abs=0.03)


def test_rules_persist_through_slips_and_failed_tries_only_if_they_say_so(write):
    world = relrl.make(DOMAIN, problem(40, "(fish c39)", "(caught c39)"))
    result = relrl.evaluate(write("new.rules", RULES), world, episodes=50, max_steps=100)
    assert (result.solved, result.mean_steps) == (1, pytest.approx(39 / 0.8 + 4, abs=2))
    older = write("old.rules", RULES.partition("\n")[2])
    assert relrl.evaluate(older, world, episodes=5, max_steps=100).solved == 0


def test_a_model_of_format_4_keeps_persisting_and_one_of_format_3_does_not():
    stored = Path(__file__).parents[2] / "models/stored"
    model, world = (
        relrl.load(stored / "format-4-rules.relrl"),
        relrl.make(DOMAIN, problem(40, "(fish c39)", "(caught c39)")),
    )
    assert relrl.evaluate(model, world, episodes=5, max_steps=100).solved == 1
    assert not relrl.load(stored / "format-3-rules.relrl").learned.knows_luck
    assert relrl.train(relrl.make(DOMAIN, problem()), episodes=0).learned.knows_luck


def test_thinking_finds_a_better_order_than_the_nearest_first(write, monkeypatch):
    monkeypatch.setattr("relrl.policies.rules.look_ahead.MOST_TRIES", 40)
    start = problem(12, "(fish c0) (fish c4) (fish c11)", "(and (caught c0) (caught c4) (caught c11))")
    world, slides = relrl.make(SURE, start.replace("(at c0)", "(at c3)")), Counter()
    for seconds in (0, 30):
        thinker = relrl.Thinker(relrl.load(write("near.rules", RULES)).policy(world), seconds)
        episode, rng = world.begin(luck := Random(0)), Random(1)
        while episode.status is relrl.Status.RUNNING:
            episode.step(action := thinker.act(world, episode, luck, rng))
            slides[seconds] += action[0] == "slide"
    assert slides == {0: 16, 30: 14}


def test_thinking_keeps_off_a_risk_that_the_rules_would_take(write, monkeypatch):
    monkeypatch.setattr("relrl.policies.racing.MOST_SAMPLES", 40)
    jump = "(:action jump :parameters (?a ?b) :precondition (and (at ?a) (fish ?b))"
    domain = f"{SURE[:-1]} {jump} :effect (and (not (at ?a)) (probabilistic 0.4 (at ?b)))))"
    world = relrl.make(domain, problem(2, "(fish c1)", "(caught c1)"))
    rules = relrl.load(write("bold.rules", f"{RULES}\njump(?a, ?b): +9 if not at(?b)")).learned
    alone, thinking = (relrl.evaluate(RulePolicy(rules), world, episodes=10, think=think) for think in (0, 30))
    assert alone.solved < thinking.solved == 1


RANDOM_START = problem(
    init="(probabilistic 0.7 (fish c2) 0.3 (and (fish c5) (= (load) 2)))",
    goal="(forall (?c) (imply (fish ?c) (caught ?c)))",
)


def test_a_random_start_is_drawn_for_each_episode_and_learned_from_its_draws():
    world, rng = relrl.make(SURE, RANDOM_START), Random(0)
    far = sum(("fish", "c5") in world.begin(rng).situation.facts for _ in range(1000))
    assert far == pytest.approx(300, abs=40)
    model = relrl.train(world, episodes=200)
    result = relrl.evaluate(model, world)
    assert (result.episodes, result.solved) == (100, 1)
    situation = world.situation({("at", "c3"), ("fish", "c5")})
    assert model.policy(world).choose(situation, rng) == ("slide", "c3", "c4")


def test_a_choice_after_a_random_start_is_explained_with_its_travel(write):
    rules, world = write("fish.rules", RULES), relrl.make(SURE, RANDOM_START)
    texts = [relrl.explain_choice(rules, world, step=2, seed=seed) for seed in range(8)]
    assert {text.split("Chosen: ")[1][:9] for text in texts} == {"catch(c2)", "catch(c5)"}
    assert all("It travels first" in text for text in texts)


def test_a_random_start_has_no_fixed_plan_and_no_single_simulator(write):
    with pytest.raises(relrl.OptionError, match="random initial state"):
        relrl.solve(None, relrl.make(SURE.replace("(probabilistic 1/4 (caught ?c))", "(caught ?c)"), RANDOM_START))
    read = pddl.read_problem(write("p.pddl", RANDOM_START), write("d.pddl", SURE))
    with pytest.raises(relrl.OptionError, match="drawn"):
        pddl.Simulator(read)
    assert pddl.Simulator(read.drawn(Random(0))).facts & read.unsure


@pytest.mark.parametrize(
    ("init", "message"),
    [
        ("(= (load) 1) (probabilistic 0.5 (= (load) 2))", "two different values"),
        ("(probabilistic 0.5 (probabilistic 0.5 (cracked)))", "only atoms and values"),
        ("(probabilistic 0.5 (fish c9))", "c9"),
    ],
)
def test_a_mistake_in_a_random_start_is_named(init, message):
    with pytest.raises(relrl.PddlError, match=message):
        relrl.make(DOMAIN, problem(init=init))


@pytest.mark.parametrize(
    ("reward", "earned", "is_for_reward"),
    [
        ("(increase (reward) (* 2 (+ (weight ?c) (load))))", 8, True),
        ("(decrease (reward) (/ (load) (weight ?c)))", -1 / 3, False),
        ("(decrease (reward) (load))", -1, False),
        ("(decrease (reward) (- (load) (weight ?c)))", 2, True),
    ],
)
def test_a_reward_is_computed_from_the_state_before_the_step(write, reward, earned, is_for_reward):
    domain = SURE.replace("(probabilistic 1/4 (caught ?c))", f"(and (caught ?c) (increase (load) 5) {reward})")
    text = problem(
        2, "(fish c0) (fish c1) (= (weight c0) 3) (= (load) 1)", "(caught c0)", "(:goal-reward (* 10 (weight c0)))"
    )
    simulator = pddl.load(write("d.pddl", domain), write("p.pddl", text))
    assert simulator.sample(simulator.initial, ("catch", "c0")).reward == pytest.approx(30 + earned)
    assert tasks_of(relrl.make(domain, text))[0].task.is_for_reward == is_for_reward
    moved = simulator.apply(simulator.initial, ("slide", "c0", "c1"))
    assert (("catch", "c1") in simulator.actions(moved)) == ("weight" not in reward)


def test_bounds_hold_for_any_values_in_the_ranges():
    rng = Random(0)
    for _ in range(300):
        ranges = {(name,): sorted(rng.choices([-3.0, -1.0, 0.0, 0.5, 2.0], k=2)) for name in "ab"}
        symbol = rng.choice("+-*/")
        low, high = bounds(Operation(symbol, ("a",), ("b",)), ranges.__getitem__)
        a, b = (rng.uniform(*each) for each in ranges.values())
        assert (symbol == "/" and b == 0) or low - 1e-9 <= eval(f"a {symbol} b", {"a": a, "b": b}) <= high + 1e-9


def test_tries_that_fail_leave_subproblems_to_learn_from():
    large = problem(1100, "(fish c500) (fish c1099)", "(and (caught c500) (caught c1099))")
    model = relrl.train(world := relrl.make(SURE, problem(), large), episodes=1500)
    assert relrl.evaluate(model, world, episodes=2).solved == 1
