"""What the learner practises on. Where the world has schemas, that grows from the policy's failures."""

import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import cache, partial

from relrl.base.seeds import stream
from relrl.features.expressions.feature import Feature, any_relaxed
from relrl.learners.gradient.branch_collector import BranchCollector, FactoredCollector
from relrl.learners.gradient.collectors import Collector
from relrl.learners.gradient.compiled_collector import CompiledCollector
from relrl.learners.gradient.episode_collector import EpisodeCollector
from relrl.learners.gradient.settings import GradientSettings
from relrl.learners.gradient.training_problems import NEVER_TOO_LARGE, TrainingProblems
from relrl.learners.gradient.trials import Trials
from relrl.policies.rules.rule_set import RuleBook, Rules
from relrl.search.subproblems import can_shrink
from relrl.worlds.checker import can_branch, is_about_rewards
from relrl.worlds.protocol import FactoredEpisode, PlanningProblem, World, has_goal

EASIEST, RANDOM_PLAYS, RANDOM_STEPS, EASY = 3, 16, 200, 0.25
"""No subproblems are needed at first if, in each of the easiest problems, that share of random plays succeed."""
STEPS_PER_TURN = 1000
"""Within a restart, trials wait until training has taken so many steps for each of their turns: about as much work."""
TRIES = 5
MOST_FAILURES, RUNS_TO_PASS = 3, 4


class TrainingSet:
    """A world's own episodes. Each generator here yields whenever it has done some work."""

    can_grow = False

    def __init__(self, world: World, book: RuleBook, settings: GradientSettings, seed: int) -> None:
        known = [*book.weights, *book.plain]
        kind = EpisodeCollector
        if (is_about_rewards(world) or not has_goal(world)) and can_branch(world):
            episode = world.begin(stream(seed, "kind"))
            kind = FactoredCollector if isinstance(episode, FactoredEpisode) else BranchCollector
        self._collector = kind(world, known, settings.max_steps, settings.discount, book.names, seed)

    @property
    def has_subproblems(self) -> bool:
        return False

    def most_objects(self) -> int | None:
        return None

    def collector(self, relaxed: bool) -> Collector:
        return self._collector

    def refine(self, known: Iterable[Feature], refined: Iterable[Feature]) -> None:
        """From now on, the collectors know these features, and offer refinements of the `refined` ones alone."""
        self._collector.refine(known, refined)

    def is_too_easy(self, rules: Rules, steps: int) -> Generator[None, None, bool]:
        """Whether the set is known to be too easy for these rules, after so many steps of training."""
        yield from ()
        return False

    def grow(self, rules: Rules, solves_all: bool) -> Generator[None, None, bool]:
        """Add what the rules have yet to learn from, if there is any. `solves_all` says how they do on the set."""
        yield from ()
        return False


class GrowingSet(TrainingSet):
    def __init__(self, given: Sequence[PlanningProblem], book: RuleBook, settings: GradientSettings, seed: int) -> None:
        self.problems, self.trials = TrainingProblems(given, stream(seed, "subproblems")), Trials(seed)
        self._tasks, self._max_steps = [problem.task for problem in self.problems.given], settings.max_steps
        self.can_grow = all(map(can_shrink, self._tasks))
        self.refine([*book.weights, *book.plain], ())

    def refine(self, known: Iterable[Feature], refined: Iterable[Feature]) -> None:
        known, refined = list(known), list(refined)

        @cache
        def collector(relaxed: bool) -> CompiledCollector:
            usable = [each for each in known if relaxed or not each.is_relaxed()]
            return CompiledCollector(
                self._tasks, usable, self._max_steps, relaxed, [*filter(usable.__contains__, refined)]
            )

        self._collectors = collector

    @property
    def has_subproblems(self) -> bool:
        return bool(self.problems.subproblems)

    def most_objects(self) -> int:
        return max(len(self.problems[each].task.objects) for each in range(len(self.problems)))

    def prepare(self) -> Iterator[None]:
        problems = self.problems
        if self.can_grow and not all(map(self._is_easy, range(min(EASIEST, len(problems))))):
            yield from problems.begin_smaller(TRIES)

    def _is_easy(self, difficulty: int) -> bool:
        problem = self.problems[difficulty]
        is_small = len(problem.task.init) <= NEVER_TOO_LARGE
        return is_small and self._collectors(False).solves(problem, {}, RANDOM_PLAYS, RANDOM_STEPS) >= EASY

    def collector(self, relaxed: bool) -> Collector:
        (collector := self._collectors(relaxed)).use(self.problems)
        return collector

    def is_too_easy(self, rules: Rules, steps: int) -> Generator[None, None, bool]:
        if not self.can_grow or not (targets := self._targets()):
            return False
        if steps >= STEPS_PER_TURN * self.trials.turns:
            yield from self.trials.run(rules, targets, 1)
        return bool(self.trials.failures or self.problems.next_larger())

    def _targets(self) -> list[PlanningProblem]:
        return self.problems.left_out

    def grow(self, rules: Rules, solves_all: bool) -> Generator[None, None, bool]:
        problems, trials = self.problems, self.trials
        doubtful = self._targets() if solves_all else problems.given
        if not self.can_grow or (yield from trials.run(rules, doubtful, MOST_FAILURES)):
            problems.take(larger := problems.next_larger())
            return bool(larger)
        solves = partial(self._collectors(any_relaxed(rules.weights)).solves, weights=rules.weights, runs=RUNS_TO_PASS)
        yield from problems.grow([*trials.failures], trials.stuck(), lambda each: solves(each, most_steps=math.inf) < 1)
        return True


class SetForOnePlan(GrowingSet):
    """For a problem that search has not solved at once. Each new policy is tried on it, however small it is."""

    def _targets(self) -> list[PlanningProblem]:
        return self.problems.given
