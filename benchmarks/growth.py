"""Time and memory at ten times the usual episodes and objects: `python -m benchmarks.growth [LEARNER...]`.

The goal is `on`. Each run has a process of its own. Times are CPU times, and memory is the peak above that of a
process which has trained for a few episodes.
"""

import logging
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import relrl

LEARNERS = (
    "q/rib", "q/rib:distance=colours", "q/rib:distance=learned", "q/tg", "q/tilde", "q/trendi", "q/kbr",
    "td-lambda/rib", "state-td/rib", "q/rib:distance=colours,capacity=150", "q/kbr:capacity=150",
)  # fmt: skip
EPISODES, SIZES = 1000, (5, 16, 50)
SHORT_EPISODES, SHORT_STEPS = 10, 20


def blocks(size):
    return relrl.make("blocks", size=size, goal="on")


def peak():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def warmed_up(name):
    logging.getLogger("relrl").setLevel(logging.ERROR)
    relrl.train(blocks(4), *name.split("/"), episodes=100)
    return peak()


def more_episodes(name, file):
    base, started, cells = warmed_up(name), time.process_time(), []

    def note(run):
        if run.episodes in (EPISODES, 10 * EPISODES):
            cells.append(f"{time.process_time() - started:.1f} s, +{peak() - base:.0f} MB, size {run.size}")

    relrl.train(blocks(SIZES[0]), *name.split("/"), episodes=10 * EPISODES, progress=note)
    relrl.train(blocks(SIZES[0]), *name.split("/"), episodes=EPISODES, output=file)
    return f"{name} (base {base:.0f} MB) | {' | '.join(cells)}"


def more_objects(name, file, size):
    """Carries on from the model of 5 blocks, since random play finds no reward among 50. The first episode sets up."""
    base, marks = warmed_up(name), []
    relrl.train(
        blocks(size), f"{name.split('/')[0]}:max_steps={SHORT_STEPS}", episodes=1 + SHORT_EPISODES,
        start_from=relrl.load(file), progress=lambda run: marks.append((time.process_time(), run.steps)),
    )  # fmt: skip
    return f"{1000 * (marks[-1][0] - marks[0][0]) / (marks[-1][1] - marks[0][1]):.2f} ms, +{peak() - base:.0f} MB"


def alone(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


if __name__ == "__main__":
    print(
        f"learner | {EPISODES} episodes | {10 * EPISODES} episodes", *(f"a step, {n} blocks" for n in SIZES), sep=" | "
    )
    with tempfile.TemporaryDirectory() as folder:
        for learner in sys.argv[1:] or LEARNERS:
            alone(warmed_up, learner)  # Compiles.
            model = Path(folder, "model")
            row = [alone(more_episodes, learner, model), *(alone(more_objects, learner, model, n) for n in SIZES)]
            print(*row, sep=" | ", flush=True)
