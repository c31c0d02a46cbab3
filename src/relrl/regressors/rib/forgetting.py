"""Which samples RIB lets in, and which prototypes it forgets."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Flags, Floats, Ints
from relrl.regressors.rib.predictors import DELTA, neighbour_sums
from relrl.regressors.rib.settings import RibSettings
from relrl.worlds.protocol import Distance

TOLERANCE = 1e-6
LOCAL_PROTOTYPES = 30
CELLS_AT_ONCE = 1_000_000


def passes_inflow_limits(error: float, distances: Floats, values: Floats, settings: RibSettings) -> bool:
    """Whether the error exceeds a multiple of the local standard deviation, or a fraction of the global one."""
    limits = []
    if settings.local_limit and len(values):
        nearest = np.argsort(distances, kind="stable")[:LOCAL_PROTOTYPES]
        limits.append(settings.local_limit * values[nearest].std())
    if settings.global_limit and len(values):
        limits.append(settings.global_limit * values.std())
    return bool(abs(error) > min(limits, default=0.0))


def dominated(value: float, distances: Floats, values: Floats, slope: float) -> Flags:
    """Maximum variance: the prototypes that lie too far below `value` to be right."""
    return values < value - slope * distances - TOLERANCE


class Scores(NamedTuple):
    keep: Floats
    """The prototype with the lowest is the first to go."""
    nearest: Ints
    """Each prototype's nearest other."""


def error_contribution(distance: Distance, points: Ints, values: Floats, neighbours: int) -> Scores:
    """A prototype's own squared leave-one-out error, plus how much its removal raises the others' mean one."""
    keep, nearest = np.zeros(len(points)), np.zeros(len(points), np.int64)
    for rows, distances in _blocks(distance, points):
        errors, radius = _leave_one_out(distances, values, rows, neighbours)
        keep[rows] += errors**2
        nearest[rows] = distances.argmin(axis=1)
        # With a neighbour gone, the neighbourhood is that of one neighbour more, less the one gone.
        weighted, weights, _ = neighbour_sums(distances, values, min(neighbours + 1, len(points) - 1))
        row, gone = np.nonzero(distances <= radius[:, None])
        weight = 1 / (distances[row, gone] + DELTA)
        without = (weighted[row] - weight * values[gone]) / (weights[row] - weight)
        np.add.at(keep, gone, ((values[rows][row] - without) ** 2 - errors[row] ** 2) / len(points))
    return Scores(keep, nearest)


def error_proximity(distance: Distance, points: Ints, values: Floats, neighbours: int) -> Scores:
    """Minus `sum_j |error_j| / d(i, j)`: a prototype near large errors is their likely cause."""
    keep, nearest = np.zeros(len(points)), np.zeros(len(points), np.int64)
    for rows, distances in _blocks(distance, points):
        errors, _ = _leave_one_out(distances, values, rows, neighbours)
        keep -= (np.abs(errors)[:, None] / distances).sum(axis=0)
        nearest[rows] = distances.argmin(axis=1)
    return Scores(keep, nearest)


def worst(scores: Scores, count: int) -> Flags:
    """Up to `count` prototypes to forget. A score assumes that the others stay, so each spares its nearest."""
    forgotten, spared = np.zeros(len(scores.keep), np.bool_), np.zeros(len(scores.keep), np.bool_)
    for index in np.argsort(scores.keep, kind="stable").tolist():
        if count and not spared[index] and not forgotten[scores.nearest[index]]:
            forgotten[index] = spared[scores.nearest[index]] = True
            count -= 1
    return forgotten


def _blocks(distance: Distance, points: Ints) -> Iterator[tuple[Ints, Floats]]:
    """The distances between prototypes, some rows at a time. Each is infinitely far from itself."""
    step = max(1, CELLS_AT_ONCE // len(points))
    for first in range(0, len(points), step):
        rows = np.arange(first, min(first + step, len(points)))
        distances = distance.between(points[rows], points)
        distances[rows - first, rows] = np.inf
        yield rows, distances


def _leave_one_out(distances: Floats, values: Floats, rows: Ints, neighbours: int) -> tuple[Floats, Floats]:
    """The error of predicting each of `rows` from the other prototypes, and the radius of its neighbourhood."""
    weighted, weights, radius = neighbour_sums(distances, values, min(neighbours, len(values) - 1))
    return values[rows] - weighted / weights, radius
