"""Evaluating by many episodes or games, shared out among processes or a cluster."""

import math
import uuid
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from relrl.base.files import PathLike
from relrl.experiments.contestants import files_of_contestant, runs_users_code
from relrl.experiments.inputs import read_inputs
from relrl.experiments.parcels import (
    Sent,
    WorldSource,
    files_behind,
    may_run_users_code,
    received,
    sent,
    source_of,
    world_from,
)
from relrl.experiments.workers import Workers, retire_processes
from relrl.learners.representations import regressor_files
from relrl.models.model import Model
from relrl.policies.protocol import Chooser
from relrl.policies.thinking import Thinker
from relrl.running.duels import DEFAULT_GAMES, Contestant, Duel, Played, play_games, summarise_games
from relrl.running.evaluation import (
    Evaluation,
    Sides,
    Test,
    counted_tests,
    evaluate,
    prepare,
    require_limits,
    run_episodes,
    share_out,
    summarise_in,
    warn_of_skipped,
)
from relrl.worlds.protocol import World

BATCHES = 200


class _Setup(NamedTuple):
    run: str
    """Tells runs apart, since a process keeps what it has made from the files."""
    model: Sent
    world: WorldSource
    episodes: int | None
    seconds: float | None
    max_steps: int | None
    against: Sent | None
    plies: int
    think: float
    opening: int
    seed: int


class _Batch(NamedTuple):
    setup: _Setup
    place: int
    """Of its problem among the world's."""
    numbers: range


def evaluate_all(
    model: "Model | Chooser | Contestant",
    world: World | PathLike,
    problems: Iterable[PathLike] = (),
    *,
    episodes: int | None = None,
    seconds: float | None = None,
    max_steps: int | None = None,
    against: "Contestant | None" = None,
    plies: int = 1,
    think: float = 0,
    opening: int = 0,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Evaluation | Duel:
    """`evaluate`, with the same result, in `jobs` processes or on the workers of a Dask `scheduler`.

    `world` is a world, or with `problems` the arguments of `make`.
    """
    require_limits(episodes, seconds, max_steps)
    workers = Workers(jobs, scheduler)
    source = source_of(world, problems, workers)
    if workers == Workers(1):
        return evaluate(
            model, world_from(source), episodes=episodes, seconds=seconds, max_steps=max_steps, against=against,
            plies=plies, think=think, opening=opening, seed=seed, progress=progress,
        )  # fmt: skip
    opponent = None if against is None else sent(against, workers)
    setup = _Setup(
        uuid.uuid4().hex,
        sent(model, workers),
        source,
        episodes,
        seconds,
        max_steps,
        opponent,
        plies,
        think,
        opening,
        seed,
    )
    try:
        return _share_out(setup, workers, progress)
    finally:
        _prepared.cache_clear()


def _share_out(setup: _Setup, workers: Workers, progress: Callable[[int, int], None] | None) -> Evaluation | Duel:
    world, tested = _prepared(setup)
    if isinstance(tested, Sides):
        counts = [setup.episodes or DEFAULT_GAMES]
    else:
        warn_of_skipped(shares := share_out(world, setup.episodes))
        counts = [share.episodes for share in shares]
    given = setup.model, setup.against
    if may_run_users_code(setup.world, world) or regressor_files() or any(map(runs_users_code, given)):
        retire_processes()
    models = [file for each in given for file in files_of_contestant(each, world)]
    files = read_inputs([*models, *files_behind(setup.world, world)])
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
    return summarise_in(world, list(chain.from_iterable(counted_tests(map(Test._make, each)) for each in rows)))


@lru_cache(maxsize=1)
def _prepared(setup: _Setup) -> tuple[World, Chooser | Thinker | Sides]:
    """Always the whole world, because a problem's scale of costs depends on the others."""
    world = world_from(setup.world)
    return world, prepare(
        received(setup.model), world, setup.max_steps, received(setup.against), setup.plies, setup.think, setup.opening
    )


def _run_batch(batch: _Batch) -> list[Test] | list[Played]:
    setup = batch.setup
    world, tested = _prepared(setup)
    if isinstance(tested, Sides):
        return list(play_games(*tested, batch.numbers, setup.seed, setup.seconds))
    share = share_out(world, setup.episodes)[batch.place]
    return list(run_episodes(tested, share, batch.numbers, setup.seconds, setup.max_steps, setup.seed))
