"""The wall time of short commands, before and after the kernels are compiled: `python -m benchmarks.start_up`."""

import os
import statistics
import subprocess
import sys
import tempfile
import time


def seconds(folder, command):
    environment = os.environ | {"NUMBA_CACHE_DIR": f"{folder}/kernels"}
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "relrl", *command.split()], cwd=folder, env=environment, capture_output=True, check=True
    )
    return time.perf_counter() - started


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        seconds(scratch, "examples")
        for first in (
            "train examples/courier/domain.pddl examples/courier/small --episodes 1000 -o model",
            "train backgammon --episodes 200 -o player",
        ):
            print(f"{seconds(scratch, first):5.2f} s, compiling: relrl {first}")
        for later in ("--help", "solve model examples/courier/domain.pddl examples/courier/small/p4.pddl"):
            print(f"{statistics.median(seconds(scratch, later) for _ in range(9)):5.2f} s, median of 9: relrl {later}")
