"""That two arguments have a neighbour in common."""

from collections.abc import Iterator
from itertools import permutations, product
from typing import Self

from relrl.base.arrays import Ints
from relrl.base.kernels import callback
from relrl.features.expressions.bases import Names, Truth
from relrl.features.expressions.grammar import Grammar
from relrl.features.expressions.index import OPERANDS, SLOT, FeatureIndex, Instruction
from relrl.features.expressions.state import FeatureState
from relrl.features.expressions.tree import Role, Variable
from relrl.logic.atoms import Action
from relrl.logic.store import first_atom, next_atom

FIRST, RELATION, START, END, SECOND, OTHER, OTHER_START, OTHER_END = range(OPERANDS, OPERANDS + 8)


class Joined(Truth, keyword="joined"):
    """A step from the first variable along `role`, and one from the second along `other`, reach the same object."""

    first: Variable
    role: Role
    second: Variable
    other: Role
    own_complexity = 1.8
    is_about_arguments = True

    def text(self, names: Names) -> str:
        return f"for some Y, {self.role.text(names[self.first], 'Y')} and {self.other.text(names[self.second], 'Y')}"

    def instruction(self, index: FeatureIndex) -> Instruction:
        return Instruction(_are_joined, [self.first, *index.role(self.role), self.second, *index.role(self.other)])

    @classmethod
    def proposals(cls, grammar: Grammar, action: Action) -> Iterator[Self]:
        """The first role says where to: an open goal does, and so may a static atom in a formula of the goal.

        Without schemas, any two may matter: no precondition has made that neighbour an argument.
        """
        fillers, in_goals = grammar.fillers(action), grammar.signature.in_goals
        for first, second in permutations(fillers, 2):
            for role, other in product(grammar.roles_from(fillers[first]), grammar.roles_from(fillers[second])):
                status = role.relation.status
                says_where = status == "open" or (status == "true" and role.relation.name in in_goals)
                says_where |= status == "true" and first < second and not grammar.signature.operators
                if says_where and other.relation.status == "true" and grammar.ends(role) & grammar.ends(other):
                    yield cls(first, role, second, other)


@callback
def _are_joined(features: FeatureState, code: Ints) -> None:
    store, candidate = features.store, features.candidate
    for row in code:
        atom, is_joined = first_atom(store, row[RELATION], row[START], candidate.binding[row[FIRST]]), False
        while atom and not is_joined:
            other = first_atom(store, row[OTHER], row[OTHER_END], store.rows[atom, row[END]])
            while other and store.rows[other, row[OTHER_START]] != candidate.binding[row[SECOND]]:
                other = next_atom(store, other, row[OTHER_END])
            atom, is_joined = next_atom(store, atom, row[START]), other != 0
        candidate.values[row[SLOT]] = is_joined
