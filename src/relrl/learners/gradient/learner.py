"""The course of training: several restarts, each validated as it goes. Between them, the training set may grow."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import count
from random import Random

from threadpoolctl import threadpool_limits

from relrl.base.seeds import stream
from relrl.features.expressions.feature import Feature, Weights, any_relaxed
from relrl.learners.gradient.ablation import LEAST_CASES, Ablation
from relrl.learners.gradient.collectors import Batch, Case
from relrl.learners.gradient.curriculum import Curriculum, validation_cases
from relrl.learners.gradient.natural_gradient import NaturalGradient
from relrl.learners.gradient.parallel import Parallel
from relrl.learners.gradient.settings import GradientSettings
from relrl.learners.gradient.training_set import GrowingSet, TrainingSet
from relrl.learners.gradient.validation import Validation
from relrl.learners.protocol import Learner
from relrl.policies.rules.importance import Importance
from relrl.policies.rules.rule_set import RuleBook, Rules
from relrl.worlds.protocol import World, tasks_of

LEAST_PER_CASE, EPISODES_PER_MORE = 8, 50
"""Where a case may have more episodes than the least, it gets one for so many that have been played."""
IMITATION_ROUNDS, PLANS_PER_ROUND = 8, 50
GAIN = 0.003
SHORT_PATIENCE = 2
"""Where harder problems wait, a restart ends after this many validations without such a gain, and later ones more."""
STALLED = 3
"""After this many, it leaps. If no leap helps, it halves the weights, to explore again around the same policy."""
STEPS_PER_CHOICE = 10
"""The rules are weighed on at most one choice for so many steps of training, so that a short training stays short."""
OBJECTS_WEIGHED = 1500
"""In the fewest cases that rules are weighed on anew. One long run tells as much as many short ones."""


class GradientLearner(Learner):
    """`book` always holds the policy with the best validation so far. Those greedy runs do not count as episodes."""

    closing_share = 0.06

    def __init__(self, book: RuleBook, settings: GradientSettings, seed: int, episodes: int) -> None:
        self._book, self._settings, self._seed = book, settings, seed
        super().__init__(episodes)
        self.restarts = 0
        """Those that have ended."""
        self._validation: Validation | None = None

    def learn(self, world: World, episodes: float) -> Iterator[None]:
        book, settings, seed = self._book, self._settings, self._seed
        if episodes and (tasks := tasks_of(world)):
            yield from (growing := GrowingSet(tasks, book, settings, seed)).prepare()
            yield from self.learn_on(growing, episodes)
        elif episodes:
            yield from self.learn_on(TrainingSet(world, book, settings, seed), episodes)

    def learn_on(self, training_set: TrainingSet, episodes: float) -> Iterator[None]:
        """After the set has grown, two restarts in three go on from the best policy.

        While it fails some of the set, one restart in three also looks at refinements of its rules, or one in two
        where the set cannot grow.
        """
        settings, book, start, attempts = self._settings, self._book, self._book.weights, 0
        self._set, self._end = training_set, self.episodes + episodes
        collector, refines = training_set.collector(any_relaxed(start)), False
        # The linear algebra is small: its own threads would only spin while ours work.
        with Parallel(collector) as self._parallel, threadpool_limits(1):
            self._validation = validation = Validation(book, collector, self._parallel, self._seed, episodes)
            while True:
                self.most_objects = training_set.most_objects()
                yield from self._restart(validation, start)
                if self.episodes >= self._end:
                    return
                self.restarts += 1
                yield
                solves_all = validation.best is not None and validation.best.solves_all
                has_grown = yield from training_set.grow(book.rules(), solves_all)
                attempts += not has_grown
                if not has_grown and attempts >= settings.attempts and (solves_all or training_set.can_grow):
                    return
                period = 3 if training_set.can_grow else 2
                was_refining, refines = refines, not solves_all and (self.restarts + 1) % period == 0
                if refines or was_refining:
                    training_set.refine([*book.weights, *book.plain], book.weights if refines else ())
                if has_grown or refines or was_refining:
                    collector = training_set.collector(any_relaxed(book.weights))
                    self._validation = validation = Validation(book, collector, self._parallel, self._seed, episodes)
                relaxed = settings.relaxed and (self.restarts % 2 == 1 or any_relaxed(book.weights))
                validation.collector = training_set.collector(relaxed)
                start = book.weights if refines or (has_grown and self.restarts % 3) else {}

    def close(self) -> None:
        if self._validation and self._book.weights:
            collector = self._set.collector(any_relaxed(self._book.weights))
            with Parallel(collector) as parallel:
                self._validation.weigh(
                    collector, parallel, stream(self._seed, "ablation"), self.steps / STEPS_PER_CHOICE
                )

    def _restart(self, validation: Validation, start: Weights) -> Iterator[None]:
        collector, rng = validation.collector, stream(self._seed, "train", self.episodes)
        gradient = NaturalGradient(collector.pool(), start, self._settings, collector.pace)
        curriculum, best, waited = Curriculum(len(collector), is_taught := self._set.has_subproblems), None, 0
        validation.admitted = len(collector)
        if seeks_reward := collector.begin(self.restarts + 1):
            curriculum.admitted = len(collector)  # Success is no sign of being ready for more.
            validation.validate({})  # Greedy rules may earn less than their softmax, and than no rules.
        if is_taught:
            yield from () if start else self._imitate(validation, gradient, rng)
            best = validation.validate(gradient.weights)
        for number in count(1):
            if gradient.pool is not collector.pool():
                gradient.use(collector.pool())
            if number == 1:
                self._book.parameters = collector.parameters()
            gradient.learn(batches := self._collect(validation, gradient, curriculum, rng))
            validation.admitted = len(collector) if is_taught else curriculum.admitted
            curriculum.report(batches)
            validation.show(gradient.weights)
            if number % collector.pace.rounds_per_validation == 0 or self.episodes >= self._end:
                validated, is_complete = (
                    validation.validate(gradient.weights, number),
                    validation.admitted == len(collector),
                )
                waited = 0 if best is None or validated.merit > best.merit + GAIN else waited + is_complete
                best = validated if best is None or validated.merit >= best.merit else best
                if waited == collector.pace.patience or self.episodes >= self._end:
                    validation.prune(validation.choose([best, validated]))
                    if self._set.can_grow:  # Elsewhere, a failure may be mere luck.
                        validation.challenge(rng)
                    yield
                    return
                is_too_easy = is_complete and (yield from self._set.is_too_easy(self._book.rules(), self.steps))
                if is_too_easy and waited >= SHORT_PATIENCE + self.restarts // 3 - best.solves_all:
                    return
                if waited == STALLED and (leapt := validation.leap(best)) is not best:
                    gradient.restart_from(leapt.weights)
                    best, waited = validation.validate(leapt.weights), 0
                elif waited == STALLED:
                    gradient.restart_from({feature: weight / 2 for feature, weight in gradient.weights.items()})
                if (self.restarts or seeks_reward) and is_complete:
                    gradient.propose_products(rng)
            yield

    def _imitate(self, validation: Validation, gradient: NaturalGradient, rng: Random) -> Iterator[None]:
        """Each choice of a plan is an example, where an episode gives only one return. So this is a fast start."""
        collector, known = validation.collector, validation.collector.with_plans()
        for _ in range(IMITATION_ROUNDS):
            cases = [Case(each, rng.getrandbits(60)) for each in rng.sample(known, min(len(known), PLANS_PER_ROUND))]
            teach = partial(collector.teach, scorer=gradient.pool.scorer(gradient.weights), columns=gradient.columns)
            gradient.imitate(taught := [each for each in self._parallel.map(teach, cases) if len(each)])
            self.steps, self.rewards = self.steps + sum(map(len, taught)), self.rewards + len(taught)
            validation.show(gradient.weights)
            yield

    def _collect(
        self, validation: Validation, gradient: NaturalGradient, curriculum: Curriculum, rng: Random
    ) -> list[Batch]:
        collector, scorer, left = (
            validation.collector,
            gradient.pool.scorer(gradient.weights),
            self._end - self.episodes,
        )
        cases = curriculum.cases(collector.pace.cases_per_round, rng)
        size = max(LEAST_PER_CASE, min(collector.pace.most_per_case, self.episodes // EPISODES_PER_MORE))
        sizes = {case: min(left - place * size, size) for place, case in enumerate(cases)}
        batches = self._parallel.map(
            lambda case: collector.collect(case, scorer, gradient.columns, int(sizes[case])),
            [case for case in cases if sizes[case] > 0],
        )
        for batch in batches:
            self.episodes += len(batch.returns)
            self.steps += batch.steps
            self.successes += int(batch.solved.sum())
            self.rewards += batch.rewards
        self.record_returns(each for batch in batches for each in batch.earned)
        return batches


def importance_in(world: World, rules: Rules, settings: GradientSettings, seed: int) -> dict[Feature, Importance]:
    """On the world's problems, as training would validate on them."""
    book, tasks = rules.regressor(world), tasks_of(world)
    training_set = GrowingSet(tasks, book, settings, seed) if tasks else TrainingSet(world, book, settings, seed)
    collector = training_set.collector(any_relaxed(rules.weights))
    cases = validation_cases(collector, rng := stream(seed, "validation"))
    if OBJECTS_WEIGHED // (training_set.most_objects() or 1) < LEAST_CASES:  # Then each problem as it is must do.
        cases = cases[: min(len(collector), collector.pace.most_tested) : math.ceil(len(collector) / len(tasks))]
    with Parallel(collector) as parallel:
        ablation = Ablation(collector, parallel, rng.sample(cases, len(cases)), rules.weights)
        return {feature: ablation.importance(feature) for feature in rules.weights}
