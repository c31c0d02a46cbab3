import re
from fractions import Fraction
from random import Random

import pytest

import relrl
from relrl import pddl
from relrl.logic.atoms import split_values
from relrl.search.brief_search import search_briefly
from relrl.worlds.pddl.formulas import MAX_EXPRESSION
from tests.numeric_twin import Exact, random_text

TANKS = """
(define (domain tanks) (:predicates (open ?t)) (:functions (level ?t) (size ?t) (spilt) (total-cost))
  (:action drip :parameters (?t) :precondition (<= (+ (level ?t) 0.1) (size ?t))
    :effect (and (increase (level ?t) 0.1) (increase (spilt) 2) (increase (total-cost) 3)))
  (:action pour :parameters (?from ?to) :precondition (open ?to)
    :effect (and (assign (level ?from) 0) (increase (level ?to) (level ?from)))))
(define (problem three) (:domain tanks) (:objects a b c)
  (:init (open a) (open b) (open c) (= (level a) 0) (= (level b) 0.2) (= (size a) 0.3) (= (size b) 0.2) (= (spilt) 1))
  (:goal (and (= (level a) 0.3) (= (level b) 0.2))))
"""
DRIPS = [("drip", "a")] * 3


def simulator(text=TANKS):
    return pddl.Simulator(pddl.read_problem(text))


def with_metric(metric):
    return TANKS.rstrip()[:-1] + f" (:metric {metric}))"


def is_short(state):
    return all(abs(value.numerator) < 10**9 > value.denominator for _, value in state[1])


@pytest.mark.parametrize("first", range(0, 120, 30))
def test_walks_in_random_domains_agree_with_exact_arithmetic(first):
    steps = 0
    for seed in range(first, first + 30):
        ours, exact, rng = simulator(text := random_text(seed)), Exact(text), Random(seed)
        state, twin = ours.initial, exact.start
        for _ in range(8):
            successors = exact.successors(twin)
            assert list(ours.actions(state)) == sorted(successors), text
            assert ours.is_goal(state) == exact.holds(exact.goal, twin, {}), text
            if not successors or not is_short(twin := successors[action := rng.choice(sorted(successors))]):
                break
            state, steps = ours.apply(state, action), steps + 1
            values = split_values(state)[1]
            assert values == pytest.approx({term: float(value) for term, value in twin[1] if term in values}, 1e-12)
    assert steps > 120


def test_the_ground_search_finds_a_valid_plan_wherever_a_short_one_exists():
    solvable = 0
    for seed in range(200, 400):
        exact, layer = Exact(text := random_text(seed)), None
        for _ in range(3):
            layer = {each for state in layer for each in exact.successors(state).values()} if layer else {exact.start}
            if is_near := any(exact.holds(exact.goal, state, {}) for state in layer):
                break
        if is_near:
            plan, state = search_briefly(relrl.make(text).members[0].task, 0, 6).plan, exact.start
            assert plan is not None, text
            for action in plan:
                state = exact.successors(state)[action]
            assert exact.holds(exact.goal, state, {}), text
            solvable += len(plan) > 0
    assert solvable > 8


def test_decimals_add_up_as_they_are_written():
    assert 0.1 + 0.1 + 0.1 > 0.3
    assert pddl.validate_plan(simulator(), DRIPS).valid
    assert "(<= (+ (level a) 0.1) (size a)) does not hold" in pddl.validate_plan(simulator(), DRIPS * 2).flaw
    assert not pddl.validate_plan(simulator(TANKS.replace("(= (level a) 0.3)", "(> (level a) 0.3)")), DRIPS).valid
    assert not pddl.validate_plan(simulator(TANKS.replace("(size a) 0.3", "(size a) 0.2999999999999")), DRIPS).valid


def test_a_long_sum_of_decimals_stays_exact():
    tanks, total = simulator(TANKS.replace("(size a) 0.3", "(size a) 1e9").replace("a) 0)", "a) 1234567.89)")), 0
    state = tanks.initial
    for _ in range(2000):
        state, total = tanks.apply(state, DRIPS[0]), total + Fraction("0.1")
    assert ("level", "a", float(Fraction("1234567.89") + total)) in state


def test_an_update_without_a_value_or_against_another_does_not_apply():
    tanks = simulator()
    assert list(tanks.actions(tanks.initial)) == [("drip", "a"), ("pour", "a", "b"), ("pour", "b", "a")]
    with pytest.raises(relrl.IllegalActionError, match="updates one number in two ways"):
        tanks.apply(tanks.initial, ("pour", "a", "a"))


@pytest.mark.parametrize(
    ("metric", "cost"),
    [
        ("minimize (total-cost)", 9),
        ("minimize (spilt)", 7),
        ("minimize (+ (* 2 (total-time)) (total-cost) (level a))", 15.3),
        ("maximize (/ (level a) (size a))", -1),
    ],
)
def test_a_plan_costs_what_the_metric_says(metric, cost):
    assert pddl.validate_plan(simulator(with_metric(metric)), DRIPS).cost == cost
    assert relrl.solve(None, relrl.make(with_metric(metric).replace("(open a) (open b)", ""))).cost == cost


def test_a_number_that_only_the_metric_reads_is_a_cost_and_no_part_of_a_planned_state():
    task = relrl.make(with_metric("minimize (* 4 (spilt))")).members[0].task
    assert (task.changing, [each.cost for each in task.operators]) == ({"level"}, [8, 0])


def test_goals_that_differ_only_in_their_number_have_one_form():
    other = TANKS.replace("(= (level a) 0.3)", "(= (level a) 7)")
    assert {relrl.make(each).members[0].goal_forms for each in (TANKS, other)} == {frozenset({"(= (level ?1) N)"})}


def test_chance_and_numbers_give_exact_outcomes():
    effect = "(probabilistic 0.5 (increase (level ?t) 0.1)) (probabilistic 0.5 (increase (level ?t) 0.1))"
    tanks = simulator(TANKS.replace("(increase (level ?t) 0.1)", effect))
    outcomes = tanks.outcomes(tanks.initial, DRIPS[0])
    levels = {split_values(each.state)[1]["level", "a"]: chance for each, chance in outcomes.items()}
    assert levels == {0: 0.25, 0.1: 0.5, 0.2: 0.25}
    assert {tanks.sample(tanks.initial, DRIPS[0], Random(seed)) for seed in range(30)} == outcomes.keys()


def test_replanning_takes_the_values_of_a_state():
    world, tanks = relrl.make(closed := TANKS.replace("(open a) (open b)", "")), simulator(closed)
    assert len(relrl.solve(None, world, state=tanks.apply(tanks.initial, DRIPS[0])).plan) == 2
    assert len(relrl.solve(None, world, values={("level", "a"): 0.2}).plan) == 1
    with pytest.raises(relrl.OptionError, match="several values"):
        tanks.actions(tanks.initial | {("level", "a", 5)})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(+ (level ?t) 0.1)", "(+ (levl ?t) 0.1)", r"3:\d+: unknown function 'levl'. Did you mean 'level'"),
        ("(+ (level ?t) 0.1)", "(/ (level ?t) 1 2)", r"expected \(/ NUMBER NUMBER\)"),
        ("(+ (level ?t) 0.1)", "?t", "expected a number, or a function in brackets"),
        (":precondition (open ?to)", ":precondition (level ?to)", "'level' is a function"),
        (":precondition (open ?to)", ":precondition (assign (spilt) 1)", "belongs in an effect"),
        ("(assign (level ?from) 0)", "(assign (level ?from))", r"expected \(assign FUNCTION NUMBER\)"),
        ("(:goal", "(:metric minimize (level c)) (:goal", r"the metric reads \(level c\), which has no value"),
        pytest.param("(+ (level ?t) 0.1)", f"(+ {'1 ' * MAX_EXPRESSION})", "limit of 50,000", id="too long"),
        pytest.param("(+ (level ?t) 0.1)", "(- " * 200 + "1" + ")" * 200, "limit of 100", id="too deep"),
    ],
)
def test_a_mistake_is_named(old, new, message):
    with pytest.raises(relrl.PddlError, match=message):
        pddl.read_problem(TANKS.replace(old, new))


def test_a_goal_may_sum_over_many_objects():
    names = [f"t{number}" for number in range(100)]
    problem = (
        f"(define (problem many) (:domain tanks) (:objects {' '.join(names)}) (:init (= (spilt) 0)"
        f" {' '.join(f'(= (level {each}) 0) (= (size {each}) 0.1)' for each in names)})"
        f" (:goal (>= (+ {' '.join(f'(level {each})' for each in names)}) 1.2)))"
    )
    assert len(relrl.solve(None, relrl.make(TANKS.partition("(define (problem")[0], problem)).plan) == 12


def test_mangled_files_give_only_our_own_errors():
    words, rng, read = re.findall(r"[()]|[^\s()]+", with_metric("minimize (+ (spilt) 1)")), Random(0), 0
    for _ in range(600):
        mangled = words.copy()
        for _ in range(rng.randint(1, 2)):
            place = rng.choice([at for at, word in enumerate(mangled) if word not in "()"])
            mangled[place] = rng.choice(
                [*sorted({*words} - {"(", ")"}), "", "()", "/", "-", "nan", "1e999", "scale-up", "reward"]
            )
        try:
            world = relrl.make(" ".join(mangled))
            read += len(world.begin(rng).situation.actions) >= 0 < len(world.members[0].task.operators)
        except relrl.RelrlError:
            pass
    assert read > 10


@pytest.mark.parametrize(
    ("old", "new", "action", "term"),
    [
        ("", "", "drip c", "(level c)"),
        ("", "", "pour c a", "(level c)"),
        ("", "", "pour a c", "(level c)"),
        ("(open ?to)", "(forall (?t) (or (not (open ?t)) (> (size ?t) 0)))", "pour a b", "(size c)"),
        (
            "(assign (level ?from) 0)",
            "(forall (?t) (when (open ?t) (increase (spilt) (size ?t))))",
            "pour a b",
            "(size c)",
        ),
    ],
)
def test_a_rejected_plan_names_the_term_that_has_no_value(old, new, action, term):
    flaw = pddl.validate_plan(simulator(TANKS.replace(old, new)), [tuple(action.split())]).flaw
    assert f": {term} has no value" in flaw or f"reads {term}, which has no value" in flaw
