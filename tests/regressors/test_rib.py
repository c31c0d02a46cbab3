from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import relrl
from relrl.features.colours import distance as colours
from relrl.regressors.rib import forgetting, predictors, regressor
from relrl.regressors.rib.regressor import Rib
from relrl.regressors.rib.settings import RibSettings
from tests import twins


class Line:
    """The action ("7",) is the point 7 on a line."""

    full = False

    def points(self, situation):
        return np.array([int(name) for (name,) in situation.actions])

    def between(self, points, others):
        return np.abs(points[:, None] - others).astype(float)


def at(*points):
    return relrl.Situation(frozenset(), [(str(point),) for point in points])


def taught(samples, **settings):
    rib = Rib(RibSettings(**settings), Line)
    for point, target in samples:
        rib.learn(at(point), 0, target)
    return rib


def stored(rib):
    return {int(prototype.action[0]): prototype.value for prototype in rib.prototypes}


PAPER = {"predictor": "variance", "update": "max", "forget": "variance"}
MEMORIES = st.dictionaries(st.integers(0, 12), st.floats(-5, 5), min_size=3, max_size=10)


@given(MEMORIES, st.integers(1, 12))
def test_the_compiled_predictors_equal_their_twins(memory, neighbours):
    values = np.array(list(memory.values()))
    distances = Line().between(np.arange(14), np.array(list(memory)))
    assert predictors.lower_bounds(distances, values, 0.1) == pytest.approx((values - 0.1 * distances).max(axis=1))
    expected = [twins.neighbour_mean(row, values, neighbours) for row in distances]
    assert predictors.neighbour_means(distances, values, neighbours) == pytest.approx(expected)


@given(MEMORIES, st.integers(1, 12))
def test_forgetting_scores_follow_their_definitions(memory, neighbours):
    points, values = np.array(list(memory)), np.array(list(memory.values()))
    distances = Line().between(points, points)
    errors = twins.leave_one_out_errors(distances, values, neighbours)
    contribution = [
        errors[i] ** 2
        + np.delete(twins.leave_one_out_errors(distances, values, neighbours, i) ** 2 - errors**2, i).sum()
        / len(points)
        for i in range(len(points))
    ]
    proximity = [sum(abs(errors[j]) / d for j, d in enumerate(row) if d) for row in distances]
    scores = forgetting.error_contribution(Line(), points, values, neighbours)
    assert scores.keep == pytest.approx(contribution, abs=1e-9)
    assert -forgetting.error_proximity(Line(), points, values, neighbours).keep == pytest.approx(proximity, abs=1e-9)


@pytest.mark.parametrize("rule", ["sarsa", "q", "backward"])
def test_remembered_bounds_change_nothing(rule):
    world = relrl.make("blocks", size=5, goal="on")
    quick, plain = Rib(RibSettings(**PAPER), world.distance), twins.PaperRib(world.distance())
    for q in (quick, plain):
        learner = relrl.TdLearner(rule, q, relrl.TdSettings(discount=0.9, exploration="boltzmann"))
        for _ in range(60):
            learner.run_episode(world)
    assert [prototype.value for prototype in quick.prototypes] == pytest.approx([q for _, q in plain.memory])


def test_an_empty_memory_predicts_zero_and_bounds_are_not_floored():
    assert taught([], **PAPER).predict(at(3)) == [0]
    assert taught([(0, 1.0)], **PAPER).predict(at(20, 30)) == pytest.approx([-1, -2])


def test_maximum_variance_discards_and_deletes_what_lies_below_the_bound():
    assert stored(taught([(0, 1.0), (1, 0.5), (0, 0.7), (2, 0.8)], **PAPER)) == {0: 1.0, 2: 0.8}
    assert stored(taught([(1, 0.5), (9, 0.2), (0, 1.0)], **PAPER)) == {9: 0.2, 0: 1.0}


def test_scaled_predictions_follow_the_scale_and_stay_near_the_stored_values():
    small, large = (taught([(0, scale), (5, scale / 2)]).predict(at(1, 100, 200)) for scale in (1, 1000))
    assert large == pytest.approx(1000 * small)
    assert small[0] == pytest.approx(0.9)
    assert 0.5 > small[1] > small[2] > 0.49


def test_the_mean_follows_a_steady_rise_at_once_and_averages_noise():
    assert stored(taught([(0, 1.0), (0, 2.0), (0, 3.0)])) == {0: 3.0}
    rng = Random(0)
    assert stored(taught([(0, float(rng.random() < 0.2)) for _ in range(5000)]))[0] == pytest.approx(0.2, abs=0.03)
    assert stored(taught([(0, 1.0), (0, 3.0), (0, 2.0)], update="replace")) == {0: 2.0}


def test_inflow_limits_keep_out_what_is_already_predicted():
    samples = [(0, 1.0), (100, 3.0), (1, 1.05), (2, 2.0)]
    assert list(stored(taught(samples, predictor="neighbours"))) == [0, 100, 1, 2]
    assert list(stored(taught(samples, predictor="neighbours", global_limit=0.2))) == [0, 100, 2]
    assert list(stored(taught(samples, predictor="neighbours", local_limit=0.2))) == [0, 100, 2]
    assert list(stored(taught(samples, predictor="neighbours", local_limit=5))) == [0, 100]


def test_error_contribution_forgets_the_redundant_and_proximity_the_misleading():
    samples = [(0, 1.0), (1, 1.0), (2, 1.0), (10, 2.0), (11, 9.0), (12, 2.0)]
    assert set(stored(taught(samples, capacity=5, neighbours=2))) >= {10, 12}
    assert len(stored(taught(samples, capacity=5, neighbours=2)).keys() & {0, 1, 2}) == 2
    assert set(stored(taught(samples, capacity=5, neighbours=2, forget="proximity"))) >= {0, 1, 2}


@pytest.mark.parametrize("options", ["neighbours=3", "capacity=30", "capacity=30,forget=proximity", "rounds=2"])
def test_other_settings_learn_to_stack_within_their_capacity(options):
    world = relrl.make("blocks", size=6)
    model = relrl.train(world, f"rib-q:{options}", episodes=400)
    assert model.size <= model.settings["capacity"]
    assert relrl.evaluate(model, world).solved >= 0.9


def test_bounds_on_memory_change_no_result(monkeypatch):
    def train():
        return relrl.train(relrl.make("blocks", size=4, goal="on"), "q", "rib:distance=colours", episodes=40)

    expected = train()
    monkeypatch.setattr(colours, "MAX_POINTS", 60)
    monkeypatch.setattr(regressor, "CELLS_AT_ONCE", 50)
    assert train() == expected


def test_stored_prototypes_that_the_distance_cannot_read_are_a_model_error():
    model = relrl.train(world := relrl.make("blocks", size=3), "rib-q", episodes=20)
    broken = [each._replace(action=("move", "nowhere")) for each in model.learned.items]
    with pytest.raises(relrl.ModelError, match="do not fit"):
        replace(model, learned=replace(model.learned, items=tuple(broken))).policy(world)


@pytest.mark.parametrize("learner", ["q", "rib-q"])
def test_leaving_out_far_prototypes_changes_no_value(learner, monkeypatch):
    small = relrl.train(relrl.make("blocks", size=4), learner, episodes=30)

    def learned(many):
        monkeypatch.setattr("relrl.regressors.rib.regressor.MANY", many)
        return relrl.train(
            relrl.make("blocks", size=25), f"{learner}:max_steps=10", episodes=6, start_from=small
        ).learned

    assert learned(many=2) == learned(many=10**9)
