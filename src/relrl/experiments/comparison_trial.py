"""One trial of a comparison: a learner that is tested as it trains, or a baseline that is only tested."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from relrl.base.clock import TimeLimit, now
from relrl.base.errors import LimitError
from relrl.base.files import inert
from relrl.base.seeds import stream
from relrl.experiments.contestants import contestant_from
from relrl.experiments.curves import Checkpoint, Curves
from relrl.experiments.parcels import Parcel, Sent, WorldSource, short_name, world_from
from relrl.experiments.trials import TrialRunner
from relrl.learners.catalog import Recipe, choose_recipe
from relrl.learners.representations import known_regressors, register_regressor
from relrl.models.model import Model
from relrl.running.duels import Duel
from relrl.running.evaluation import evaluate
from relrl.running.training import starting_model
from relrl.worlds.protocol import HasProblems, World


class Trial(NamedTuple):
    world: WorldSource
    digest: str
    """Of the user's files, so that a kept result is not used after they have changed."""
    name: str
    """The learner as the user wrote it, or the baseline's label."""
    number: int
    episodes: int
    seconds: float
    tests: int
    seed: int
    tested_on: tuple[tuple[str, WorldSource], ...] = ()
    """Each with its label. With none, the tests are in `world`."""
    against: Sent | None = None
    baseline: Sent | None = None
    regressor: Parcel | None = None
    """The class of one that only the user's own process knows, under its name."""
    keeps_model: bool = False


class Result(NamedTuple):
    """It suits JSON."""

    rows: list[list[Any]]
    """The label of a world, and then a `Checkpoint` there."""
    was_cut_short: bool
    """Whether a limit, other than that on steps, ended some test early."""
    model: str | None
    """The last model's file, in base 64."""


class _Stage(NamedTuple):
    policy: Any
    trained: int
    seconds: float
    is_last: bool


def measure(runner: TrialRunner, planned: Sequence[Trial]) -> dict[Trial, Result]:
    """The results are also written to `curves.csv`."""

    def rows_of(trial: Trial, result: Any) -> Iterator[Sequence[Any]]:
        return ((inert(world), trial.name, trial.number, *row) for world, *row in Result(*result).rows)

    measured = runner.measure(run_trial, planned, ("world", "learner", "trial", *Checkpoint._fields), rows_of)
    return {trial: Result(*result) for trial, result in measured.items()}


def curves_by_world(results: dict[Trial, Result]) -> dict[str, Curves]:
    curves: dict[str, dict[str, list[list[Checkpoint]]]] = {}
    for trial, result in results.items():
        for world in dict.fromkeys(row[0] for row in result.rows):
            own = [Checkpoint(*row[1:]) for row in result.rows if row[0] == world]
            curves.setdefault(world, {}).setdefault(trial.name, []).append(own)
    return dict(curves)


def recipe_named(world: World, name: str) -> Recipe:
    """`q/tg` is the learner `q` with the regressor `tg`."""
    learner, _, regressor = name.partition("/")
    return choose_recipe(world, learner, regressor or None)


def test_times(episodes: int) -> list[int]:
    """0, then the last twelve or fewer of 5, 10, 20, 50, ... that come before the end, then the end."""
    times = [digit * 10**power for power in range(9) for digit in (1, 2, 5) if 5 <= digit * 10**power < episodes]
    return [0, *times[-12:], episodes]


def tests_in(world: World, tests: int) -> int:
    return max(tests, len(world.problems)) if isinstance(world, HasProblems) else tests


def run_trial(trial: Trial) -> Result:
    """Trials with the same number have the same seeds. So last models and baselines all meet the same tests."""
    if trial.regressor:
        known_regressors()  # The files first, since what the user registered later has replaced theirs.
        register_regressor(trial.regressor.name, trial.regressor.open())
    world, seeds, times = world_from(trial.world), stream(trial.seed, "trial", trial.number), test_times(trial.episodes)
    training_seed, *test_seeds = (seeds.getrandbits(63) for _ in range(1 + len(times)))
    worlds = {label: world_from(source) for label, source in trial.tested_on} or {short_name(trial.world): world}
    against = None if trial.against is None else contestant_from(trial.against)
    if trial.baseline is None:
        stages = _train(trial, world, times, training_seed)
    else:
        stages, times = iter([_Stage(contestant_from(trial.baseline), 0, 0.0, is_last=True)]), [0]
    rows, was_cut_short = list[list[Any]](), False
    for place, stage in enumerate(stages):
        seed, size = test_seeds[-1 if stage.is_last else place], stage.policy.size if trial.baseline is None else None
        for label, tested in worlds.items():
            tests = tests_in(tested, trial.tests)
            result = evaluate(
                stage.policy, tested, episodes=tests, seconds=max(trial.seconds, 1), against=against, seed=seed
            )
            was_cut_short |= result.episodes < tests
            if isinstance(result, Duel):
                figures: list[float | None] = [result.win_rate, None, result.mean_steps, None]
            else:
                solved = result.solved if result.has_goal else None
                figures = [solved, result.optimal, result.mean_steps, result.mean_reward]
                was_cut_short |= any(test.stopped for test in result.tests)
            stands_for = times[place:] if stage.is_last else [times[place]]
            rows += ([label, time, stage.trained, stage.seconds, size, *figures] for time in stands_for)
    return Result(rows, was_cut_short, _encoded(stage.policy) if trial.keeps_model else None)


def _train(trial: Trial, world: World, times: Sequence[int], seed: int) -> Iterator[_Stage]:
    """The model at each test time, until the learner stops."""
    start = starting_model(world, recipe_named(world, trial.name), seed, None)
    live = start.learned.regressor(world)
    learner = start.recipe.build(world, live, start.learning, start.seed)
    course, spent = learner.learn(world, trial.episodes), 0.0

    def stage(seconds: float, is_last: bool = False) -> _Stage:
        model = replace(start, learned=start.learned.snapshot(live), episodes=learner.episodes, steps=learner.steps)
        return _Stage(model, learner.episodes, seconds, is_last)

    earlier = stage(0.0)
    for time in times:
        started, is_end = now(), time == trial.episodes
        with TimeLimit((1 - learner.closing_share) * trial.seconds - spent):
            while is_end or learner.episodes < time:
                # The next round may pass the test time, which then has the model before it.
                if start.recipe.family.in_rounds and not is_end:
                    earlier = stage(spent + now() - started)
                if next(course, StopIteration) is StopIteration:
                    break
        if is_end or learner.episodes < time:
            with TimeLimit(trial.seconds - spent - (now() - started)):
                learner.close()
            yield stage(spent + now() - started, is_last=True)
            return
        spent += now() - started
        yield earlier if learner.episodes > time else stage(spent)


def _encoded(model: Model) -> str | None:
    """None for a model that is too large for a file, which must not cost the measurements."""
    with TemporaryDirectory() as folder:
        try:
            model.save(path := Path(folder, "model"))
        except LimitError:
            return None
        return base64.b64encode(path.read_bytes()).decode()
