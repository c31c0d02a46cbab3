"""What the learner practises on: the given problems that are small enough, and subproblems of those that it fails."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from random import Random

from relrl.logic.atoms import Atom
from relrl.planning.task import Task
from relrl.search.brief_search import search_briefly
from relrl.search.subproblems import Shrinker, can_shrink
from relrl.worlds.problem_sources import size_of
from relrl.worlds.protocol import PlanningProblem

NEVER_TOO_LARGE, TOO_MUCH_LARGER, NEXT_LARGER = 2000, 20, 3
FIRST_GOALS = (1, 1, 2, 2, 1, 2, 3, 3, 2, 3, 4, 4, 3, 5, 4, 6, 5, 8)
"""The numbers of goals of the first draws."""
GROWTH, DRAWS_PER_GROWTH, MOST_GOALS = 1.5, 12, 60
DECISIONS_PER_GOAL = 5
LEAST_SUBPROBLEMS, MOST_SUBPROBLEMS = 12, 120
MOST_SHRINKERS = 6
FIRST_TURNS, MORE_TURNS = 20, 8
MOST_MISSES = 4
"""So many draws in a row that find no plan end a round of them."""


@dataclass(eq=False)
class TrainingProblem:
    task: Task
    max_steps: int
    plan: Sequence[Atom] | None = None
    """One that search has found; empty if it found none, and None if it has not been asked."""

    def known_plan(self) -> Sequence[Atom]:
        if self.plan is None:
            self.plan = (search_briefly(self.task, 0, FIRST_TURNS).plan if can_shrink(self.task) else None) or ()
        return self.plan


class TrainingProblems:
    """From easy to hard: the subproblems by the length of their plans, then the given problems by their size."""

    def __init__(self, given: Sequence[PlanningProblem], rng: Random) -> None:
        self.given = sorted(given, key=lambda problem: _size(problem.task))
        self._rng = rng
        usual = _size(self.given[len(given) // 4].task)
        most = max(NEVER_TOO_LARGE, TOO_MUCH_LARGER * usual)
        self._whole = {each: TrainingProblem(each.task, each.max_steps) for each in self.given}
        self.taken = [problem for problem in self.given if _size(problem.task) <= most]
        """The given problems that are practised on as they are."""
        self.subproblems: list[TrainingProblem] = []
        self._shrinkers: dict[PlanningProblem, Shrinker] = {}
        self._goals, self._turns = float(max(FIRST_GOALS)), FIRST_TURNS

    @property
    def left_out(self) -> list[PlanningProblem]:
        return [problem for problem in self.given if problem not in self.taken]

    def __len__(self) -> int:
        return len(self.subproblems) + len(self.taken)

    def __getitem__(self, difficulty: int) -> TrainingProblem:
        if difficulty < len(self.subproblems):
            return self.subproblems[difficulty]
        return self._whole[self.taken[difficulty - len(self.subproblems)]]

    def begin_smaller(self, tries: int) -> Iterator[None]:
        """For given problems that are too hard to begin with. While nothing is found, each try searches harder."""
        smallest = self.given[: max(len(self.given) // 2, 1)]
        shrinkers = [*map(self._shrinker, smallest[:: 1 + len(smallest) // MOST_SHRINKERS])]
        for _ in range(tries):
            yield from self._draw(shrinkers, FIRST_GOALS, lambda _: True)
            if len(self.subproblems) >= LEAST_SUBPROBLEMS:
                break
            self._turns *= 2
        if self.subproblems:
            self.taken = []
            self._take_like_subproblems()

    def grow(
        self, failed: Sequence[PlanningProblem], stuck: Sequence[Task], fails: Callable[[TrainingProblem], bool]
    ) -> Iterator[None]:
        """Add counterexamples: subproblems that it `fails`, of the `failed` problems and of where it got `stuck`."""
        self._goals, self._turns = min(GROWTH * self._goals, MOST_GOALS), self._turns + MORE_TURNS
        shrinkers = [*map(self._shrinker, failed), *(Shrinker(task, self._rng.getrandbits(60)) for task in stuck)]
        goals = [round(self._goals ** ((1 + number) / DRAWS_PER_GROWTH)) for number in range(DRAWS_PER_GROWTH)]
        yield from self._draw(shrinkers, goals, fails)
        self._take_like_subproblems()

    def _draw(
        self, shrinkers: Sequence[Shrinker], goals: Sequence[int], is_wanted: Callable[[TrainingProblem], bool]
    ) -> Iterator[None]:
        misses, problems = 0, self.subproblems.copy()
        for shrinker, count in zip(cycle(shrinkers), goals):
            found = shrinker.draw(count, int(DECISIONS_PER_GOAL * self._goals), self._turns)
            drawn = [TrainingProblem(task, 30 + 4 * len(plan), plan) for task, plan in found]
            problems += [each for each in drawn if is_wanted(each) or (each is drawn[0] and count > self._goals / 2)]
            yield
            if (misses := 0 if found else misses + 1) == MOST_MISSES:
                break
        while len(problems) > MOST_SUBPROBLEMS:
            del problems[self._rng.randrange(len(problems) // 2)]
        self.subproblems = sorted(
            problems, key=lambda each: (shrinkers[0].decisions(each.plan or ()), _size(each.task))
        )

    def next_larger(self) -> list[PlanningProblem]:
        """The given problems to practise on when all are solved: wandering that is cheap in small ones shows there."""
        most = min(NEXT_LARGER * max(_size(self[each].task) for each in range(len(self))), NEVER_TOO_LARGE)
        return [each for each in self.left_out if _size(each.task) <= most]

    def take(self, problems: Iterable[PlanningProblem]) -> None:
        taken = {*self.taken, *problems}
        self.taken = [each for each in self.given if each in taken]

    def _take_like_subproblems(self) -> None:
        most = min(2 * max((_size(each.task) for each in self.subproblems), default=0), NEVER_TOO_LARGE)
        self.take(each for each in self.given if _size(each.task) <= most and len(each.task.goal) <= 2 * self._goals)

    def _shrinker(self, problem: PlanningProblem) -> Shrinker:
        if problem not in self._shrinkers:
            self._shrinkers[problem] = Shrinker(problem.task, self._rng.getrandbits(60))
        return self._shrinkers[problem]


def _size(task: Task) -> int:
    return size_of(len(task.init), len(task.goal))
