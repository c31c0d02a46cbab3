"""The features that a learner may choose from, numbered as the columns of a gradient."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from relrl.base.arrays import Ints, Singles
from relrl.base.bundles import Bundle
from relrl.base.kernels import routine
from relrl.features.expressions.bases import Number
from relrl.features.expressions.feature import Feature, Weights
from relrl.features.expressions.index import FeatureIndex, Program
from relrl.features.expressions.state import FeatureState, evaluate
from relrl.logic.atoms import Action
from relrl.policies.rules.scoring import Scorer


@dataclass(eq=False)
class Columns(Bundle):
    """First each action's bias, then the single expressions, then some pairs of them."""

    program: Program  # One group for each action.
    pairs: Ints  # [pair, 0 or 1]: the slots of two expressions of one action
    pair_starts: Ints  # [action]
    width: int


class Pool:
    def __init__(self, expressions: Mapping[Action, Sequence[Number]], index: FeatureIndex) -> None:
        self.expressions, self.index, self.actions = expressions, index, list(expressions)
        self.singles = [Feature(action) for action in expressions]
        self.singles += [Feature(action, (each,)) for action in expressions for each in expressions[action]]
        self.numbers = {feature: number for number, feature in enumerate(self.singles)}
        self.complexities = np.array([feature.complexity() for feature in self.singles])
        self._program = index.compile(list(expressions.values()))

    @cached_property
    def about_state(self) -> dict[Action, list[Number]]:
        """The expressions that do not depend on the candidate."""
        pools = self.expressions.items()
        return {
            action: [one for one in some if not (one.variables() or one.needs_whole_action)] for action, some in pools
        }

    def scorer(self, weights: Weights) -> Scorer:
        return Scorer({feature: each for feature, each in weights.items() if each}, self.actions, self.index)

    def columns(self, pairs: Iterable[Feature]) -> tuple[Columns, list[Feature]]:
        """The table for the single features and these pairs, and the pairs in the order of their columns."""
        ordered = sorted(pairs, key=lambda pair: pair.action)
        rows = [[self.numbers[Feature(pair.action, (each,))] for each in pair.factors] for pair in ordered]
        table = np.array(rows, np.int64).reshape(-1, 2) - len(self.actions)
        starts = np.searchsorted([self.numbers[Feature(pair.action)] for pair in ordered], range(len(self.actions) + 1))
        return Columns(self._program, table, starts, len(self.singles) + len(ordered)), ordered


@routine
def add_features(features: FeatureState, columns: Columns, action: int, share: float, gradient: Singles) -> None:
    """Add a share of the candidate's features."""
    first, last = columns.program.firsts[action], columns.program.firsts[action + 1]
    evaluate(features, columns.program, action)
    gradient[action] += share
    singles, values = gradient[len(columns.pair_starts) - 1 + first :], features.candidate.values[first:last]
    for index in range(len(values)):
        singles[index] += share * values[index]
    pairs, values = gradient[columns.width - len(columns.pairs) :], features.candidate.values
    for index in range(columns.pair_starts[action], columns.pair_starts[action + 1]):
        pairs[index] += share * values[columns.pairs[index, 0]] * values[columns.pairs[index, 1]]
