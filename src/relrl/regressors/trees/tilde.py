"""TILDE as Q-RRL uses it: the tree is induced anew from all examples after each episode. And P-learning."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from typing import Annotated, Any, Self

import numpy as np

from relrl.base.arrays import Floats
from relrl.base.options import Ranged, Within
from relrl.logic.atoms import Atom, State
from relrl.logic.vocabulary import Named
from relrl.regressors.example_set import MAX_EXAMPLES, ExampleSet, Place
from relrl.regressors.examples import Prototype, example_of, pack_examples, unpack_examples
from relrl.regressors.protocol import Arrays, Configured, Packed
from relrl.regressors.trees.candidates import Candidates
from relrl.regressors.trees.descent import STATES_KEPT, FlatTree, predict_by
from relrl.regressors.trees.forest import (
    Forest,
    count_leaves,
    explain_forest,
    pack_forest,
    symbols_in,
    unpack_forest,
)
from relrl.regressors.trees.induction import Inducer
from relrl.worlds.protocol import World
from relrl.worlds.situations import Situation

LEAST_P_LEAF, FEW_LABELS = 2, 16
"""One odd label gets no leaf of its own, unless the labels are so few that each counts."""
AS_GOOD = 0.02
"""An action counts as the best if it is within this share of the best value's magnitude."""


@dataclass(frozen=True)
class TildeSettings(Ranged):
    precision: Annotated[float, Within(0, 1)] = 0.01
    """A leaf is split while its values differ by more than this share of the range of all values."""
    capacity: Annotated[int, Within(1, MAX_EXAMPLES)] = 5000
    p_learning: bool = False
    names: bool = False


class _Inducers:
    """Makes a tree for each kind of action in a set of examples."""

    def __init__(self, examples: ExampleSet, candidates: Candidates) -> None:
        self._examples = examples
        self._inducer = cache(lambda kind: Inducer(kind, candidates, examples.of_kind[kind]))

    def induce(self, precision: float, least_leaf: int) -> Forest:
        values = {kind: np.array([each.value for each in some]) for kind, some in self._examples.of_kind.items()}
        precision *= np.ptp(np.concatenate([*values.values()])) if values else 0
        return {kind: self._inducer(kind).induce(values[kind], precision, least_leaf) for kind in sorted(values)}


class Tilde:
    def __init__(self, start: "TildeTree", world: World) -> None:
        self._start, self._settings = start, start.config
        self._candidates = Candidates(world, start.config.names)
        self._visited: dict[Place, Situation] = {}
        """For each example that this run has taught, a situation with all its actions. P-learning labels these."""
        self._has_changed = False
        self._predict = lru_cache(STATES_KEPT)(self._walk)
        self._use(start.q)

    def __len__(self) -> int:
        return sum(tree.size // 2 + 1 for tree in self._trees.values())

    @cached_property
    def examples(self) -> ExampleSet:
        return ExampleSet(self._candidates.named, self._settings.capacity, self._start.examples)

    @cached_property
    def _inducers(self) -> _Inducers:
        return _Inducers(self.examples, self._candidates)

    def predict(self, situation: Situation) -> Floats:
        return self._predict(situation.state, situation.goal, situation.facts, *situation.actions).copy()

    def learn(self, situation: Situation, action: int, target: float) -> None:
        self._has_changed |= self.examples.learn(situation, action, target)
        if place := self.examples.place(situation, action):
            self._visited.setdefault(place, situation)

    def end_episode(self) -> None:
        if self._has_changed:
            self._use(self._inducers.induce(self._settings.precision, 1))
            self._has_changed = False

    def learn_policy(self) -> tuple[Forest, tuple[Prototype, ...]]:
        """P-learning: a tree for whether an action is the best in its state, and its examples."""
        labels = ExampleSet(self._candidates.named, self._settings.capacity, self._start.labels)
        for situation in dict.fromkeys(self._visited.values()):
            values = self.predict(situation)
            is_best = values >= values.max() - AS_GOOD * abs(values.max())
            for action in range(len(values)):
                if self.examples.get(situation, action) and (not is_best.all() or labels.get(situation, action)):
                    labels.put(situation, action, example_of(situation, action, float(is_best[action])))
        items = tuple(labels)
        return _Inducers(labels, self._candidates).induce(0.5, 1 if len(items) < FEW_LABELS else LEAST_P_LEAF), items

    def _use(self, forest: Forest) -> None:
        self.forest = forest
        self._trees = {kind: FlatTree(self._candidates.in_trees(kind), tree) for kind, tree in forest.items()}
        self._predict.cache_clear()

    def _walk(self, state: State, goal: State, facts: State, *actions: Atom) -> Floats:
        return predict_by(self._trees, Situation(state, actions, goal, facts))


@dataclass(frozen=True)
class TildeTree(Configured):
    name = "tilde"
    config: TildeSettings = field(default_factory=TildeSettings)
    q: Forest = field(default_factory=dict, repr=False)
    examples: Sequence[Prototype] = field(default=(), repr=False)
    p: Forest = field(default_factory=dict, repr=False)
    labels: Sequence[Prototype] = field(default=(), repr=False)
    unit, units = "leaf", "leaves"

    def __len__(self) -> int:
        return count_leaves(self._acting)

    @property
    def _acting(self) -> Forest:
        return self.p if self.config.p_learning and self.p else self.q

    def regressor(self, world: World) -> Tilde:
        return Tilde(self, world)

    def predictor(self, world: World) -> Tilde:
        return Tilde(TildeTree(self.config, self._acting), world)

    def snapshot(self, regressor: Tilde) -> Self:
        p, labels = regressor.learn_policy() if self.config.p_learning else ({}, ())
        return replace(self, q=regressor.forest, examples=tuple(regressor.examples), p=p, labels=labels)

    def symbols(self) -> Named:
        return symbols_in(self.q, self.p)

    def explain(self) -> Iterator[str]:
        yield ""
        is_p = self._acting is self.p
        yield "How often such an action is the best in its state:" if is_p else "The value of each action:"
        yield from explain_forest(self._acting)

    def pack(self) -> Packed:
        names, arrays = pack_examples([*self.examples, *self.labels])
        trees = {"q": pack_forest(self.q), "p": pack_forest(self.p)}
        return {"settings": self.settings, "names": names, "examples": len(self.examples), **trees}, arrays

    @classmethod
    def unpack(cls, values: Mapping[str, Any], arrays: Arrays) -> Self:
        items, count = unpack_examples(values["names"], arrays, 2 * MAX_EXAMPLES), values["examples"]
        settings = cls.configured(values["settings"])
        return cls(settings, unpack_forest(values["q"]), items[:count], unpack_forest(values["p"]), items[count:])
