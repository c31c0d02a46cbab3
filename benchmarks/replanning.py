"""Replanning in a process against doing so through a file: `python -m benchmarks.replanning [PARCELS [MODEL]]`.

In each round, all parcels and vans of a courier problem are somewhere else; in the second series, the goal is new too.
Times are medians of the process's CPU time. The policy's run is the part that no reuse can save.
"""

import sys
import tempfile
from pathlib import Path
from random import Random
from statistics import median

import relrl
from benchmarks.courier import COURIER, Courier, timed, trained

ROUNDS = 60


def main(parcels, model, path):
    def through_file(state, goal):
        path.write_text(courier.text(state, goal))
        return relrl.solve(model, relrl.make(COURIER / "domain.pddl", path))

    courier = Courier(parcels, Random(0))
    goal = courier.placed("at", "parcel")
    world = relrl.make(COURIER / "domain.pddl", courier.text(courier.state(), goal))
    for series in ("a new state", "a new state and goal"):
        rounds = []
        for _ in range(ROUNDS):
            changes = {"state": courier.state()} | (
                {"goal": courier.placed("at", "parcel")} if "goal" in series else {}
            )
            expected, by_file = timed(through_file, changes["state"], changes.get("goal", goal))
            found, in_process = timed(relrl.solve, model, world, **changes)
            assert found.plan
            assert found.plan == expected.plan
            [problem] = relrl.make(COURIER / "domain.pddl", path).members
            run = model.policy(problem).bind(problem).pursue(Random(0), problem.max_steps)
            rounds.append((by_file, in_process, timed(list, run)[1]))
        by_file, in_process, policy = (1000 * median(column) for column in zip(*rounds, strict=True))
        print(
            f"{series}: {by_file:.1f} ms through a file, {in_process:.1f} ms in the process "
            f"({in_process / by_file:.2f} of that), of which the policy's run is {policy:.1f} ms"
        )


if __name__ == "__main__":
    model = relrl.load(sys.argv[2]) if len(sys.argv) > 2 else trained()
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 200, model, Path(scratch, "problem.pddl"))
