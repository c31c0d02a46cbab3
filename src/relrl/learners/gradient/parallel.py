"""Working on a collector's cases at once. The number of cores changes no result."""

import math
import multiprocessing
import os
import signal
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from contextvars import copy_context
from multiprocessing.connection import Connection
from typing import Self, TypeVar

from relrl.base.clock import checkpoint, now, uninterrupted
from relrl.base.signals import exit_with
from relrl.learners.gradient.collectors import Case, Collector
from relrl.learners.gradient.episode_collector import EpisodeCollector, News

Result = TypeVar("Result")
FORK_SECONDS, POLL_SECONDS = 0.015, 0.05


class Parallel:
    """Compiled episodes run in threads, a problem's in one and in their order. Those in Python run in forks."""

    def __init__(self, collector: Collector) -> None:
        self._count, self._pool = collector.threads, ThreadPoolExecutor(collector.threads)
        self._forked = collector if isinstance(collector, EpisodeCollector) and collector.runs_python else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.shutdown()

    def map(self, work: Callable[[Case], Result], cases: Sequence[Case]) -> list[Result]:
        checkpoint()
        if self._count == 1 or not cases:
            return [work(case) for case in cases]
        return _in_forks(self._forked, work, cases) if self._forked else self._in_threads(work, cases)

    def _in_threads(self, work: Callable[[Case], Result], cases: Sequence[Case]) -> list[Result]:
        by_problem: defaultdict[int, list[Case]] = defaultdict(list)
        for case in cases:
            by_problem[case.problem].append(case)
        jobs = [
            self._pool.submit(copy_context().run, lambda some: {case: work(case) for case in some}, some)
            for _, some in sorted(by_problem.items(), reverse=True)
        ]
        results = {case: result for job in jobs for case, result in job.result().items()}
        return [results[case] for case in cases]


def _in_forks(collector: EpisodeCollector, work: Callable[[Case], Result], cases: Sequence[Case]) -> list[Result]:
    """The first case shows how many forks will pay. If one fails, the work is done here, to raise the world's error."""
    started, first, rest = now(), work(cases[0]), cases[1:]
    count = min(collector.threads, int(math.sqrt((now() - started) * len(rest) / FORK_SECONDS)))

    def with_news(case: Case) -> tuple[Result, News]:
        collector.take_news()
        with uninterrupted():
            return work(case), collector.take_news()

    if count > 1 and sys.platform == "linux" and not multiprocessing.current_process().daemon:
        with suppress(EOFError, OSError):
            done = _forked_map(with_news, rest, count)
            for _, news in done:
                collector.hear(news)
            return [first, *(result for result, _ in done)]
    return [first, *map(work, rest)]


def _forked_map(work: Callable[[Case], Result], cases: Sequence[Case], count: int) -> list[Result]:
    """Raises `EOFError` if a fork ends without its results."""
    context, results = multiprocessing.get_context("fork"), dict[Case, Result]()
    with ExitStack() as stack:
        pipes = []
        for first in range(count):
            ours, theirs = map(stack.enter_context, context.Pipe(duplex=False))
            fork = context.Process(target=_serve, args=(work, cases[first::count], theirs, os.getpid()))
            fork.start()
            stack.callback(fork.join)
            stack.callback(fork.kill)
            theirs.close()
            pipes.append(ours)
        for pipe in pipes:
            while not pipe.poll(POLL_SECONDS):
                checkpoint()
            results |= pipe.recv()
    return [results[case] for case in cases]


def _serve(work: Callable[[Case], Result], cases: Sequence[Case], pipe: Connection, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    exit_with(parent)
    with suppress(BaseException):
        pipe.send({case: work(case) for case in cases})
