"""Any learners on any world, over many seeds and beside baselines: learning curves, sizes, times and models."""

import base64
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from relrl.base.errors import OptionError, quote, warn
from relrl.base.files import PathLike, as_path, check_output, reporting_failure, write_atomically
from relrl.base.kinds import MODEL
from relrl.base.options import as_list, require_range
from relrl.experiments import contestants
from relrl.experiments.comparison_page import Setting, build_report, caveats
from relrl.experiments.comparison_trial import Result, Trial, measure, recipe_named, tests_in
from relrl.experiments.inputs import Contents, digest_of, read_inputs
from relrl.experiments.labels import distinct, file_stems, full_name_of_world, world_label
from relrl.experiments.parcels import (
    Parcel,
    Sent,
    WorldSource,
    files_behind,
    may_run_users_code,
    parcel_of,
    received,
    sent,
    source_beside,
    source_of,
    world_from,
)
from relrl.experiments.plots import BASELINE_STYLES, STYLES
from relrl.experiments.report import PAGE, Report
from relrl.experiments.trials import TrialRunner
from relrl.experiments.workers import Workers, retire_processes
from relrl.learners.catalog import Recipe
from relrl.learners.representations import BUILT_IN, registered_here, regressor_files
from relrl.running.evaluation import prepare
from relrl.running.training import starting_model
from relrl.worlds.games import Game, require_game
from relrl.worlds.protocol import World, name_of

MOST_TEST_WORLDS = 10


def compare(
    world: World | PathLike,
    learners: Sequence[str],
    problems: Iterable[PathLike] = (),
    output: PathLike = "comparison",
    *,
    test: World | PathLike | Sequence[World | PathLike] = (),
    baselines: Iterable[Any] | Mapping[str, Any] = (),
    against: Any = None,
    trials: int = 10,
    episodes: int = 1000,
    seconds: float = 60,
    tests: int = 20,
    jobs: int | None = None,
    scheduler: str | None = None,
    seed: int = 0,
    reuse: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Report:
    """Train each learner `trials` times and test it as it goes. `output` gets `report.html`, `curves.csv` and `models`.

    `world` is a world, or with `problems` the arguments of `make`. The tests are there, or in each of `test`: worlds,
    or for a domain problem files or folders. A game's tests are played `against` an opponent. That, and each of the
    `baselines`, is a name such as `"random"` or `"noop"`, a model or its file, a policy, or `"file.py:Class"`.
    A dict gives the baselines labels.

    A trial ends after `episodes`, or `seconds` of training. With `scheduler`, the address of a Dask scheduler, its
    workers run the trials. Those that `output` holds are not run again; with your own code, only if you `reuse`.
    """
    require_range("trials", trials, 1, 10_000)
    require_range("episodes", episodes, 1, 100_000_000)
    require_range("seconds", seconds, 0)
    require_range("tests", tests, 1, 1_000_000)
    workers = Workers(jobs, scheduler)
    made = world_from(source := source_of(world, problems, workers))
    recipes = _recipes(learners, made)
    others = [source_beside(world, made, each, workers) for each in as_list(cast(Any, () if test is None else test))]
    tested = [(each, world_from(each)) for each in others] or [(source, made)]
    opponent = None if against is None else sent(against, workers)
    fixed = {label: sent(each, workers) for label, each in contestants.labelled(baselines or (), recipes).items()}
    _require_fit(made, recipes.values(), [each for _, each in tested], list(fixed.values()), opponent)
    if reuse and any(isinstance(each, Parcel) for each in (source, *others, opponent)):
        raise OptionError("reuse cannot tell that an object is the same as before. Name the world and the opponent.")

    has_own_regressor = any(recipe.regressor not in BUILT_IN for recipe in recipes.values())
    has_code = has_own_regressor or contestants.runs_users_code(opponent)
    has_code |= any(may_run_users_code(*each) for each in [(source, made), *tested])
    if has_code or any(map(contestants.runs_users_code, fixed.values())):
        retire_processes()
    paths = [file for each in [(source, made), *tested] for file in files_behind(*each)]
    files = dict(read_inputs([*paths, *contestants.files_of_contestant(opponent, made)]))
    digest = digest_of({**files, **read_inputs(regressor_files() if has_own_regressor else ())})
    labels = distinct(world_label(*each, source) for each in tested)
    tested_on = tuple(zip(labels, others, strict=False))
    common = Trial(source, digest, "", 0, episodes, seconds, tests, seed, tested_on, opponent)
    entries = []
    for label, baseline in fixed.items():  # First, so that one which fails does so before any training.
        files |= (own := read_inputs(contestants.files_of_contestant(baseline, made)))
        entries.append(common._replace(name=label, baseline=baseline, digest=digest + _mark(baseline, own, reuse)))
    for name, recipe in recipes.items():
        kind = registered_here(recipe.regressor)
        regressor = None if kind is None else parcel_of(kind, recipe.regressor, workers)
        entries.append(common._replace(name=name, regressor=regressor, keeps_model=True))

    runner = TrialRunner(as_path(output), workers, progress, files, reuse or not has_code)
    models = _model_paths(runner.folder / "models", list(recipes), trials, files)
    results = measure(runner, [entry._replace(number=number) for number in range(trials) for entry in entries])
    results = dict(sorted(results.items(), key=lambda each: each[0].baseline is not None))
    setting = _setting(common, made, recipes, tested, fixed)
    report = build_report(setting, results, _keep_models(results, models), runner.folder / PAGE)
    report.write()
    for caveat in caveats(results):
        warn(caveat)
    return replace(report, reused=runner.reused)


def _recipes(learners: Sequence[str], world: World) -> dict[str, Recipe]:
    given = [] if isinstance(learners, str) else as_list(learners)
    for each in given:
        if not isinstance(each, str) or each in contestants.built_in_names(world):
            raise OptionError(
                f"{quote(contestants.label_of(each))} is not a learner's name. Give a policy that does not learn with "
                "--baseline, or baselines= in the library. Register a regressor of your own, and name it as in q/NAME."
            )
    names = list(dict.fromkeys(each.strip() for each in given))
    if not 1 <= len(names) <= len(STYLES):
        raise OptionError(f"compare takes a list of 1 to {len(STYLES)} learners, such as q, q/tg and sarsa:decay=0.9.")
    return {name: recipe_named(world, name) for name in names}


def _require_fit(
    world: World, recipes: Iterable[Recipe], tested: list[World], baselines: list[Sent], opponent: Sent | None
) -> None:
    """What cannot work is refused before any trial has run."""
    if len(tested) > MOST_TEST_WORLDS or len(baselines) > len(BASELINE_STYLES):
        raise OptionError(
            f"compare takes up to {len(BASELINE_STYLES)} baselines, and {MOST_TEST_WORLDS} worlds to test on. "
            "A folder of problems counts as one."
        )
    if opponent is not None:
        contestants.require_contestant(opponent, require_game(world))
    for baseline in baselines:
        contestants.require_contestant(baseline, world)
    against = None if opponent is None else contestants.contestant_from(opponent)
    untrained = [starting_model(world, recipe, 0, None) for recipe in recipes]
    for policy in [*untrained, *map(contestants.contestant_from, baselines)]:
        for each in tested:
            prepare(policy, each, None, against, plies=1)


def _mark(baseline: Sent, files: Contents, reuse: bool) -> str:
    """What tells a baseline from that of an earlier run. The learners' trials are kept, whatever becomes of it."""
    is_known = not contestants.runs_users_code(baseline) or (reuse and not isinstance(baseline, Parcel))
    return digest_of(files) if is_known else uuid.uuid4().hex


def _model_paths(folder: Path, names: list[str], trials: int, inputs: Contents) -> dict[str, list[Path]]:
    with reporting_failure(folder, "cannot be used as a folder"):
        folder.mkdir(parents=True, exist_ok=True)
    paths = [[folder / f"{stem}-{number}.relrl" for number in range(trials)] for stem in file_stems(names)]
    for path in (path for each in paths for path in each):
        check_output(path, MODEL, inputs)
    return dict(zip(names, paths, strict=True))


def _keep_models(results: dict[Trial, Result], paths: dict[str, list[Path]]) -> dict[str, dict[int, Path]]:
    """Each learner's files, by the numbers of their trials."""
    kept: dict[str, dict[int, Path]] = {name: {} for name in paths}
    for trial, result in results.items():
        if result.model is not None:
            kept[trial.name][trial.number] = path = paths[trial.name][trial.number]
            write_atomically(path, base64.b64decode(result.model))
        elif trial.keeps_model:
            warn(f"The model of {trial.name} in trial {trial.number} is too large for a file, and is not kept.")
    return kept


def _setting(
    trial: Trial,
    world: World,
    recipes: dict[str, Recipe],
    tested: list[tuple[WorldSource, World]],
    baselines: dict[str, Sent],
) -> Setting:
    title, opponent, sparring = f"Learners compared on {name_of(world)}", None, {}
    if isinstance(world, Game):
        own = world.default_opponent
        opponent = own if trial.against is None else contestants.full_name_of_contestant(trial.against, world)
        sparring = {name: "itself" if recipe.family.plays_itself else own for name, recipe in recipes.items()}
        title += f", against {own if trial.against is None else contestants.label_of(received(trial.against))}"
    return Setting(
        title,
        full_name_of_world(trial.world, world),
        [(full_name_of_world(source, each), tests_in(each, trial.tests)) for source, each in tested],
        opponent,
        sparring,
        {label: contestants.full_name_of_contestant(each, world) for label, each in baselines.items()},
    )
