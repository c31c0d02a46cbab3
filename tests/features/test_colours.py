from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import relrl
from relrl.features.aliasing import find_aliased, find_unrelated_value
from relrl.features.colours import distance as colours
from relrl.features.colours.distance import ColourDistance
from relrl.features.colours.histograms import Histograms
from relrl.worlds.blocks import Blocks
from tests import twins
from tests.worlds_for_tests import Corridor, Desk, Gamble, NamedArms, NamedCells

OBJECTS = st.sampled_from("abcd")


def atoms(arities):
    return st.one_of(st.tuples(st.just(name), *[OBJECTS] * arity) for name, arity in arities.items())


STATES = st.frozensets(atoms({"flag": 0, "p": 1, "q": 2, "r": 3}), max_size=6)
SITUATIONS = st.builds(
    relrl.Situation,
    STATES,
    st.lists(atoms({"wait": 0, "go": 2}), min_size=1, max_size=20, unique=True),
    STATES,
    st.frozensets(atoms({"link": 2}), max_size=3),
)


@given(SITUATIONS, SITUATIONS, st.sampled_from([(), ("a",)]), st.integers(0, 3))
def test_the_compiled_distance_equals_its_twin(first, second, constants, rounds):
    distance = ColourDistance(constants.__contains__, rounds)
    for other in (first, second):
        found = distance.between(distance.points(first), distance.points(other))[:, -1]
        expected = [
            twins.colour_distance((first, action), (other, other.actions[-1]), constants, rounds)
            for action in first.actions
        ]
        assert found.tolist() == pytest.approx(expected)


def test_renaming_objects_changes_nothing():
    situation = relrl.make("blocks", size=6, goal="on").begin(Random(0)).situation

    def renamed(atoms):
        return [(atom[0], *(obj + "2" for obj in atom[1:])) for atom in atoms]

    other = relrl.Situation(
        frozenset(renamed(situation.state)), renamed(situation.actions), frozenset(renamed(situation.goal))
    )
    distance = ColourDistance()
    assert distance.points(situation).tolist() == distance.points(other).tolist()


def test_pairs_that_differ_only_far_from_the_action_are_told_apart():
    world = Corridor(length=21)
    state = frozenset(world.start(None)) ^ {("at", "c0"), ("at", "c10")}
    distance = ColourDistance()
    points = distance.points(relrl.Situation(state, world.actions(state)))
    assert distance.between(points, points)[0, 1] == pytest.approx(2 / 3)


def test_a_state_with_too_many_colours_is_refused(monkeypatch):
    monkeypatch.setattr(colours, "MAX_ENTRIES_OF_A_STATE", 10)
    with pytest.raises(relrl.LimitError):
        ColourDistance().points(relrl.make("blocks").begin(Random(0)).situation)


@pytest.mark.parametrize("slip", [0, 0.3])
def test_rules_that_go_by_names_are_noticed(slip):
    assert find_aliased(NamedCells(slip), ColourDistance())
    assert find_unrelated_value(NamedCells(slip))


def test_objects_that_come_and_go_are_not_taken_for_rules_that_go_by_names():
    assert find_unrelated_value(Desk()) is None


def test_a_small_difference_in_chances_is_noticed():
    assert find_aliased(NamedArms(), ColourDistance())


def test_chance_is_not_taken_for_rules_that_go_by_names():
    class Slippery(Blocks):
        def step(self, state, action, rng):
            return relrl.Step(state, rng.gauss(0, 1)) if rng.random() < 0.4 else super().step(state, action, rng)

    for world in (Slippery(4), Corridor(slip=0.3), Gamble()):
        assert find_aliased(world, ColourDistance(lambda name: name == "floor")) is None
        assert find_unrelated_value(world) is None


def test_distances_stay_right_when_the_columns_grow_shrink_and_change():
    rng, histograms = np.random.default_rng(0), Histograms()
    rows = rng.zipf(1.3, (300, 12)).astype(np.uint64)
    histograms.extend(rows)
    counts = (rows[:, :, None] == np.unique(rows)).sum(axis=1)
    for columns in (np.arange(3), np.arange(250), np.arange(100), np.arange(0, 300, 2), np.arange(5, 300)):
        expected = abs(counts[-4:, None] - counts[columns]).sum(axis=2)
        assert histograms.distances(np.arange(296, 300), columns).tolist() == expected.tolist()
