"""The verdict after training: what the policy alone solves, how it does on larger problems, and what to do next."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean

from relrl.base.clock import TimeLimit, now
from relrl.base.errors import LimitError, OptionError, counted
from relrl.base.files import PathLike
from relrl.base.notebook import as_html
from relrl.base.options import require_range
from relrl.base.seeds import stream
from relrl.models.model import Model, as_model
from relrl.running.evaluation import Share, Test, counted_tests, run_episodes, share_out
from relrl.running.solving import solve
from relrl.worlds.arguments import as_world
from relrl.worlds.checker import counts_successes
from relrl.worlds.games import Game
from relrl.worlds.pddl.joining import joined
from relrl.worlds.pddl.problem_world import ProblemWorld
from relrl.worlds.protocol import HasProblems, World, declares_chance

MOST_EPISODES, MOST_PROBLEMS = 100, 200
SLOWEST_SHARE = 0.3
"""Of the time that is left, the most that one problem gets."""
JOINED, JOINS = 3, 5
GOOD = 0.95


@dataclass(frozen=True)
class Tally:
    tried: int = 0
    solved: int = 0
    out_of_time: int = 0
    """Those of the tried ones that the time limit cut short."""
    most_objects: int | None = None

    @property
    def is_good(self) -> bool:
        """Of those that were run to their end."""
        return self.solved >= GOOD * (self.tried - self.out_of_time)


@dataclass(frozen=True)
class Assessment:
    """Greedy runs of the policy alone, without search. As text, it is the verdict that `relrl train` prints."""

    trained: Tally
    """On problems no larger than those that it learned on. Where there is chance or no list of them, on episodes."""
    larger: Tally
    """On the given problems that are larger, or else on some that are `joined` from three of the others."""
    joined: bool
    counts_episodes: bool
    mean_reward: float | None
    """Only for a world without a goal."""
    finished: bool | None
    """Whether training ended by itself, within its budget. A model from a file does not know."""
    most_objects: int | None
    """In a problem that it learned on."""
    advice: str

    def __str__(self) -> str:
        unit = "episode" if self.counts_episodes else "problem"
        lines = []
        if self.mean_reward is not None:
            lines.append(f"The policy earns {self.mean_reward:.4g} an episode, over {self.trained.tried:,} of them.")
        elif self.trained.tried:
            lines.append(f"The policy alone solves {_outcome(self.trained, f'training {unit}')}.")
        if self.larger.tried:
            kind = f"that each join {JOINED} solved ones" if self.joined else "larger than any that it learned on"
            sizes = f"up to {self.larger.most_objects:,} objects, against {self.most_objects:,}"
            lines.append(f"It solves {_outcome(self.larger, unit)} {kind} ({sizes}).")
        return "\n".join([*lines, self.advice])

    def _repr_html_(self) -> str:
        return as_html(text=str(self))


def assess(model: Model | PathLike, world: World | PathLike, *, seconds: float = 5.0) -> Assessment:
    """Judge a model on the world that it was trained on, in at most that time."""
    require_range("seconds", seconds, 0)
    model, world, end = as_model(model), as_world(world), now() + seconds
    if isinstance(world, Game):
        raise OptionError("a game's model is judged against an opponent: use evaluate.")
    is_certain = isinstance(world, HasProblems) and not declares_chance(world)
    episodes = (
        min(len(world.problems), MOST_PROBLEMS) if isinstance(world, HasProblems) and is_certain else MOST_EPISODES
    )
    shares = sorted(
        (each for each in share_out(world, episodes) if each.episodes), key=lambda each: _objects(each.problem)
    )
    learned_on = (model.run and model.run.most_objects) or _objects(shares[-1].problem)
    small = [share for share in shares if _objects(share.problem) <= learned_on]
    larger, middle = shares[len(small) :], now() + seconds / 2
    tests = list(_tests(model, small, middle if larger or is_certain else end))
    if are_joined := is_certain and not larger:
        with TimeLimit((end - now()) / 2), suppress(LimitError):
            larger += _joined(model, [share.problem for share, test in tests if test.solved])
    trained, on_larger = _tally(tests), _tally(list(_tests(model, larger, end)))
    has_goal = counts_successes(world, trained.solved + on_larger.solved)
    reward = None if has_goal or not tests else fmean(test.reward for _, test in tests)
    finished = model.run and model.run.finished
    advice = _advice(trained, on_larger, finished, has_goal, is_certain)
    return Assessment(trained, on_larger, are_joined, not is_certain, reward, finished, learned_on or None, advice)


def _objects(world: World) -> int:
    return len(world.problem.objects) if isinstance(world, ProblemWorld) else 0


def _tests(model: Model, shares: Sequence[Share], end: float) -> Iterator[tuple[Share, Test]]:
    """The problems go in a random order, so that those which there is time for are a fair sample."""
    shares = stream(model.seed, "assessment").sample(shares, len(shares))
    for place, share in enumerate(shares):
        if (left := end - now()) > 0:
            seconds = left * max(SLOWEST_SHARE, 1 / (len(shares) - place))
            tests = run_episodes(model.policy(share.problem), share, range(share.episodes), seconds, None, model.seed)
            yield from ((share, test) for test in counted_tests(tests))


def _joined(model: Model, solved: list[World]) -> Iterator[Share]:
    problems = sorted((each for each in solved if isinstance(each, ProblemWorld)), key=_objects)[-JOINED * JOINS :]
    plans = [(problem, solve(model, problem, search=False, seconds=None, seed=model.seed).plan) for problem in problems]
    parts = [(problem, plan) for problem, plan in plans if plan is not None]
    for first in range(min(JOINS, len(parts))):
        if whole := joined([parts[-1 - (first + JOINS * each) % len(parts)] for each in range(JOINED)]):
            yield Share(whole.title, whole, 1)


def _tally(tests: list[tuple[Share, Test]]) -> Tally:
    solved, stopped = sum(test.solved for _, test in tests), sum(bool(test.stopped) for _, test in tests)
    return Tally(len(tests), solved, stopped, max((_objects(share.problem) for share, _ in tests), default=0) or None)


def _outcome(tally: Tally, unit: str) -> str:
    late = f" ({tally.out_of_time:,} cut short by this check's time)" * bool(tally.out_of_time)
    return f"{tally.solved:,} of {counted(tally.tried, unit)}{late}"


def _advice(trained: Tally, larger: Tally, finished: bool | None, has_goal: bool, plans: bool) -> str:
    ending = {None: "", True: "Training finished by itself. ", False: "Training used up its budget. "}[finished]
    more = "Train on, with --from and more --seconds"
    search = "; meanwhile, relrl solve adds search where the policy fails." if plans else "."
    if trained.tried + larger.tried == trained.out_of_time + larger.out_of_time:
        return f"{ending}There was no time to judge the policy: use relrl evaluate."
    if not has_goal:
        return f"{ending}To see whether that is good, compare it with: relrl evaluate random WORLD"
    if not trained.is_good:
        luck = " Where luck can defeat any policy, this one may be the best already." * (not plans)
        return f"{ending}{more}, or try another --seed{search}{luck}"
    if not larger.is_good:
        return f"{ending}It does not carry over to all larger problems yet. {more}, with some of those{search}"
    if plans:
        return f"{ending}Next: relrl solve MODEL DOMAIN PROBLEM, or read the policy with relrl explain MODEL."
    return f"{ending}Next: try it on a larger world with relrl evaluate, or read it with relrl explain MODEL."
