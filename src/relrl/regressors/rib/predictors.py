"""RIB's predictions. Each takes the distances from each pair (a row) to each prototype (a column)."""

import numpy as np

from relrl.base.arrays import Flags, Floats
from relrl.base.kernels import kernel

DELTA = 0.01  # Keeps the weight of a prototype at distance 0 finite.
PRESSED = 1e-4


def lower_bounds(distances: Floats, values: Floats, slope: float) -> Floats:
    """Maximum variance: `max_j (q_j - M * d_j)`, the least value that the prototypes allow."""
    bounds = np.empty(len(distances))
    _lower_bounds(distances, values, slope, bounds)
    return bounds


def scaled_bounds(distances: Floats, values: Floats, slope: float) -> Floats:
    """Our variant, for rewards of any size and sign: M is `slope` times the largest magnitude of a value.

    Bounds below every stored value keep their order but are pressed up against the lowest. They become targets,
    so otherwise each new pair could drag the values, and M with them, further down.
    """
    bounds = np.empty(len(distances))
    _scaled_bounds(distances, values, slope, bounds)
    return bounds


def may_decide(distances: Floats, reach: float, values: Floats, slope: float) -> Flags:
    """The prototypes that may give the bound of some pair within `reach` of one that has these `distances`.

    By the triangle inequality, no prototype's bound differs between the two pairs by more than `slope * reach`.
    """
    bounds = values - slope * distances
    decides: Flags = bounds >= bounds.max() - 2 * slope * reach * (1 + 1e-9)
    return decides


def neighbour_sums(distances: Floats, values: Floats, neighbours: int) -> tuple[Floats, Floats, Floats]:
    """Over the nearest prototypes, ties included: the sums of `w * q` and of `w = 1 / (d + delta)`, and the radius."""
    sums = np.zeros((3, len(distances)))
    _neighbour_sums(distances, values, np.empty(min(neighbours, len(values))), sums)
    return sums[0], sums[1], sums[2]


def neighbour_means(distances: Floats, values: Floats, neighbours: int) -> Floats:
    """Nearest neighbours: their values, weighted by `1 / (d + delta)`."""
    weighted, weights, _ = neighbour_sums(distances, values, neighbours)
    return weighted / weights


@kernel
def _scaled_bounds(distances: Floats, values: Floats, slope: float, bounds: Floats) -> None:
    lowest = highest = values[0]
    for index in range(len(values)):
        lowest, highest = min(lowest, values[index]), max(highest, values[index])
    _lower_bounds(distances, values, slope * max(-lowest, highest), bounds)
    for row in range(len(bounds)):
        if bounds[row] < lowest:
            bounds[row] = lowest + PRESSED * (bounds[row] - lowest)


@kernel
def _lower_bounds(distances: Floats, values: Floats, slope: float, bounds: Floats) -> None:
    for row in range(len(distances)):
        best = -np.inf
        for column in range(len(values)):
            bound = values[column] - slope * distances[row, column]
            if bound > best:
                best = bound
        bounds[row] = best


@kernel
def _radius(distances: Floats, nearest: Floats) -> float:
    """The `len(nearest)`-th smallest distance."""
    for index in range(len(nearest)):
        nearest[index] = np.inf
    for column in range(len(distances)):
        index = len(nearest) - 1
        if distances[column] < nearest[index]:
            while index and nearest[index - 1] > distances[column]:
                nearest[index] = nearest[index - 1]
                index -= 1
            nearest[index] = distances[column]
    return float(nearest[-1])


@kernel
def _neighbour_sums(distances: Floats, values: Floats, nearest: Floats, sums: Floats) -> None:
    for row in range(len(distances)):
        sums[2, row] = radius = _radius(distances[row], nearest)
        for column in range(len(values)):
            if distances[row, column] <= radius:
                weight = 1 / (distances[row, column] + DELTA)
                sums[0, row] += weight * values[column]
                sums[1, row] += weight
