"""Evaluating by many episodes or games, shared out among processes or a cluster."""

import math
import os
import uuid
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from relrl.acting.baseline import RANDOM
from relrl.acting.duels import DEFAULT_GAMES, Duel, Played, play_games, players_of, summarise_games
from relrl.acting.evaluation import (
    Evaluation,
    Sides,
    Test,
    counted_tests,
    evaluate,
    prepare,
    require_limits,
    run_episodes,
    share_out,
    summarise,
    warn_of_skipped,
)
from relrl.base.errors import OptionError
from relrl.base.files import PathLike
from relrl.experiments.cluster.mirror import located
from relrl.experiments.inputs import read_inputs
from relrl.experiments.workers import Workers
from relrl.learners.policy import Policy
from relrl.worlds.catalog import files_of, make
from relrl.worlds.protocol import World

BATCHES = 200


class _Setup(NamedTuple):
    run: str
    """Tells runs apart, since a process keeps what it has made from the files."""
    model: str | Path
    world: tuple[str, ...]
    episodes: int | None
    seconds: float | None
    max_steps: int | None
    against: str | Path | None
    plies: int
    seed: int


class _Batch(NamedTuple):
    setup: _Setup
    place: int
    """Of its problem among the world's."""
    numbers: range


def evaluate_all(
    model: PathLike,
    world: PathLike,
    problems: Iterable[PathLike] = (),
    *,
    episodes: int | None = None,
    seconds: float | None = None,
    max_steps: int | None = None,
    against: PathLike | None = None,
    plies: int = 1,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Evaluation | Duel:
    """`evaluate`, with the same result, in `jobs` processes or on the workers of a Dask `scheduler`.

    `model` and `against` are files or names, and `world` and `problems` are as for `make`.
    """
    require_limits(episodes, seconds, max_steps)
    if not all(isinstance(each, str | os.PathLike) for each in (model, world, against or "")):
        raise OptionError("evaluate_all takes files and names, not objects. Save the model, or use evaluate.")
    workers, spec = Workers(jobs, scheduler), tuple(os.fspath(part) for part in (world, *problems))
    if workers == Workers(1):
        return evaluate(
            model, make(*spec), episodes=episodes, seconds=seconds, max_steps=max_steps, against=against, plies=plies,
            seed=seed, progress=progress,
        )  # fmt: skip
    opponent = None if against is None else _name_or_path(against)
    setup = _Setup(uuid.uuid4().hex, _name_or_path(model), spec, episodes, seconds, max_steps, opponent, plies, seed)
    try:
        return _share_out(setup, workers, progress)
    finally:
        _prepared.cache_clear()


def _name_or_path(given: PathLike) -> str | Path:
    """Only a string can be a name, such as `random`."""
    return given if isinstance(given, str) else Path(given)


def _share_out(setup: _Setup, workers: Workers, progress: Callable[[int, int], None] | None) -> Evaluation | Duel:
    world, tested = _prepared(setup)
    if isinstance(tested, Sides):
        counts, names = [setup.episodes or DEFAULT_GAMES], list(players_of(tested.game))
    else:
        warn_of_skipped(shares := share_out(world, setup.episodes))
        counts, names = [share.episodes for share in shares], [RANDOM]
    models = [each for each in (setup.model, setup.against) if each is not None and each not in names]
    files = read_inputs([*models, *files_of(setup.world[0], world)])
    total, done = sum(counts), 0
    # A time limit is for a whole problem, which must then stay in one piece.
    size = math.ceil(total / BATCHES) if setup.seconds is None else total
    batches = [
        _Batch(setup, place, range(first, min(first + size, count)))
        for place, count in enumerate(counts)
        for first in range(0, count, size)
    ]
    results: dict[_Batch, list[Any]] = {}
    with closing(workers.run(_run_batch, batches, files)) as finished:
        for batch, results[batch] in finished:
            if progress:
                progress(done := done + len(batch.numbers), total)
    rows: list[list[Any]] = [[] for _ in counts]
    for batch in batches:
        rows[batch.place] += results[batch]
    if isinstance(tested, Sides):
        return summarise_games(list(map(Played._make, rows[0])))
    return summarise(list(chain.from_iterable(counted_tests(map(Test._make, each)) for each in rows)))


@lru_cache(maxsize=1)
def _prepared(setup: _Setup) -> tuple[World, Policy | Sides]:
    """Always the whole world, because a problem's scale of costs depends on the others."""
    world = make(*map(located, setup.world))
    return world, prepare(located(setup.model), world, setup.max_steps, located(setup.against), setup.plies)


def _run_batch(batch: _Batch) -> list[Test] | list[Played]:
    setup = batch.setup
    world, tested = _prepared(setup)
    if isinstance(tested, Sides):
        return list(play_games(*tested, batch.numbers, setup.seed, setup.seconds))
    share = share_out(world, setup.episodes)[batch.place]
    return list(run_episodes(tested, share, batch.numbers, setup.seconds, setup.max_steps, setup.seed))
