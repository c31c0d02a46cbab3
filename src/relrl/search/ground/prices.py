"""What FF takes actions to cost when it picks supporters: small whole numbers above 0, as a bucket queue wants."""

import numpy as np

from relrl.base.arrays import Ints
from relrl.planning.ground.space import GroundSpace

TYPICAL_PRICE, MOST_PRICE = 6, 24
THRIFT_LEVELS = 8
NOISE = 3, 6
CAUTION = 16
SHUNNED_SHARE, SHUNNED_FACTOR = 0.3, 12


def unit_prices(space: GroundSpace, seed: int) -> Ints:
    return np.ones(space.actions, np.int64)


def cost_prices(space: GroundSpace, seed: int) -> Ints:
    """They grow with the actions' costs."""
    if not space.actions or space.costs.min() == space.costs.max():
        return unit_prices(space, seed)
    shares = space.costs / np.average(space.costs, weights=space.costs)  # Many cheap actions must not set the scale.
    prices: Ints = np.minimum(1 + np.rint(TYPICAL_PRICE * shares), MOST_PRICE).astype(np.int64)
    return prices


def noisy_prices(space: GroundSpace, seed: int) -> Ints:
    """Each seed leads to other relaxed plans."""
    return cost_prices(space, seed) * np.random.default_rng(seed).integers(*NOISE, space.actions)


def shunning_prices(space: GroundSpace, seed: int) -> Ints:
    """Some kinds of action are dear, by chance: one of them may be a short cut that works only in the relaxation."""
    is_shunned = np.random.default_rng(seed).random(len(space.names.symbols.names)) < SHUNNED_SHARE
    return cost_prices(space, seed) * np.where(is_shunned, SHUNNED_FACTOR, 1)[space.names.rows[:, 0]]


def cautious_prices(space: GroundSpace, seed: int) -> Ints:
    """Undoing a goal is dear. A relaxed plan would gladly do so, since the goal holds on in it."""
    prices, is_goal = cost_prices(space, seed), np.bincount(space.goal, minlength=space.facts) > 0
    undoers = np.searchsorted(space.deletes.starts, np.flatnonzero(is_goal[space.deletes.items]), "right") - 1
    prices[space.action_of[undoers]] += CAUTION * prices.sum() // max(space.actions, 1)
    return prices


def thrifty_prices(space: GroundSpace, seed: int) -> Ints:
    """They grow with the uses of what an action uses up for good, a loss that no relaxed plan sees."""
    uses = space.users.lengths().astype(np.int64)
    uses[space.gives.items] = 0
    losses = np.zeros(len(space.action_of), np.int64)
    for operators, deleted in space.deletes.blocks() if uses.any() else ():
        np.add.at(losses, operators, uses.take(deleted))
    levels = np.cumsum(np.bincount(losses[: space.actions], minlength=1) > 0)
    prices: Ints = (
        cost_prices(space, seed) + ((levels - 1) * THRIFT_LEVELS // max(levels[-1], 1))[losses[: space.actions]]
    )
    return prices
