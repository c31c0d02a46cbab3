"""Loading every IPC 2023 test problem, and random walks beside plado's: `python -m benchmarks.simulator`."""

import random
import statistics
import time

from relrl import pddl
from tests.plado_oracle import Plado
from tests.shared import IPC, IPC_DOMAINS

WALK_STEPS = 2000
WALKS = 5


def load_all():
    times = {}
    for name in IPC_DOMAINS:
        for problem in sorted((IPC / name / "testing").rglob("*.pddl")):
            started = time.perf_counter()
            pddl.load(IPC / name / "domain.pddl", problem)
            times[problem] = time.perf_counter() - started
    slowest = max(times, key=times.get)
    print(f"{len(times)} problems loaded in {sum(times.values()):.0f} s")
    print(f"slowest: {slowest.relative_to(IPC)}, {slowest.stat().st_size / 1e6:.0f} MB, {times[slowest]:.1f} s")


def steps_per_second(initial, actions, apply, seed):
    """A step lists the applicable actions and applies one of them."""
    rng, state, started = random.Random(seed), initial, time.perf_counter()
    for _ in range(WALK_STEPS):
        state = apply(state, rng.choice(actions(state)))
    return WALK_STEPS / (time.perf_counter() - started)


def compare_walks(name):
    files = IPC / name / "domain.pddl", IPC / name / "testing/hard/p30.pddl"
    ours, theirs = pddl.load(*files), Plado(*files)
    ours.apply(ours.initial, ours.actions(ours.initial)[0])
    rates = [
        (
            steps_per_second(ours.initial, ours.actions, ours.apply, seed),
            steps_per_second(theirs.initial, lambda state: list(theirs.applicable(state)), theirs.apply, seed),
        )
        for seed in range(WALKS)
    ]
    relrl, plado = map(statistics.median, zip(*rates, strict=True))
    print(f"{name} hard p30: relrl {relrl:,.0f} steps/s, plado {plado:,.0f}, {relrl / plado:.1f} times")


if __name__ == "__main__":
    for domain in ("blocksworld", "ferry", "transport"):
        compare_walks(domain)
    load_all()
