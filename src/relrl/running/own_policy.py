"""The policy that `solve` learns from the one problem at hand."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from relrl.base.clock import now
from relrl.learners.catalog import choose_recipe
from relrl.learners.gradient.learner import GradientLearner
from relrl.learners.gradient.training_set import TRIES, SetForOnePlan
from relrl.logic.atoms import Atom
from relrl.models.model import Model, Run
from relrl.policies.bound import BoundPolicy
from relrl.policies.rules.policy import RulePolicy
from relrl.policies.rules.rule_set import RuleBook
from relrl.running.training import starting_model
from relrl.worlds.pddl.problem_world import ProblemWorld

MOST_OPERATORS = 200
"""A domain with more has been ground for its problem, so that little carries over from a part to the whole."""


class OwnPolicy:
    """Nothing is built until it is asked for, since most problems are solved before that."""

    def __init__(self, problem: ProblemWorld, seed: int, earlier: Model | None = None) -> None:
        self._problem, self._seed, self._earlier = problem, seed, earlier
        self._set: SetForOnePlan | None = None
        self._learners: list[GradientLearner] = []
        self._seconds = 0.0

    @cached_property
    def _start(self) -> Model:
        recipe = choose_recipe(self._problem, "policy-gradient", None, self._earlier.recipe if self._earlier else None)
        return starting_model(self._problem, recipe, self._seed, self._earlier)

    @cached_property
    def _book(self) -> RuleBook:
        book: RuleBook = self._start.learned.regressor(self._problem)
        return book

    @property
    def has_rules(self) -> bool:
        return any(learner.rewards for learner in self._learners) and len(self._book) > 0

    @property
    def plan(self) -> Sequence[Atom] | None:
        """One that the policy alone has found."""
        return self._set.trials.plans.get(self._problem) if self._set else None

    def learn(self, to_keep: bool) -> Iterator[bool]:
        """Go on from what is known, until the policy is as good as it gets. It tells when a restart has ended.

        Unless the policy is `to_keep`, it must be worth the time that it takes from the search. It then does without
        the relaxed plan, of which the search makes better use, and soon gives up if no part of the problem is solved.
        """
        if not to_keep and len(self._problem.task.operators) > MOST_OPERATORS:
            return
        start, book = self._start, self._book
        settings = replace(start.learning, attempts=1, relaxed=to_keep and start.learning.relaxed)
        episodes = self._learners[-1].episodes if self._learners else start.episodes
        self._learners.append(GradientLearner(book, settings, self._seed, episodes))
        self._set = self._set or SetForOnePlan([self._problem], book, settings, self._seed)
        learner, restarts, resumed = self._learners[-1], 0, now()
        for _ in _work(learner, self._set, TRIES if to_keep else 1):
            self._seconds += now() - resumed
            yield learner.restarts > restarts
            restarts, resumed = learner.restarts, now()

    def bound(self) -> BoundPolicy:
        return RulePolicy(self._book.rules()).bind(self._problem)

    def model(self) -> Model | None:
        """The last rules that solved the problem, or else the best. None if nothing has been learned."""
        if not self.has_rules or self._set is None:
            return None
        start, last, rules = self._start, self._learners[-1], self._set.trials.passed or self._book.rules()
        counts = ((each.steps, each.successes, each.rewards) for each in self._learners)
        steps, successes, rewards = map(sum, zip(*counts, strict=True))
        run = Run(last.episodes - start.episodes, steps, self._seconds, successes, rewards, len(rules))
        return replace(
            start,
            learned=start.learned.snapshot(RuleBook(rules.weights, rules.fallback, self._book.names)),
            episodes=last.episodes,
            steps=start.steps + steps,
            run=run._replace(finished=self.plan is not None, most_objects=last.most_objects),
        )


def _work(learner: GradientLearner, training_set: SetForOnePlan, tries: int) -> Iterator[None]:
    if not training_set.has_subproblems:
        yield from training_set.problems.begin_smaller(tries)
    if training_set.has_subproblems or tries > 1:
        yield from learner.learn_on(training_set, math.inf)
