"""That an atom links some arguments."""

from collections.abc import Iterator
from itertools import islice, product
from typing import Self

from relrl.base.arrays import Ints
from relrl.base.kernels import callback
from relrl.features.expressions.bases import Names, Truth
from relrl.features.expressions.grammar import Grammar
from relrl.features.expressions.index import OPERANDS, SLOT, FeatureIndex, Instruction
from relrl.features.expressions.state import FeatureState
from relrl.features.expressions.tree import Relation, Variable
from relrl.logic.atoms import Action
from relrl.logic.store import ARITY, holds

MOST_PROPOSED = 60  # For one action and one relation.


class Holds(Truth, keyword="holds"):
    relation: Relation
    arguments: tuple[Variable, ...]
    own_complexity = 0.8
    is_about_arguments = True

    def is_sound(self) -> bool:
        return len(self.arguments) == self.relation.arity

    def text(self, names: Names) -> str:
        return self.relation.text({place: names[variable] for place, variable in enumerate(self.arguments)})

    def instruction(self, index: FeatureIndex) -> Instruction:
        return Instruction(_holds, [index.relation(self.relation), *self.arguments])

    @classmethod
    def proposals(cls, grammar: Grammar, action: Action) -> Iterator[Self]:
        for relation, places in grammar.relaxed_adds(action):
            if len(places) == relation.arity > 1:
                yield cls(relation, tuple(places.values()))
        fillers = grammar.fillers(action)
        for relation in (each for each in grammar.relations if each.arity > 1):
            fitting = (
                [variable for variable, objects in fillers.items() if objects & grammar.objects[relation, place]]
                for place in range(relation.arity)
            )
            distinct = (each for each in islice(product(*fitting), MOST_PROPOSED**2) if len(set(each)) == len(each))
            yield from (cls(relation, arguments) for arguments in islice(distinct, MOST_PROPOSED))


@callback
def _holds(features: FeatureState, code: Ints) -> None:
    store, candidate, atom = features.store, features.candidate, features.state.row
    for row in code:
        atom[0] = row[OPERANDS]
        for column in range(1, 1 + store.predicates[atom[0], ARITY]):
            atom[column] = candidate.binding[row[OPERANDS + column]]
        candidate.values[row[SLOT]] = holds(store, atom)
