"""Processor times beside another checkout's: `python -m benchmarks.speedup OTHER [CASE...]`.

A case is a name in `CASES`, or the start of some. Each runs in a new process for each side, and gives a checksum of its
result, so that it shows whether both sides compute the same.
"""

import json
import logging
import os
import runpy
import subprocess
import sys
import tempfile
import time
import zlib
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

import relrl
from relrl.experiments.relational_td import protocol
from relrl.experiments.svrrl import protocol as svrrl_protocol

ROOT = Path(__file__).parents[1]
SAMPLED_TRIALS = 2


class Plant(runpy.run_path(str(ROOT / "src/relrl/examples/plant.py"))["Plant"]):
    """With each worth as a constant, since the TD learners take no numbers."""

    constants = ("1", "2", "3")

    def start(self, rng):
        return [tuple(map(str, atom)) for atom in super().start(rng)]


class Marks:
    """A `progress` that notes the processor time and the steps."""

    def __init__(self):
        self.marks = []

    def __call__(self, run):
        self.marks.append((time.process_time(), run.steps))

    def milliseconds(self):
        (started, first), (ended, last) = self.marks[0], self.marks[-1]
        return 1000 * (ended - started) / (last - first)


def timed(function, *arguments, **options):
    started = time.process_time()
    result = function(*arguments, **options)
    return time.process_time() - started, result


def blocks(size):
    return relrl.make("blocks", size=size, goal="on")


def on_plant(learner, episodes):
    """The whole call, with its checks of the world; and the milliseconds a step, from the first episode on."""
    relrl.train(blocks(3), *learner.split("/"), episodes=30)  # Compiles.
    relrl.train(blocks(3), "q", "rib:distance=colours", episodes=30)
    seconds, model = timed(relrl.train, Plant(), *learner.split("/"), episodes=episodes, progress=(marks := Marks()))
    return [seconds, marks.milliseconds()], (
        model.size,
        model.steps,
        relrl.evaluate(model, Plant(), episodes=3).mean_reward,
    )


def step_of_rib(size):
    """In milliseconds, carrying on from 5 blocks as `benchmarks.growth` does."""
    small, marks = relrl.train(blocks(5), "q", episodes=1000), Marks()
    model = relrl.train(
        blocks(size), "q:max_steps=20", episodes=11 if size > 5 else 300, start_from=small,
        progress=marks,
    )  # fmt: skip
    values = [each.value for each in model.learned.items]
    return marks.milliseconds(), values


def large_trendi(prototypes, acts):
    """A trained model's prototypes, each many times over in states that differ by one more atom."""
    model = relrl.train(world := blocks(5), "q", "trendi", episodes=300)
    tags = [{("tag", str(number))} for number in range(prototypes // model.size + 1)]
    field = "items" if hasattr(model.learned, "items") else "prototypes"  # Its name in earlier commits.
    items = tuple(each._replace(state=each.state | tag) for each in getattr(model.learned, field) for tag in tags)

    def use(path):
        loaded = relrl.load(path)
        return loaded.policy(world).values(world.begin(Random(0)).situation).tolist() if acts else loaded.size

    with tempfile.TemporaryDirectory() as folder:
        replace(model, learned=replace(model.learned, **{field: items[:prototypes]})).save(
            path := Path(folder, "model")
        )
        del items
        return timed(use, path)


def relational_td():
    """A task's first trials fill the memo of distances. So the last that are run stand for those that are not."""
    protocol.run_trial(protocol.Trial(protocol.Task("on", 4), "rib-q", 0, 30, 0))  # Compiles.
    total, results = 0, []
    for task in (*protocol.TASKS, protocol.HIDDEN):
        for number in range(SAMPLED_TRIALS):
            trials = [protocol.Trial(task, learner, number, protocol.EPISODES, 0) for learner in protocol.LEARNERS]
            seconds, rows = timed(list, map(protocol.run_trial, trials))
            total, results = total + seconds, results + rows
        total += seconds * (protocol.TRIALS - SAMPLED_TRIALS)
    return total, results


def svrrl():
    """The first of its five trials, for each player."""
    for player in svrrl_protocol.PLAYERS:
        svrrl_protocol.run_trial(svrrl_protocol.Trial(player, 0, 110, 0))  # Compiles.
    seconds, rows = timed(list, map(svrrl_protocol.run_trial, svrrl_protocol.plan(1, svrrl_protocol.GAMES, 0)))
    return seconds, [each[-1].against_pubeval for each in rows]


def backgammon():
    relrl.train(relrl.make("backgammon"), episodes=250)  # Compiles.
    seconds, model = timed(relrl.train, relrl.make("backgammon"), episodes=5000)
    return seconds, model.size


EPISODES = dict.fromkeys(("q", "sarsa", "backward", "td-lambda"), 300) | {"q-rrl": 100, "state-td": 20}
EPISODES |= dict.fromkeys(("q/tg", "q/trendi", "q/kbr"), 150)
CASES = {
    **{
        f"plant {learner}, s and ms a step": partial(on_plant, learner, episodes)
        for learner, episodes in EPISODES.items()
    },
    **{f"step with {size} blocks, ms": partial(step_of_rib, size) for size in (5, 50)},
    "trendi of 900,000 loaded, s": partial(large_trendi, 900_000, acts=False),
    "trendi of 30,000 loaded and asked, s": partial(large_trendi, 30_000, acts=True),
    "relational-td, s": relational_td,
    "5,000 games of backgammon, s": backgammon,
    "svrrl, s": svrrl,
}


def run_in(checkout, case):
    environment = os.environ | {"PYTHONPATH": str(Path(checkout, "src")), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-P", __file__, "--one", case]
    return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)


if __name__ == "__main__":
    if sys.argv[1] == "--one":
        logging.getLogger("relrl").setLevel(logging.ERROR)
        figure, result = CASES[sys.argv[2]]()
        print(json.dumps([figure if isinstance(figure, list) else [figure], zlib.crc32(json.dumps(result).encode())]))
    else:
        print("case | other | this | ratio | same result")
        for name in (name for name in CASES if name.startswith(tuple(sys.argv[2:]) or "")):
            (theirs, their_result), (ours, our_result) = run_in(sys.argv[1], name), run_in(ROOT, name)
            for other, this in zip(theirs, ours, strict=True):
                print(
                    f"{name} | {other:.3g} | {this:.3g} | {other / this:.2f} | {their_result == our_result}", flush=True
                )
