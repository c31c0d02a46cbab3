"""Growing trees one sample at a time, as TG does: a leaf is split when some test is significant."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, NamedTuple

import numpy as np

from relrl.base.arrays import Flags
from relrl.base.options import Ranged, Within
from relrl.features.queries.asking import Batch, Tests
from relrl.features.queries.language import Query
from relrl.logic.atoms import Atom, State, action_of
from relrl.regressors.examples import Errors
from relrl.regressors.trees.candidates import Candidates, stems
from relrl.regressors.trees.descent import STATES_KEPT, FlatTree, by_kind
from relrl.regressors.trees.forest import MAX_DEPTH, Forest, Path, Split, Tree
from relrl.worlds.protocol import World
from relrl.worlds.situations import Situation

LEAST_SIDE = 3
LONGER_BY = 0.02
"""A test with more literals must explain this share more to be chosen."""


@dataclass(frozen=True)
class GrowthSettings(Ranged):
    min_sample: Annotated[int, Within(2 * LEAST_SIDE)] = 20
    significance: Annotated[float, Within(0)] = 12.0
    """The F statistic that a split needs."""
    max_leaves: Annotated[int, Within(1, 20_000)] = 2000
    names: bool = False


class _Statistics:
    """The count, sum and sum of squares of a leaf's targets; and the first two where each test holds."""

    def __init__(self, batches: list[Batch]) -> None:
        self.batches, self.tests = batches, [test for batch in batches for test in batch.tests]
        self._favour = np.concatenate([1 - LONGER_BY * batch.lengths for batch in batches])
        self.count, self.sum, self.squares = 0, 0.0, 0.0
        self.counts, self.sums = np.zeros((2, len(self.tests)))

    def add(self, answers: Flags, target: float) -> None:
        self.count, self.sum, self.squares = self.count + 1, self.sum + target, self.squares + target * target
        self.counts += answers
        self.sums += answers * target

    def best(self) -> tuple[float, int]:
        """The largest F statistic, and its test."""
        yes, no = self.counts, self.count - self.counts
        explained = (self.sums - yes * self.sum / self.count) ** 2 * self.count / np.maximum(yes * no, 1)
        explained[np.minimum(yes, no) < LEAST_SIDE] = 0
        best = int((explained * self._favour).argmax())
        left = max(self.squares - self.sum**2 / self.count - explained[best], 1e-6 * self.squares, 1e-300)
        return float(explained[best] * (self.count - 2) / left), best


class Leaf:
    def __init__(self, node: int, path: Path) -> None:
        self.node, self.path, self.errors = node, path, Errors()
        self.statistics: _Statistics | None = None


class GrowingTree(FlatTree):
    def __init__(self, tests: Tests, tree: Tree) -> None:
        super().__init__(tests, tree)
        self.leaf_at: dict[int, Leaf] = {}
        self._test_at: dict[int, Query] = {}
        self._note(0, tree, ())

    def split(self, leaf: Leaf, split: Split) -> None:
        self.graft(leaf.node, split)
        del self.leaf_at[leaf.node]
        self._note(leaf.node, split, leaf.path)

    def frozen(self, node: int = 0) -> Tree:
        if node in self.leaf_at:
            return float(self.values[node])
        return Split(self._test_at[node], *map(self.frozen, self.children(node)[::-1]))

    def _note(self, node: int, tree: Tree, path: Path) -> None:
        if isinstance(tree, Split):
            self._test_at[node] = tree.test
            for child, side, answer in zip(self.children(node), (tree.no, tree.yes), (False, True), strict=True):
                self._note(child, side, (*path, (tree.test, answer)))
        else:
            self.leaf_at[node] = Leaf(node, path)


class Share(NamedTuple):
    """The actions of a situation that come to one leaf."""

    tree: GrowingTree
    leaf: Leaf
    places: list[int]
    situation: Situation
    """With these actions only."""
    answers: dict[int, Flags]
    """For those that have been learned from, to the tests that might split the leaf."""


class Grower:
    """What TG and Trendi share. They differ in what a leaf predicts."""

    def __init__(self, settings: GrowthSettings, world: World, start: Forest) -> None:
        self._settings, self.candidates = settings, Candidates(world, settings.names)
        self.trees = {action: GrowingTree(self.candidates.in_trees(action), tree) for action, tree in start.items()}
        self._shares = lru_cache(STATES_KEPT)(self._descend)

    @property
    def leaves(self) -> int:
        return sum(len(tree.leaf_at) for tree in self.trees.values())

    @property
    def forest(self) -> Forest:
        return {action: tree.frozen() for action, tree in sorted(self.trees.items())}

    def shares(self, situation: Situation) -> list[Share]:
        """An action of a kind that has no tree is in none."""
        return self._shares(situation.state, situation.goal, situation.facts, *situation.actions)

    def plant(self, situation: Situation, action: int) -> Share:
        """The share that the action is in. Its leaf is a new root if the action's kind is new."""
        if (kind := action_of(situation.actions[action])) not in self.trees:
            self.trees[kind] = GrowingTree(self.candidates.in_trees(kind), 0.0)
            self._shares.cache_clear()
        return next(share for share in self.shares(situation) if action in share.places)

    def observe(self, share: Share, action: int, target: float) -> bool:
        """Count a sample, and say whether that has split the leaf. Its children start from their sides' means."""
        settings, leaf, atom = self._settings, share.leaf, share.situation.actions[share.places.index(action)]
        if self.leaves >= settings.max_leaves or len(leaf.path) >= MAX_DEPTH:
            return False
        if (seen := leaf.statistics) is None:
            batches = [self.candidates.batch(action_of(atom), stem) for stem in stems(action_of(atom), leaf.path)]
            seen = leaf.statistics = _Statistics(batches)
        if action not in share.answers:
            share.answers[action] = np.concatenate([batch.ask(share.situation, [atom])[0] for batch in seen.batches])
        seen.add(share.answers[action], target)
        if seen.tests and seen.count >= settings.min_sample and seen.count % 5 == 0:
            significance, best = seen.best()
            if significance > settings.significance:
                count, total = seen.counts[best], seen.sums[best]
                yes, no = float(total / count), float((seen.sum - total) / (seen.count - count))
                share.tree.split(leaf, Split(seen.tests[best], yes, no))
                self._shares.cache_clear()
                return True
        return False

    def _descend(self, state: State, goal: State, facts: State, *actions: Atom) -> list[Share]:
        whole, in_leaf = Situation(state, actions, goal, facts), defaultdict[tuple[GrowingTree, int], list[int]](list)
        for kind, places, some in by_kind(actions):
            if tree := self.trees.get(kind):
                for place, node in zip(places, tree.leaves(whole, some).tolist(), strict=True):
                    in_leaf[tree, node].append(place)
        return [
            Share(tree, tree.leaf_at[node], places, Situation(state, [actions[at] for at in places], goal, facts), {})
            for (tree, node), places in in_leaf.items()
        ]
