"""Weighted rules as a policy."""

from collections import deque
from collections.abc import Iterator
from functools import cached_property, partial
from random import Random
from typing import Any

from relrl.base.arrays import Floats
from relrl.features.expressions.feature import Weights, factors_in
from relrl.features.expressions.index import FeatureIndex
from relrl.logic.atoms import Atom, State, has_value
from relrl.planning.task import Task
from relrl.policies.bound import BoundPolicy
from relrl.policies.protocol import Policy
from relrl.policies.rules.bound import BoundRules, reasons_for
from relrl.policies.rules.factored import GREEDY, FactoredTrail
from relrl.policies.rules.listed import ListedActions
from relrl.policies.rules.look_ahead import BestPlan, RivalRuns
from relrl.policies.rules.retargeting import retarget
from relrl.policies.rules.rule_set import Rules
from relrl.policies.rules.runner import Advice, Runner, index_for
from relrl.policies.rules.scoring import Scorer
from relrl.policies.trails import Trail
from relrl.worlds.protocol import Episode, FactoredEpisode, World, tasks_of
from relrl.worlds.situations import Situation


class RulePolicy(Policy):
    """Where the situation has a task, it takes the best macro-action, one step at a time.

    It keeps out of circles where the goal pays. Shown a state that it cannot have led to, it starts afresh.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._runner: Runner | None = None
        self._trail: FactoredTrail | None = None
        self._expected: State | None = None
        self._end: State | None = None  # Where the runner stands: at the end of the pending actions.
        self._pending: deque[Atom] = deque()
        self._trying: tuple[State, Atom] | None = None
        self._look_ahead: RivalRuns | BestPlan | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.rules,)

    def bind(self, world: World) -> BoundPolicy:
        if len(problems := tasks_of(world)) != 1:
            return super().bind(world)
        runner = self._take_runner(problems[0].task)
        return BoundRules(self, world, runner, self._weights_for(runner), self._return_to)

    def take_over(self, other: "RulePolicy", task: Task) -> None:
        """Use the other's runner for `task`, if that saves building one. What was bound to the other is then void."""
        ours, theirs = (([*each.weights.items()], [*each.fallback.items()]) for each in (self.rules, other.rules))
        if other._runner and ours == theirs and retarget(other._runner, task):
            self._runner, other._runner = other._runner, None

    def values(self, situation: Situation) -> Floats:
        """A score for each of the situation's actions, taken by itself."""
        listed, scorer = self._listed
        return listed.scores(scorer, listed.show(situation))

    def trail(self, episode: Episode) -> Trail | None:
        if not isinstance(episode, FactoredEpisode):
            return None
        listed, scorer = self._listed
        if self._trail is None or self._trail.mdp is not episode.mdp:
            self._trail = FactoredTrail(episode.mdp, listed.index, list(listed.actions))
        self._trail.use(episode.values, scorer, GREEDY)
        return self._trail

    def account(self, situation: Situation, chosen: Atom) -> Iterator[str]:
        return super().account(situation.narrowed(), chosen)

    def reasons(self, situation: Situation, action: Atom) -> Iterator[str]:
        (listed, scorer), weights = self._listed, self.rules.fallback or self.rules.weights
        place = situation.actions.index(action)
        return reasons_for(action, scorer, weights, listed.contributions(scorer, listed.show(situation)[place:][:1])[0])

    def choose(self, situation: Situation, rng: Random) -> Atom:
        if situation.task is None or not situation.actions:
            return super().choose(situation.narrowed(), rng)
        task, state = self._face(situation.task(), situation.state)
        return self._repeated(state) or self._next(task, state, situation, rng)

    def deliberate(self, situation: Situation, rng: Random, seconds: float, steps_left: int) -> Atom | None:
        if situation.task is None or not situation.actions:
            return None
        task, state = self._face(given := situation.task(), situation.state)
        if self._look_ahead is None or self._look_ahead.runner.task is not given:
            kind = RivalRuns if task.is_random or task.is_for_reward else BestPlan
            self._look_ahead = kind(self._new_runner(given))
        look_ahead, again = self._look_ahead, self._repeated(state)
        if isinstance(look_ahead, RivalRuns):
            advise = partial(look_ahead.better, state, seconds=seconds, steps_left=steps_left, rng=rng)
            return again or self._next(task, state, situation, rng, advise)
        look_ahead.improve(None if again else state, seconds, steps_left, rng)
        if not again and (planned := look_ahead.take_next()):
            return self._noted(task, state, planned)
        return again or self._next(task, state, situation, rng)

    def _face(self, task: Task, state: State) -> tuple[Task, State]:
        """Both as the runner has them."""
        runner = self._runner if self._runner and self._runner.task is task else self._take_runner(task)
        return runner.space.task, task.basic(state)

    def _repeated(self, state: State) -> Atom | None:
        """The last action, if it is one to try until it works, and has not."""
        return self._trying[1] if self._trying and self._trying[0] == state else None

    def _noted(self, task: Task, state: State, action: Atom) -> Atom:
        self._trying = (state, action) if task.has_luck and task.operator(action).tries > 1 else None
        return action

    def _next(self, task: Task, state: State, situation: Situation, rng: Random, advise: Advice | None = None) -> Atom:
        runner = self._runner
        assert runner
        if self._end is None:
            runner.rewind()
            runner.start_after(state ^ task.state, rng.getrandbits(60))
        elif task.is_random and not self._pending:
            runner.correct(state ^ self._end, rng.getrandbits(60))
        elif not self._is_expected(state, situation):
            self._pending.clear()
            runner.start_after(state ^ self._end, rng.getrandbits(60))
        if not self._pending:
            actions, changed = runner.step(advise)
            self._pending.extend(actions)
            self._end = task.basic(changed) ^ state
        if not self._pending:  # Every way on has been taken before, or nothing can change.
            self._expected = self._trying = None
            return rng.choice(situation.actions)
        action = self._pending.popleft()
        self._expected = task.successor(state, action) if self._pending else self._end
        return self._noted(task, state, action)

    def _return_to(self, state: State, seed: int) -> None:
        """Put the runner in that state, wherever it stands."""
        assert self._runner
        runner = self._take_runner(self._runner.task)
        runner.start_after(runner.task.basic(state) ^ runner.task.state, seed)

    def _is_expected(self, state: State, situation: Situation) -> bool:
        """On the way, the numbers are not foreseen."""
        if state == self._expected or self._expected is None or not self._pending:
            return state == self._expected
        return all(map(has_value, state ^ self._expected)) and self._pending[0] in situation.actions

    def _take_runner(self, task: Task) -> Runner:
        """The rules on `task`, compiled. The policy forgets the run that it was on."""
        if self._runner is None or self._runner.task is not task:
            self._runner = self._new_runner(task)
        self._runner.rewind()
        self._expected = self._end = self._trying = None
        self._pending.clear()
        return self._runner

    def _new_runner(self, task: Task) -> Runner:
        index = index_for(task, sorted(factors_in([*self.rules.weights, *self.rules.fallback])))
        runner = Runner(task, index, resources=self.rules.knows_resources, luck=self.rules.knows_luck)
        runner.use(runner.compile(self._weights_for(runner)))
        return runner

    def _weights_for(self, runner: Runner) -> Weights:
        return self.rules.fallback if self.rules.fallback and not runner.space.relaxed_plan() else self.rules.weights

    @cached_property
    def _listed(self) -> tuple[ListedActions, Scorer]:
        weights = self.rules.fallback or self.rules.weights
        actions, index = sorted({feature.action for feature in weights}), FeatureIndex([], factors_in(weights))
        return ListedActions(index, actions), Scorer(weights, actions, index)
