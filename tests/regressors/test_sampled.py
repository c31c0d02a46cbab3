from random import Random

import numpy as np
import pytest

import relrl
from relrl.features.queries.asking import Batch
from relrl.features.queries.boards import Boards
from relrl.regressors.sampled import SampledFeatures, SampledSettings

ON = relrl.make("blocks", size=4, goal="on")


def taught(settings, targets):
    live, rng = SampledFeatures(settings).regressor(ON), Random(0)
    for target in targets:
        live.learn(ON.begin(rng).situation, 0, target)
    live.end_episode()
    return live


def test_a_fit_is_the_ridge_regression_on_distinct_features_that_are_neither_rare_nor_common():
    live = taught(SampledSettings(fits=1, literals=2, least_share=0.2, ridge=2), np.arange(40.0))
    [(kind, predictor)], examples = live.predictors.items(), list(live.examples)
    batch = Batch(Boards(), kind, predictor.linear.features)
    table = np.concatenate([batch.ask(each.situation, [each.action]) for each in examples])
    assert len(np.unique(table.T, axis=0)) == table.shape[1] > 10
    assert (abs(table.mean(axis=0) - 0.5) <= 0.3 + 1e-9).all()
    centred, values = table - table.mean(axis=0), [each.value for each in examples]
    weights = np.linalg.solve(centred.T @ centred + 2 * np.eye(table.shape[1]), centred.T @ values)
    assert predictor.linear.weights == pytest.approx(weights, abs=1e-3)


def test_old_examples_are_forgotten_only_if_their_values_are_low():
    live, situation = taught(SampledSettings(literals=1), [0, 0, 9]), ON.begin(Random(9)).situation
    assert {each.value for each in live.examples} == {0, 9}
    for _ in range(3):
        live.learn(situation, 0, 5)
    live.end_episode()
    assert {each.value for each in live.examples} == {5, 9}
