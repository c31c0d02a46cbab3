"""Trees as tables, in which compiled code finds an action's leaf."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from relrl.base.arrays import Floats, Ints, with_room
from relrl.features.queries.asking import LEAF, Tests
from relrl.logic.atoms import Action, Atom, action_of
from relrl.regressors.trees.forest import Split, Tree
from relrl.worlds.situations import Situation

STATES_KEPT = 100
"""A world comes back to its states, so the leaves of the latest are remembered."""
_ROOT = np.zeros(1, np.int32)


class FlatTree:
    """Its nodes have numbers, of which the root's is 0."""

    def __init__(self, tests: Tests, tree: Tree) -> None:
        self._tests, self.size = tests, 1
        self._nodes: Ints = np.zeros((1, 3), np.int32)
        self.values: Floats = np.zeros(1)
        self.graft(0, tree)

    def graft(self, node: int, tree: Tree) -> None:
        """Put `tree` in place of a leaf."""
        trees, rows, values, number = [tree], [], [], self._tests.number
        for each in trees:
            if isinstance(each, Split):
                no = self.size + len(trees) - 1
                rows.append((number(each.test), no, no + 1))
                values.append(0.0)
                trees += each.no, each.yes
            else:
                rows.append((LEAF, 0, 0))
                values.append(each)
        places, self.size = [node, *range(self.size, self.size + len(trees) - 1)], self.size + len(trees) - 1
        self._nodes, self.values = with_room(self._nodes, self.size), with_room(self.values, self.size)
        self._nodes[places], self.values[places] = rows, values

    def children(self, node: int) -> list[int]:
        """The sides on which its test fails and holds."""
        return [int(each) for each in self._nodes[node, 1:]]

    def leaves(self, situation: Situation, actions: Sequence[Atom]) -> Ints:
        if self.size == 1:
            return np.zeros(len(actions), np.int32)
        return self._tests.descend(situation, actions, self._nodes, _ROOT)[:, 0]

    def predict(self, situation: Situation, actions: Sequence[Atom]) -> Floats:
        return self.values[self.leaves(situation, actions)]


class OfOneKind(Protocol):
    def predict(self, situation: Situation, actions: Sequence[Atom]) -> Floats: ...


def predict_by(predictors: Mapping[Action, OfOneKind], situation: Situation) -> Floats:
    """An action of a kind that has no predictor is worth 0."""
    values = np.zeros(len(situation.actions))
    for kind, places, actions in by_kind(situation.actions):
        if kind in predictors:
            values[places] = predictors[kind].predict(situation, actions)
    return values


def by_kind(actions: Sequence[Atom]) -> list[tuple[Action, list[int], list[Atom]]]:
    """Each kind of action, with the places of those of that kind, and themselves."""
    places = defaultdict[tuple[str, int], list[int]](list)
    for place, atom in enumerate(actions):
        places[atom[0], len(atom)].append(place)
    return [(action_of(actions[some[0]]), some, [actions[place] for place in some]) for some in places.values()]
