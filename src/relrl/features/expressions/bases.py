"""What a kind of expression derives from. Each kind has its parts, its text, its kernel and its proposals."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, Self, TypeAlias

from relrl.features.expressions.grammar import Grammar
from relrl.features.expressions.index import FeatureIndex, Instruction
from relrl.features.expressions.tree import Concept, Expression, Role
from relrl.logic.atoms import Action

Names: TypeAlias = Sequence[str]
"""Those of the action's arguments."""


class Number(Expression):
    """Its kernel writes a value for the candidate into the SLOT of each row of code that it is given."""

    bounds: ClassVar[tuple[float, float]]
    """Its least and its greatest value. The closer they are, the fewer actions need be looked at."""
    needs_whole_action: ClassVar[bool] = False
    """Whether it depends on the candidate's travel or cost."""
    is_about_arguments: ClassVar[bool] = False
    """Whether only those, its variables' atoms and concepts, and its `neighbourhood` can change it."""

    def neighbourhood(self) -> Sequence[tuple[Role, Concept]] | None:
        """If it depends only on its one variable's atoms and concepts, and on these concepts of neighbours: these.

        Its value is then kept for each object, until one of them changes.
        """
        return None

    def text(self, names: Names) -> str:
        raise NotImplementedError

    def instruction(self, index: FeatureIndex) -> Instruction:
        raise NotImplementedError

    @classmethod
    def proposals(cls, grammar: Grammar, action: Action) -> Iterable[Self]:
        """Those that a learner may choose from for this action."""
        return ()


class Truth(Number):
    bounds = (0, 1)


class DerivedConcept(Concept):
    """Whenever one of its relations has changed, its kernel gets one row of code, and sets the members of its SLOT."""

    def instruction(self, index: FeatureIndex) -> Instruction:
        raise NotImplementedError

    @classmethod
    def proposals(cls, grammar: Grammar) -> Iterable[tuple[Self, set[str]]]:
        """Those that other expressions may be built on, each with the objects that it may have."""
        return ()
