"""What it takes to get to an action."""

from typing import Self

from relrl.base.arrays import Ints
from relrl.base.kernels import callback, kernel
from relrl.features.expressions.bases import Names, Number, Truth
from relrl.features.expressions.grammar import Grammar
from relrl.features.expressions.index import SLOT, FeatureIndex, Instruction
from relrl.features.expressions.state import FeatureState
from relrl.logic.atoms import Action

HALF_COST = 3.0


class Travels(Truth, keyword="travels"):
    own_complexity = 0.6
    is_about_arguments = True
    needs_whole_action = True

    def text(self, names: Names) -> str:
        return "it takes travel first"

    def instruction(self, index: FeatureIndex) -> Instruction:
        return Instruction(_travels)

    @classmethod
    def proposals(cls, grammar: Grammar, action: Action) -> list[Self]:
        return [cls()] * grammar.travels(action)


class Remoteness(Number, keyword="remoteness"):
    """It levels off, so that the long ways of a large problem cannot outweigh the other rules."""

    own_complexity = 0.3
    is_about_arguments = True
    needs_whole_action = True
    bounds = (0, 1)
    legend = f"Remoteness is c / (c + {HALF_COST:g}). c is the cost of the travel, and of the action if it varies."

    def text(self, names: Names) -> str:
        return "its remoteness"

    def instruction(self, index: FeatureIndex) -> Instruction:
        return Instruction(_remoteness)

    @classmethod
    def proposals(cls, grammar: Grammar, action: Action) -> list[Self]:
        varies = any(operator.cost_terms for operator in grammar.signature.operators.get(action, ()))
        return [cls()] * (varies or grammar.travels(action))


@kernel
def remoteness_of(cost: float, stretch: float) -> float:
    """`cost` is in typical actions."""
    cost *= 1 + stretch * max(cost - 1, 0.0) ** 2
    return cost / (cost + HALF_COST)


@callback
def _travels(features: FeatureState, code: Ints) -> None:
    for row in code:
        features.candidate.values[row[SLOT]] = features.candidate.travel > 0


@callback
def _remoteness(features: FeatureState, code: Ints) -> None:
    candidate = features.candidate
    for row in code:
        candidate.values[row[SLOT]] = remoteness_of(candidate.cost, candidate.stretch)
