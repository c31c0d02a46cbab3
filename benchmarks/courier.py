"""How the time to solve grows with a courier problem's size: `python -m benchmarks.courier [MODEL]`.

Each problem has three towns for ten parcels, and a van for a hundred. Times are medians of CPU time: of reading,
solving, shortening and checking in this process, and of the whole command in a new one.
"""

import resource
import subprocess
import sys
import tempfile
import time
from importlib.resources import files
from pathlib import Path
from random import Random
from statistics import median

import relrl
from relrl.pddl import format_plan

COURIER = Path(str(files("relrl"))) / "examples/courier"
SIZES, ROUNDS = (1000, 3000, 10_000), 5


class Courier:
    def __init__(self, parcels, rng, vans=None):
        counts = {"town": max(parcels * 3 // 10, 2), "van": vans or max(parcels // 100, 1), "parcel": parcels}
        self.names = {kind: [f"{kind[0]}{number}" for number in range(count)] for kind, count in counts.items()}
        self.rng, towns = rng, self.names["town"]
        pairs = [(town, rng.choice(towns[:place])) for place, town in enumerate(towns) if place]
        pairs += [rng.sample(towns, 2) for _ in range(len(towns) // 3)]
        self.roads = [("road", *ends) for a, b in pairs for ends in ((a, b), (b, a))]

    def placed(self, predicate, kind):
        return [(predicate, name, self.rng.choice(self.names["town"])) for name in self.names[kind]]

    def state(self):
        return self.placed("parked", "van") + self.placed("at", "parcel")

    def text(self, state, goal):
        objects = " ".join(f"{' '.join(names)} - {kind}" for kind, names in self.names.items())
        parts = f"(:objects {objects}) (:init {format_plan(self.roads + state)}) (:goal (and {format_plan(goal)}))"
        return f"(define (problem large) (:domain courier) {parts})"


def timed(function, *arguments, **options):
    started = time.process_time()
    return function(*arguments, **options), time.process_time() - started


def trained():
    return relrl.train(relrl.make(COURIER / "domain.pddl", COURIER / "small"))


def command_seconds(*arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "relrl", "solve", *arguments], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(model, folder):
    domain, problem, saved, first = COURIER / "domain.pddl", folder / "problem.pddl", folder / "model.relrl", None
    model.save(saved)
    for parcels in SIZES:
        courier = Courier(parcels, Random(0))
        problem.write_text(courier.text(courier.state(), courier.placed("at", "parcel")))
        runs = [timed(lambda: relrl.solve(model, relrl.make(domain, problem))) for _ in range(ROUNDS)]
        if not (solution := runs[0][0]).plan:
            sys.exit(f"{parcels:,} parcels: {solution.failure}")
        inside = median(seconds for _, seconds in runs)
        whole = median(command_seconds(saved, domain, problem) for _ in range(ROUNDS))
        first = first or (solution.steps, inside, whole)
        print(
            f"{parcels:,} parcels, by the {solution.found_by}:",
            f"{solution.steps:,} steps (x{solution.steps / first[0]:.1f}),",
            f"{inside:.3f} s in the process (x{inside / first[1]:.1f}),",
            f"{whole:.2f} s as a command (x{whole / first[2]:.1f})",
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(relrl.load(sys.argv[1]) if len(sys.argv) > 1 else trained(), Path(scratch))
