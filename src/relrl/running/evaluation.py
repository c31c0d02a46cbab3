"""Measuring a policy by greedy episodes, without learning."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby
from operator import attrgetter
from statistics import fmean
from typing import Any, NamedTuple

from relrl.base.clock import TimeLimit
from relrl.base.errors import LimitError, OptionError, warn
from relrl.base.files import PathLike
from relrl.base.intervals import Interval, mean_interval, share_interval
from relrl.base.notebook import as_html
from relrl.base.options import require_range
from relrl.base.seeds import stream
from relrl.models.model import Model, as_model
from relrl.policies.bound import BoundChooser
from relrl.policies.protocol import Chooser, Policy
from relrl.policies.thinking import Thinker
from relrl.running.baseline import BASELINES, is_named
from relrl.running.duels import DEFAULT_GAMES, Contestant, Duel, play_games, player_for, summarise_games
from relrl.running.figures import episode_figures
from relrl.worlds.arguments import as_world
from relrl.worlds.catalog import from_script, script_in
from relrl.worlds.checker import check_users_world, counts_successes
from relrl.worlds.games import Game, Player, require_game
from relrl.worlds.protocol import HasProblems, KnowsOptimum, Status, World, declares_chance, has_goal, name_of
from relrl.worlds.walks import walking_once

DEFAULT_EPISODES = 100
LEAST_WITH_CHANCE = 30


class Test(NamedTuple):
    """One episode."""

    problem: str
    solved: bool
    steps: int
    reward: float
    fewest_steps: int | None
    """The fewest possible, where the world knows."""
    max_steps: int
    stopped: str | None
    """Which limit cut it short, other than that on steps."""
    has_goal: bool = True


@dataclass(frozen=True)
class Evaluation:
    """Shares run from 0 to 1, each with a 95% interval. Means are over all episodes, failed ones too."""

    episodes: int
    solved: float
    solved_interval: Interval
    mean_steps: float
    mean_reward: float
    mean_reward_interval: Interval | None
    """None for one episode, which shows nothing of the spread."""
    max_steps: int
    optimal: float | None
    """The share solved in the fewest steps possible, where the world knows that number."""
    optimal_interval: Interval | None
    has_goal: bool
    """If not, nothing can be solved, and only the reward counts."""
    tests: tuple[Test, ...] = field(repr=False)

    def summary(self) -> dict[str, Any]:
        """The figures by name, with `optimal` only where it is known."""
        left_out = ("tests", "optimal", "optimal_interval") if self.optimal is None else ("tests",)
        return {key: value for key, value in vars(self).items() if key not in left_out}

    def by_problem(self) -> "dict[str, Evaluation]":
        return {name: summarise(list(tests)) for name, tests in groupby(self.tests, attrgetter("problem"))}

    def _repr_html_(self) -> str:
        return as_html(episode_figures(self.summary()))


class Sides(NamedTuple):
    game: Game
    player: Player
    opponent: Player
    opening: int
    """The number of moves that are made at random before the players take over."""


class Share(NamedTuple):
    """A problem, and the number of episodes that fall to it."""

    name: str
    problem: World
    episodes: int


@walking_once()
def evaluate(
    model: "Model | Chooser | Contestant",
    world: World | PathLike,
    *,
    episodes: int | None = None,
    seconds: float | None = None,
    max_steps: int | None = None,
    against: "Contestant | None" = None,
    plies: int = 1,
    think: float = 0,
    opening: int = 0,
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
) -> Evaluation | Duel:
    """Run `episodes` greedy episodes: by default 100, and at least 30 a problem; or one a problem, without chance.

    The episodes are shared evenly among the problems, and `seconds` limits each problem; any other world is
    one problem. A game is played `against` an opponent, 1000 times by default, after an `opening` of so many random
    moves. `model` may be a model's file, `"random"`, or `"noop"` to do nothing. Each choice may `think` for so
    many seconds. `progress` is called with the episodes done and their total.
    """
    require_limits(episodes, seconds, max_steps)
    world = as_world(world)
    tested = prepare(model, world, max_steps, against, plies, think, opening)
    if isinstance(tested, Sides):
        games = episodes or DEFAULT_GAMES
        return summarise_games(_reported(play_games(*tested, range(games), seed, seconds), games, progress))
    warn_of_skipped(shares := share_out(world, episodes))
    runs = (run_episodes(tested, share, range(share.episodes), seconds, max_steps, seed) for share in shares)
    tests = chain.from_iterable(map(counted_tests, runs))
    return summarise_in(world, _reported(tests, sum(share.episodes for share in shares), progress))


def _reported(results: Iterable[Any], total: int, progress: Callable[[int, int], None] | None) -> list[Any]:
    done = []
    for result in results:
        done.append(result)
        if progress:
            progress(len(done), total)
    return done


def require_limits(episodes: int | None, seconds: float | None, max_steps: int | None) -> None:
    require_range("episodes", episodes, 1)
    require_range("seconds", seconds, 0)
    require_range("max_steps", max_steps, 1)


def prepare(
    model: "Model | Chooser | Contestant",
    world: World,
    max_steps: int | None,
    against: "Contestant | None",
    plies: int,
    think: float = 0,
    opening: int = 0,
) -> Chooser | Thinker | Sides:
    """The policy to test, or for a game its two players."""
    check_users_world(world)
    if isinstance(world, Game) or against is not None or plies != 1 or opening:
        game = require_game(world)
        require_range("opening", opening, 0)
        if max_steps is not None:
            raise OptionError("a game is played to its end: leave out the step limit.")
        player = player_for(game, model, plies, think)
        return Sides(game, player, player_for(game, game.default_opponent if against is None else against), opening)
    model = BASELINES[str(model)]() if is_named(model, BASELINES) else model
    if isinstance(model, str) and script_in(model):
        if not isinstance(made := from_script(model, "policy"), Chooser):
            raise OptionError(f"{model} is not a policy, which has choose(situation, rng). The world comes second.")
        model = made
    policy = model if isinstance(model, Chooser) else as_model(model).policy(world)
    return Thinker(policy, think) if think else policy


def share_out(world: World, episodes: int | None) -> list[Share]:
    problems = world.problems if isinstance(world, HasProblems) else {name_of(world): world}
    each = max(LEAST_WITH_CHANCE, math.ceil(DEFAULT_EPISODES / len(problems)))
    is_certain = isinstance(world, HasProblems) and not declares_chance(world)
    total = episodes or len(problems) * (1 if is_certain else each)
    return [
        Share(name, problem, (place + 1) * total // len(problems) - place * total // len(problems))
        for place, (name, problem) in enumerate(problems.items())
    ]


def warn_of_skipped(shares: list[Share]) -> None:
    if (reached := sum(share.episodes > 0 for share in shares)) < len(shares):
        warn(f"The episodes reach only {reached:,} of the {len(shares):,} problems, at even steps through their list.")


def run_episodes(
    policy: Chooser | Thinker,
    share: Share,
    numbers: Iterable[int],
    seconds: float | None,
    max_steps: int | None,
    seed: int,
) -> Iterator[Test]:
    """Up to the first that a limit cuts short. An episode depends only on the seed and its number."""
    limit = TimeLimit(seconds)
    for number in numbers:
        yield (test := _test(policy, share.name, share.problem, limit, max_steps, seed, number))
        if test.stopped:
            return


def counted_tests(tests: Iterable[Test]) -> Iterator[Test]:
    """An episode that a limit cuts short ends its problem. It is a failure if it is the first, and else dropped."""
    for number, test in enumerate(tests):
        if not test.stopped or number == 0:
            yield test
        if test.stopped:
            return


def _test(
    policy: Chooser | Thinker, name: str, world: World, limit: TimeLimit, max_steps: int | None, seed: int, number: int
) -> Test:
    bound = policy.bind(world) if isinstance(policy, Thinker) else BoundChooser(policy.choose, world)
    stopped: str | None = "out of time"
    try:
        with limit:
            bound = policy.bind(world) if isinstance(policy, Policy) else bound
            bound.run(stream(seed, "test", number), stream(seed, "ties", number), max_steps)
            stopped = None
    except LimitError as error:
        stopped = str(error).removesuffix(".")
    fewest = world.optimal_steps(bound.start) if bound.start and isinstance(world, KnowsOptimum) else None
    solved, max_steps = bound.status is Status.SUCCESS, int(bound.max_steps or max_steps or 0)
    return Test(name, solved, bound.steps, float(bound.reward), fewest, max_steps, stopped, has_goal(world))


def summarise_in(world: World, tests: list[Test]) -> Evaluation:
    """A world that has not said whether it has a goal may turn out to have only rewards."""
    counts = counts_successes(world, sum(test.solved for test in tests))
    return summarise(tests if counts else [test._replace(has_goal=False) for test in tests])


def summarise(tests: list[Test]) -> Evaluation:
    solved = sum(test.solved for test in tests)
    optimal = sum(test.solved and test.steps == test.fewest_steps for test in tests)
    known = all(test.fewest_steps is not None for test in tests)
    rewards = [test.reward for test in tests]
    return Evaluation(
        episodes=len(tests),
        solved=solved / len(tests),
        solved_interval=share_interval(solved, len(tests)),
        mean_steps=fmean(test.steps for test in tests),
        mean_reward=fmean(rewards),
        mean_reward_interval=mean_interval(rewards) if len(tests) > 1 else None,
        max_steps=max(test.max_steps for test in tests),
        optimal=optimal / len(tests) if known else None,
        optimal_interval=share_interval(optimal, len(tests)) if known else None,
        has_goal=any(test.has_goal for test in tests),
        tests=tuple(tests),
    )
