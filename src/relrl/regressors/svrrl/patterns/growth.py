"""Growing patterns by the TD error that they would remove, as iFDD and OMP-TD do for features without variables."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from relrl.base.arrays import Floats
from relrl.regressors.svrrl.patterns.language import AT, MAX_CONDITIONS, Condition, Pattern, with_prefixes
from relrl.regressors.svrrl.patterns.matching import Matcher, count_matches
from relrl.regressors.svrrl.patterns.proposals import Sample, conditions_in, extensions
from relrl.regressors.svrrl.patterns.weighted import AVERAGE, MEAN, WEIGHT, WeightedPatterns

PARENTS, FLAGS = 64, 255  # The patterns that a round tries to extend, and the conditions without a place that it tries.
SHORTLIST, PER_ROUND = 128, 64
COST = 5.0  # In nats, what a new pattern must gain.


def grow(value: WeightedPatterns, sample: Sample, most: int, rng: Random) -> Floats:
    """One round. Returns what the dropped patterns added to the mean log-odds, by their weights and their averages."""
    value.terms.catch_up()
    (somewhere, at, where), known = conditions_in(value.terms, sample), set(map(frozenset, value.patterns))
    somewhere = rng.sample(somewhere, min(len(somewhere), FLAGS))
    proposed = extensions(value.terms, _parents(value, at, rng), (somewhere, at, where), sample)
    shortlist = [pattern for _, pattern in sorted(proposed, reverse=True) if frozenset(pattern) not in known]
    columns = value.columns()
    selected = dict(_select(value, shortlist[:SHORTLIST], sample))
    added = [pattern for pattern in selected if pattern not in columns][:most]
    parents = {pattern[:-1] for pattern in (*columns, *added)}
    ranked = (value.patterns[index] for index in np.argsort(value.importance(), kind="stable"))
    leaves = [pattern for pattern in ranked if pattern not in parents]
    dropped = [columns.pop(pattern) for pattern in leaves[: max(len(columns) + len(added) - most, 0)]]
    value.assign(columns | {pattern: selected[pattern] for pattern in added[: max(most - len(columns), 0)]})
    return sum((column[[WEIGHT, AVERAGE]] * column[MEAN] for column in dropped), np.zeros(2))


def _parents(value: WeightedPatterns, anchors: Sequence[Condition], rng: Random) -> list[Pattern]:
    """The empty pattern, and a draw from single conditions, patterns, and those with their last condition negated."""
    importance = value.importance().tolist()
    chances: dict[Pattern, float] = {}
    for pattern, chance in zip(value.patterns, importance, strict=True):
        if len(pattern) < MAX_CONDITIONS:
            chances[pattern] = chance
            if len(pattern) > 1 or pattern[0].kind != AT:
                chances.setdefault((*pattern[:-1], pattern[-1]._replace(negated=not pattern[-1].negated)), chance)
    chances |= dict.fromkeys(((anchor,) for anchor in anchors), max(importance, default=1.0))
    return [(), *sorted(chances, key=lambda each: rng.expovariate(chances[each] + 1e-4))[:PARENTS]]


def _select(value: WeightedPatterns, shortlist: Sequence[Pattern], sample: Sample) -> Iterator[tuple[Pattern, Floats]]:
    """Forward selection by least squares, so that a pattern gains nothing by what another has explained.

    Each comes after its ancestors, with its first numbers.
    """
    patterns, size = with_prefixes(shortlist), len(sample.errors)
    boards, places = Matcher(value.terms, patterns).boards, {pattern: at for at, pattern in enumerate(patterns)}
    products, means = np.zeros((len(patterns) + 1, len(patterns) + 1)), np.zeros(len(patterns) + 1)
    for block in sample.blocks():
        rows = np.zeros((len(patterns) + 1, len(block.errors)), np.float32)
        count_matches(boards, block.atoms, block.starts, rows)
        rows[-1] = block.errors
        products += rows @ rows.T
        means += rows.sum(axis=1) / size
    covariance = products - size * np.outer(means, means)
    # The ridge keeps out a pattern that is rare, or nearly a sum of others.
    noise, ridge = covariance[-1, -1] / size + 1e-12, 10 + 0.02 * covariance.diagonal()[:-1]
    variances = np.maximum(covariance.diagonal(), 0) / size
    is_open = np.array([pattern in shortlist for pattern in patterns], np.bool_)

    def explain_by(at: int) -> None:
        covariance[:] -= np.outer(covariance[at], covariance[at] / (covariance[at, at] + ridge[at] / 100))
        is_open[at] = False

    for pattern in value.patterns:
        if pattern in places:
            explain_by(places[pattern])
    for _ in range(PER_ROUND if patterns else 0):
        gains = is_open * covariance[-1, :-1] ** 2 / (covariance.diagonal()[:-1] + ridge) / (2 * noise)
        if gains[best := int(gains.argmax())] < COST:
            return
        for pattern in with_prefixes([patterns[best]]):
            explain_by(at := places[pattern])
            yield pattern, np.array([0, 0, 0, means[at], noise * variances[at]])
