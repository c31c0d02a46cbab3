"""A world model: a relational probability tree for each kind of change, and trees for reward and duration."""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

from relrl.base.clock import checkpoint
from relrl.learners.td.qlarc.aspects import (
    AMOUNTS,
    DURATION,
    ENDING,
    REWARD,
    Aspect,
    AspectCandidates,
    Objects,
    changed,
    changes_between,
)
from relrl.logic.atoms import Action, Atom, State, action_of
from relrl.regressors.examples import Prototype
from relrl.regressors.trees.descent import FlatTree
from relrl.regressors.trees.forest import Tree, tests_in
from relrl.regressors.trees.induction import Inducer
from relrl.worlds.look_ahead import SAMPLES, WatchedRandom
from relrl.worlds.protocol import Outcome, Status, World
from relrl.worlds.situations import Sequel, Situation

ENOUGH = 200
"""A tree with this many examples takes no more that it predicts exactly. After as many errors, it is made anew."""
CAPACITY = 2000
"""Past it, the older half of a tree's examples is dropped."""
PRECISION, LEAST_LEAF, SIGNIFICANCE = 1e-9, 1, 12.0
MOST_UNFORESEEN = 200


class Knowledge(NamedTuple):
    """About one aspect."""

    tree: Tree
    unforeseen: tuple[Objects, ...] = ()
    """What added atoms have been about that were not among the cases, such as an object that no atom mentioned."""
    examples: Sequence[Prototype] = ()


class AspectTree:
    def __init__(self, aspect: Aspect, candidates: AspectCandidates, start: Knowledge) -> None:
        self.aspect, self.kind, self._candidates, self.unforeseen = aspect, aspect.kind, candidates, [*start.unforeseen]
        self._inducer, self._errors = Inducer(self.kind, candidates, [*start.examples]), 0
        self._use(start.tree)

    @property
    def examples(self) -> list[Prototype]:
        return self._inducer.examples

    def add(self, example: Prototype, predicted: float) -> None:
        is_wrong = abs(example.value - predicted) > PRECISION * abs(predicted)
        if is_wrong or len(self.examples) < ENOUGH:
            if len(self.examples) >= CAPACITY:
                self._inducer = Inducer(self.kind, self._candidates, self.examples[CAPACITY // 2 :])
            self.examples.append(example)
            self._errors += is_wrong

    def revise(self, least_errors: int) -> None:
        if self._errors >= least_errors:
            self._candidates.admit(self.aspect)
            values = np.array([each.value for each in self.examples])
            self._use(self._inducer.induce(values, PRECISION * np.abs(values).max(), LEAST_LEAF, SIGNIFICANCE))
            self._errors = 0

    def _use(self, tree: Tree) -> None:
        self.tree, self.flat = tree, FlatTree(self._candidates.in_trees(self.kind), tree)
        self.asks_about = {each.name for test in tests_in(tree) for part in test for each in part.predicate.relations()}


class _Forecast:
    """What a tree says about one action in one situation."""

    def __init__(self, tree: AspectTree, situation: Situation, action: Atom, others: Sequence[str]) -> None:
        self._tree, self._situation = tree, situation
        cases = tree.aspect.cases(situation.state, action, others, tree.unforeseen)
        self.cases, self.changes = [(tree.kind.name, *objects) for objects in cases], [*cases.values()]
        self._known: dict[State, list[float]] = {}

    def given(self, changes: State) -> list[float]:
        """For each case, after these changes."""
        relevant = frozenset([change for change in changes if change[0] in self._tree.asks_about])
        if relevant not in self._known:
            now = self._situation
            after = replace(now, state=now.state | relevant) if relevant else now
            self._known[relevant] = self._tree.flat.predict(after, self.cases).tolist()
        return self._known[relevant]


def _spread(samples: Counter[State], forecast: _Forecast, rng: Random) -> Counter[State]:
    """Ancestral sampling of one aspect's changes. Samples that are alike so far are drawn together."""
    waiting, spread = [(changes, count, 0) for changes, count in samples.items()], Counter[State]()
    while waiting:
        changes, count, first = waiting.pop()
        for index, chance in enumerate(forecast.given(changes)[first:], first):
            if chance > 0 and count and forecast.changes[index] not in changes:
                hits = count if chance >= 1 else sum([rng.random() < chance for _ in range(count)])
                if hits:
                    waiting.append((changes | {forecast.changes[index]}, hits, index + 1))
                    count -= hits
        if count:
            spread[changes] += count
    return spread


class WorldModel:
    def __init__(self, world: World, names: bool, start: Mapping[Aspect, Knowledge]) -> None:
        self._candidates = AspectCandidates(world, names)
        self._trees: defaultdict[Action, list[AspectTree]] = defaultdict(list)
        for aspect, knowledge in start.items():
            self._plant(aspect, knowledge)

    @property
    def knowledge(self) -> dict[Aspect, Knowledge]:
        trees = (tree for _, some in sorted(self._trees.items()) for tree in some)
        return {each.aspect: Knowledge(each.tree, tuple(each.unforeseen), tuple(each.examples)) for each in trees}

    def sequels(self, situation: Situation, action: Atom, rng: WatchedRandom) -> Counter[Sequel]:
        """The one sequel, or a sample of them if the model leaves anything to chance."""
        samples, rng.used = Counter({State(): SAMPLES}), False
        amounts: dict[str, _Forecast] = {}
        for tree, forecast in self._forecasts(situation, action):
            if tree.aspect.verb in AMOUNTS:
                amounts[tree.aspect.verb] = forecast
            elif forecast.cases:
                samples = _spread(samples, forecast, rng)
        sequels = Counter[Sequel]()
        for changes, count in samples.items():
            reward, duration = (
                amounts[each].given(changes)[0] if each in amounts else AMOUNTS[each] for each in AMOUNTS
            )
            sequel = Sequel(changed(situation.state, changes), ENDING in changes or None, reward, duration)
            sequels[sequel] += count if rng.used else 1
        return sequels

    def observe(self, situation: Situation, action: Atom, outcome: Outcome, after: State) -> None:
        seen = changes_between(situation.state, after) | ({ENDING} if outcome.status is not Status.RUNNING else set())
        amounts, kind = {REWARD: outcome.reward, DURATION: float(outcome.duration)}, action_of(action)
        aspects = {change: Aspect.of(action, change) for change in sorted(seen)}
        needed = {*aspects.values(), Aspect.of(action, ENDING), *(Aspect(kind, each) for each in AMOUNTS)}
        for aspect in needed - {tree.aspect for tree in self._trees[kind]}:
            self._plant(aspect, Knowledge(AMOUNTS.get(aspect.verb, 0.0)))
        for tree, forecast in self._forecasts(situation, action):
            missed = (change for change in aspects if aspects[change] == tree.aspect and change not in forecast.changes)
            tree.unforeseen += [*map(tree.aspect.others_in, missed)][: MOST_UNFORESEEN - len(tree.unforeseen)]
        changes, state = State(), situation.state
        for tree, forecast in self._forecasts(situation, action):
            for index, (case, change) in enumerate(zip(forecast.cases, forecast.changes, strict=True)):
                if change not in changes:
                    value = amounts.get(tree.aspect.verb, float(change in seen))
                    example = Prototype(state, case, situation.goal, situation.facts, value)
                    tree.add(example, forecast.given(changes)[index])
                    if change in seen:
                        changes, state = changes | {change}, state | {change}
            tree.revise(ENOUGH)

    def end_episode(self) -> None:
        for trees in self._trees.values():
            for tree in trees:
                tree.revise(1)

    def _plant(self, aspect: Aspect, start: Knowledge) -> None:
        tree = AspectTree(aspect, self._candidates, start)
        insort(self._trees[aspect.action], tree, key=lambda each: each.aspect.order)

    def _forecasts(self, situation: Situation, action: Atom) -> Iterator[tuple[AspectTree, _Forecast]]:
        objects = {
            obj for atoms in (situation.state, situation.goal, situation.facts) for atom in atoms for obj in atom[1:]
        }
        others = sorted(objects.difference(action[1:]))
        for tree in self._trees[action_of(action)]:
            checkpoint()
            yield tree, _Forecast(tree, situation, action, others)
