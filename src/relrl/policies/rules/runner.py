"""A task made ready for rules to run on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from relrl.base.arrays import Flags, Floats, Ints, as_int, with_room
from relrl.base.clock import checkpoint
from relrl.base.kernels import routine
from relrl.features.expressions.bases import Number
from relrl.features.expressions.feature import Weights
from relrl.features.expressions.index import FeatureIndex
from relrl.features.expressions.state import FeatureState
from relrl.features.expressions.tree import RELAXED, Relation
from relrl.logic.atoms import Atom, State
from relrl.logic.bytecode import ADD, DELETE
from relrl.logic.interpreter import ATOM, KIND
from relrl.logic.symbols import AtomList
from relrl.planning.lifted_state import change
from relrl.planning.macro_actions import MacroActions, attempt_macro
from relrl.planning.moves import moves_of
from relrl.planning.state_space import MAX_RELAXED, StateSpace, has_room
from relrl.planning.task import Task
from relrl.policies.rules import runs
from relrl.policies.rules.branch_and_bound import rank
from relrl.policies.rules.ranker import FIRST_ROOM, Ranker
from relrl.policies.rules.scoring import Scorer, score_rules
from relrl.policies.rules.top_k import TopK, recall
from relrl.policies.rules.variable_domains import forget_scores

Advice: TypeAlias = Callable[[Ints], Ints | None]
"""For the macro-action that the rules choose, a better one or None."""


def index_for(task: Task, expressions: Iterable[Number]) -> FeatureIndex:
    """Its plain relations have the numbers that a state space gives the task's predicates."""
    plain = (Relation(name, task.arities[name], "true") for name in sorted(task.arities))
    return FeatureIndex(plain, (each.as_factor() for each in expressions))


class Runner:
    """Use an instance from one thread at a time. In a task too large to relax, rules find nothing needed."""

    def __init__(
        self,
        task: Task,
        index: FeatureIndex,
        most_relaxed: int = MAX_RELAXED,
        resources: bool = True,
        luck: bool = True,
    ) -> None:
        """The flags say whether macro-actions cover travel that uses a resource, and luck that only delays."""
        self.task, self.index = task, index
        task = task if luck else task.with_all_luck or task
        task = task if resources else replace(task, operators=[replace(each, gauge=None) for each in task.operators])
        self.space = space = StateSpace(task, [each.arity for each in index.relations][len(task.arities) :])
        self.features = FeatureState(index, space.state, space.actions.width - 1, space)
        self.ranker = Ranker(self.features, MacroActions(space, moves_of(task)), index)
        self._admits = runs.ANYTHING if task.is_for_reward else runs.CHANGES if task.is_random else runs.NEW_STATES
        self.run = runs.Run(space, self.ranker, space.tried[:0], self._admits)
        self.scorer = self.compile({})
        self._first_order: tuple[Ints, Ints] | None = None
        if any(each.status in RELAXED for each in index.relations) and (relaxed := space.relaxed_plan(most_relaxed)):
            self.features.follow(relaxed)
        self.grow()

    def let_slip(self) -> None:
        """For runs that stand in for the world. One that only chooses takes each move to go as intended."""
        self.space.dynamics.lets_slip = any(operator.intended for operator in self.space.task.operators)

    def compile(self, weights: Weights) -> Scorer:
        return Scorer(weights, [operator.action for operator in self.task.operators], self.index)

    def use(self, scorer: Scorer) -> None:
        """Run these rules from now on."""
        if scorer is not self.scorer:
            self.scorer = scorer
            self.features.make_slots(scorer.program)
            forget_scores(self.features)

    def grow(self) -> None:
        """Make the room that a CRAMPED run lacks."""
        run, space = self.run, self.space
        space.grow()
        if run.breaks_circles:
            run.circles.changed_in = with_room(run.circles.changed_in, len(space.store.rows))
        if run.steps + len(space.tried) > len(run.plan):
            run.plan = with_room(run.plan, run.steps + len(space.tried))
        if runs.is_visited_full(run):
            keys, run.visited = run.visited[run.visited != runs.EMPTY], np.full(4 * len(run.visited), runs.EMPTY)
            runs.visit_all(run, keys)
        wanted, run.wanted = run.wanted, 0
        self.ranker.make_room(wanted)

    def rewind(self, for_plan: bool = False) -> None:
        """Go back to the start as it was at the first call, to act in earnest. Ties go by the store's order too."""
        run, store = self.run, self.space.store
        run.admits = runs.NEW_STATES if for_plan else self._admits
        run.breaks_circles = run.admits == runs.CHANGES or (run.admits == runs.ANYTHING and self.task.goal_reward > 0)
        runs.restart(run, 0)
        if self._first_order is None:
            self._first_order = store.lists.copy(), store.links[: store.atoms + 1].copy()
        else:
            store.lists[:], store.links[: len(self._first_order[1])] = self._first_order

    def begin_anew(self, task: Task) -> None:
        """The space has been brought to this task's start, which `rewind` goes back to from now on."""
        self.task, self._first_order = task, None
        self.grow()

    def go(self, max_steps: int, seed: int, overtime: int = 0) -> Iterator[int]:
        """One greedy run from the start. Yields its status now and then.

        It goes past `max_steps` for as long as each stretch of `overtime` steps closes a goal.
        """
        runs.restart(self.run, seed)
        return self.go_on(max_steps, overtime)

    def go_on(self, max_steps: int, overtime: int = 0) -> Iterator[int]:
        run = self.run
        status, limit, fewest = runs.GOING, min(max_steps, 2**62) - overtime, run.fewest_open + 1
        while status in (runs.GOING, runs.CRAMPED):
            checkpoint()
            self.grow()
            status = runs.run_greedily(run, self.scorer, limit)
            if status == runs.OUT_OF_STEPS and overtime and run.fewest_open < fewest:
                status, limit, fewest = runs.GOING, max(limit, run.steps) + overtime, run.fewest_open
            yield status

    def start_after(self, changed: State, seed: int) -> None:
        """Begin a run in the state that differs from the present one in these atoms, none of them derived."""
        self.space.change(changed)
        self.features.catch_up()
        runs.begin_here(self.run, seed)

    def mark(self) -> Flags:
        """The present state, for `go_back`."""
        return self.space.store.true.copy()

    def go_back(self, mark: Flags) -> None:
        store = self.space.store
        differs = store.true.copy()
        differs[: len(mark)] ^= mark
        changed = np.flatnonzero(differs).astype(np.int32)
        change(self.space.state, changed[store.rows[changed, 0] < self.space.own_predicates])
        self.features.catch_up()

    def correct(self, changed: State, seed: int) -> None:
        """As `start_after`; but if the last action's luck explains these atoms, the same run goes on."""
        machine = self.space.dynamics.machine
        events = machine.events[1 : machine.event_count]
        atoms = events[(events[:, KIND] == ADD) | (events[:, KIND] == DELETE), ATOM]
        if self.run.fewest_open and changed <= self.space.named(atoms[atoms != 0]):
            self.space.change(changed)
            self.features.catch_up()
            self.run.seed, self.run.steps = seed, 0
            runs.arrive(self.run)
        else:
            self.start_after(changed, seed)

    def decide(self) -> bool:
        """Try the best macro-action that leads on, if there is one."""
        self.grow()
        while (status := runs.decide(self.run, self.scorer)) == runs.CRAMPED:
            self.grow()
        return status == runs.GOING

    def attempt(self, action: Ints) -> bool:
        """Try this macro-action, with the luck of the run's next decision."""
        self.space.seed = runs.luck_of(self.run) >> 1
        macros = self.ranker.macros
        if has_room(self.space) and attempt_macro(macros, action):
            return True
        applies = macros.attempt(action)
        self.grow()
        return applies

    def contributions(self) -> tuple[Floats, int]:
        """After `decide`: what each rule adds to each of the best macro-actions in `top`, and which one it chose."""
        ranker, scorer = self.ranker, self.scorer
        chosen, figures = ranker.top.rows[self.run.chosen].copy(), ranker.top.figures[self.run.chosen].copy()
        rank(ranker, scorer, FIRST_ROOM, np.inf)
        top = ranker.top
        place = int(next(iter(np.flatnonzero((top.rows[: top.count] == chosen).all(axis=1))), 0))
        top.rows[place], top.figures[place] = chosen, figures
        _weigh(self.features, scorer, top, parts := np.zeros((top.count, len(scorer.rules))))
        return parts, place

    def step(self, advise: Advice | None = None) -> tuple[Sequence[Atom], State]:
        """Take the best macro-action that leads on, or one that is advised for it. Returns its steps and changes."""
        before = self.run.steps
        if not self.decide():
            return [], frozenset()
        if advise and (better := advise(self.ranker.top.rows[self.run.chosen])) is not None:
            self.attempt(better)
        runs.commit(self.run)
        return self.plan(before), self.space.named(self.space.delta[: self.space.changes])

    def plan(self, first: int = 0) -> AtomList:
        return AtomList(self.space.actions, self.run.plan[first : self.run.steps].copy())


@routine
def _weigh(features: FeatureState, scorer: Scorer, top: TopK, parts: Floats) -> None:
    for place in range(top.count):
        recall(top, place, features.candidate)
        score_rules(features, scorer, as_int(top.rows[place, 0]), parts[place])
