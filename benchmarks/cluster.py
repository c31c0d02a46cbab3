"""Local runs against runs on a Dask cluster that loses a worker midway: `python -m benchmarks.cluster`."""

import csv
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import relrl
from relrl.experiments.episode_sets import evaluate_all
from tests.local_cluster import local_cluster
from tests.shared import IPC


def curves(run, scratch, *arguments, **options):
    run(*arguments, output=(folder := mkdtemp(dir=scratch)), **options)
    return [row | {"seconds": 0} for row in csv.DictReader(Path(folder, "curves.csv").read_text().splitlines())]


def attempts(*arguments, **options):
    return [attempt._replace(seconds=0) for attempt in relrl.solve_all(*arguments, **options)]


def episodes(*arguments, **options):
    return evaluate_all(*arguments, **options).tests


def duel(*arguments, **options):
    return [evaluate_all(*arguments, **options)]


def cases(scratch):
    """No case has a time limit that it could reach, since that would make its numbers depend on the machine."""
    ferry, rules, gammon = IPC / "ferry/domain.pddl", Path(scratch, "ferry.relrl"), Path(scratch, "gammon.relrl")
    relrl.train(relrl.make(ferry, IPC / "ferry/training"), episodes=2000, output=rules)
    relrl.train(relrl.make("backgammon"), episodes=300, output=gammon)
    learners = ["backward", "q/tg", "q/kbr", "policy-gradient"]
    return {
        "reproduce": partial(curves, relrl.reproduce, scratch, "relational-td", trials=4, episodes=100),
        "compare": partial(curves, relrl.compare, scratch, "blocks", learners, trials=6, episodes=100, seconds=3600),
        "problems": partial(attempts, rules, ferry, [IPC / "ferry/testing"], search=False, seconds=None),
        "episodes": partial(episodes, "random", ferry, [IPC / "ferry/testing/easy"], episodes=1500),
        "duel": partial(duel, gammon, "backgammon", episodes=10_000),
    }


def with_a_kill(run, cluster):
    """The rows, and the number of tasks that the worker held when it got SIGKILL, half way through."""
    [doomed], held = cluster.start_workers(), []
    [state] = [each for each in cluster.scheduler.workers.values() if each.pid == doomed.pid]

    def kill(done, total):
        if 2 * done >= total and not held:
            held.append(len(state.processing))
            doomed.kill()

    return run(scheduler=cluster.address, progress=kill), held[0]


if __name__ == "__main__":
    failed = False
    with TemporaryDirectory() as scratch, local_cluster(scratch) as cluster:
        cluster.start_workers(threads=2)
        for name, run in cases(scratch).items():
            started, local, between = time.monotonic(), run(jobs=1), time.monotonic()
            remote, held = with_a_kill(run, cluster)
            differing = sum(near != far for near, far in zip(local, remote, strict=True))
            failed |= differing > 0 or held == 0
            print(
                f"{name}: {differing} of {len(local):,} rows differ; the killed worker held {held} tasks; "
                f"{between - started:.0f} s in one process, {time.monotonic() - between:.0f} s on the cluster",
                flush=True,
            )
    sys.exit(failed)
