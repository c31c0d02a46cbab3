"""LAMA-first on the sample of IPC 2023 problems: `python -m benchmarks.lama FAST_DOWNWARD.py OUT.json`.

Fast Downward is GPL, so it only ever runs as a separate process. The package up-fast-downward carries a build.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.shared import IPC

SAMPLE = [f"medium/p{number:02}" for number in (1, 6, 12, 18, 24, 30)] + [
    f"hard/p{number:02}" for number in (1, 10, 29)
]
SECONDS, MEMORY = 60, "4G"
FAILURES_IN_A_ROW = 2


def run(python, driver, domain, name):
    with tempfile.TemporaryDirectory() as scratch:
        files = IPC / domain / "domain.pddl", IPC / domain / "testing" / f"{name}.pddl"
        command = [python, driver, "--overall-memory-limit", MEMORY, "--alias", "lama-first", *files]
        started = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=scratch, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
        )
        try:
            process.wait(SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        seconds, plan = time.perf_counter() - started, Path(scratch, "sas_plan")
        cost = plan.read_text().count("\n(") + 1 if process.returncode == 0 else None
        return {"domain": domain, "problem": name, "seconds": seconds, "cost": cost}


def run_domain(python, driver, domain):
    results = []
    for name in SAMPLE:
        results.append(run(python, driver, domain, name))
        print(results[-1], flush=True)
        if sum(result["cost"] is None for result in results[-FAILURES_IN_A_ROW:]) == FAILURES_IN_A_ROW:
            break
    return results


if __name__ == "__main__":
    driver, output = map(Path, sys.argv[1:])
    domains = sorted(path.parent.name for path in IPC.glob("*/domain.pddl"))
    with ThreadPoolExecutor(2) as pool:
        runs = pool.map(lambda domain: run_domain(sys.executable, driver.resolve(), domain), domains)
        output.write_text(json.dumps([result for results in runs for result in results], indent=1))
