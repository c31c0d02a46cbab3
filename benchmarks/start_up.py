"""The wall time of short commands, before and after the kernels are compiled: `python -m benchmarks.start_up`."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

SOLVE = "solve model examples/courier/domain.pddl examples/courier/small/p4.pddl"
FIRST = {
    "pddl": ["train examples/courier/domain.pddl examples/courier/small --episodes 1000 -o model", SOLVE],
    "no-model": ["solve examples/courier/domain.pddl examples/courier/large/p2.pddl -o plan.txt --save learned"],
    "backgammon": ["train backgammon --episodes 200 -o player"],
}


def seconds(folder, command, cache="pddl"):
    environment = os.environ | {"NUMBA_CACHE_DIR": f"{folder}/kernels/{cache}"}
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "relrl", *command.split()], cwd=folder, env=environment, capture_output=True, check=True
    )
    return time.perf_counter() - started


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        seconds(scratch, "examples")
        for cache, commands in FIRST.items():
            total = sum(seconds(scratch, command, cache) for command in commands)
            print(f"{total:5.2f} s, from an empty cache: relrl {'; relrl '.join(commands)}", flush=True)
        for later in ("--help", SOLVE):
            print(f"{statistics.median(seconds(scratch, later) for _ in range(9)):5.2f} s, median of 9: relrl {later}")
