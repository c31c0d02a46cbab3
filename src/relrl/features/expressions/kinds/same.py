"""That two arguments are the same object."""

from collections.abc import Iterator
from itertools import combinations
from typing import Self

from relrl.base.arrays import Ints
from relrl.base.kernels import callback
from relrl.features.expressions.bases import Names, Truth
from relrl.features.expressions.grammar import Grammar
from relrl.features.expressions.index import OPERANDS, SLOT, FeatureIndex, Instruction
from relrl.features.expressions.state import FeatureState
from relrl.features.expressions.tree import Variable
from relrl.logic.atoms import Action


class Same(Truth, keyword="same"):
    first: Variable
    second: Variable
    own_complexity = 1.5
    is_about_arguments = True

    def text(self, names: Names) -> str:
        return f"{names[self.first]} is {names[self.second]}"

    def instruction(self, index: FeatureIndex) -> Instruction:
        return Instruction(_is_same, [self.first, self.second])

    @classmethod
    def proposals(cls, grammar: Grammar, action: Action) -> Iterator[Self]:
        fillers = grammar.fillers(action)
        return (cls(first, second) for first, second in combinations(fillers, 2) if fillers[first] & fillers[second])


@callback
def _is_same(features: FeatureState, code: Ints) -> None:
    candidate = features.candidate
    for row in code:
        candidate.values[row[SLOT]] = candidate.binding[row[OPERANDS]] == candidate.binding[row[OPERANDS + 1]]
