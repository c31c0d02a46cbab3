from collections import Counter
from functools import cache
from math import comb, factorial
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

import relrl
from relrl.worlds.blocks import Blocks
from relrl.worlds.blocks.stacks import to_stacks, to_state
from tests import twins


def situation_of(world, state):
    return relrl.Situation(state, sorted(world.actions(state)), frozenset(world.goal(state)))


@cache
def reachable(size, named):
    """One state of each class, where only the `named` blocks keep their identity."""
    world = Blocks(size)

    def shape(state):
        return tuple(sorted("".join(b if b in named else "-" for b in stack) for stack in to_stacks(state)))

    queue = [to_state("abcdefghij"[:size])]
    seen = {shape(queue[0])}
    for state in queue:
        for action in world.actions(state):
            if shape(after := world.step(state, action, None).state) not in seen:
                seen.add(shape(after))
                queue.append(after)
    return queue


def classes(size, goal):
    """The distance, and each point of a non-goal state with its optimal value."""
    world = Blocks(size, goal)
    distance, values = world.distance(), {}
    for state in reachable(size, "ab" if goal == "on" else ""):
        if not world.is_goal(state):
            situation = situation_of(world, state)
            for action, point in zip(situation.actions, distance.points(situation), strict=True):
                value = 0.9 ** world.optimal_steps(situation_of(world, world.step(state, action, None).state))
                assert values.setdefault(point, value) == value
    return distance, values


def test_five_blocks_have_501_states():
    assert len(reachable(5, "abcde")) == 501


@pytest.mark.parametrize(("size", "states"), [(5, 501), (9, 4_596_553), (10, 58_941_091)])
def test_the_classes_of_states_add_up_to_the_published_counts(size, states):
    shapes = [Counter(map(len, to_stacks(state))) for state in reachable(size, "")]
    assert sum(factorial(size) // np.prod([factorial(n) for n in shape.values()]) for shape in shapes) == states
    assert sum(comb(size - 1, k - 1) * factorial(size) // factorial(k) for k in range(1, size + 1)) == states


@pytest.mark.parametrize(
    ("goal", "counts"), [("stack", [20, 37, 63, 164]), ("on", [328, 858, 1992, 8435])], ids=["stack", "on"]
)
def test_the_distance_has_the_known_number_of_classes(goal, counts):
    assert [len(classes(size, goal)[1]) for size in (5, 6, 7, 9)] == counts


@pytest.mark.parametrize(("goal", "size", "slope"), [("stack", 5, 0.095), ("on", 5, 0.155), ("on", 6, 0.184)])
def test_the_steepest_true_slope_is_the_known_one(goal, size, slope):
    distance, values = classes(size, goal)
    points, q = np.array(list(values)), np.array(list(values.values()))
    distances = distance.between(points, points) + np.eye(len(points))
    assert (np.abs(q[:, None] - q) / distances).max() == pytest.approx(slope, abs=5e-4)


def test_the_distance_is_a_metric():
    distance, values = classes(5, "on")
    d = distance.between(points := np.array(list(values)), points)
    assert (d == d.T).all()
    assert ((d == 0) == np.eye(len(d))).all()
    assert all((d <= d[:, [via]] + d[via]).all() for via in range(len(d)))


@given(st.integers(0, 10**6), st.integers(2, 14), st.integers(2, 14), st.sampled_from(["stack", "unstack", "on"]))
def test_the_compiled_distance_equals_its_twin(seed, size, other_size, goal):
    rng, distance = Random(seed), Blocks().distance()
    first, second = (Blocks(n, goal).begin(rng).situation for n in (size, other_size))
    i, j = rng.randrange(len(first.actions)), rng.randrange(len(second.actions))
    expected = twins.blocks_distance(
        (first.state, first.actions[i]), (second.state, second.actions[j]), ("a", "b") if goal == "on" else ()
    )
    for _ in ("computed", "remembered"):
        assert distance.between(distance.points(first), distance.points(second))[i, j] == expected


@pytest.mark.parametrize("goal", ["stack", "unstack", "on"])
def test_optimal_steps_satisfy_bellmans_equation(goal):
    world = Blocks(5, goal)
    steps = {state: world.optimal_steps(situation_of(world, state)) for state in reachable(5, "abcde")}
    for state, fewest in steps.items():
        onward = min(steps[world.step(state, action, None).state] for action in world.actions(state))
        assert fewest == (0 if world.is_goal(state) else 1 + onward)


def test_starts_are_uniform_over_the_states_that_are_not_goals():
    world, rng = Blocks(4, "on"), Random(0)
    counts = Counter(world.start(rng) for _ in range(12_000))
    assert set(counts) == {state for state in reachable(4, "abcd") if not world.is_goal(state)}
    assert chisquare(list(counts.values())).pvalue > 0.001


def test_a_range_of_sizes_has_the_papers_step_limits():
    world, rng = relrl.make("blocks:size=3..5,goal=on"), Random(0)
    assert {world.begin(rng).max_steps for _ in range(50)} == {6, 9, 12}


def test_a_block_on_the_floor_cannot_move_to_the_floor():
    assert sorted(Blocks().actions(to_state(["a", "bc"]))) == [
        ("move", "a", "c"),
        ("move", "c", "a"),
        ("move", "c", "floor"),
    ]


def test_a_subclass_with_other_rules_does_not_inherit_the_papers_settings():
    class Costly(Blocks):
        def step(self, state, action, rng):
            return super().step(state, action, rng)._replace(reward=-1.0)

    assert relrl.train(Blocks(), "rib-q", episodes=0).settings["update"] == "max"
    assert relrl.train(Costly(), "rib-q", episodes=0).settings["update"] == "mean"
