"""Whole commands on the Autoscale and ADL benchmarks: `python -m benchmarks.autoscale OUT.json [options]`.

A run goes on from what OUT.json holds. plado checks every plan of relrl's. Fast Downward is GPL, so it only ever runs
as a separate process; the package up-fast-downward carries a build.
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from statistics import geometric_mean

import relrl
from tests.plado_oracle import Plado
from tests.shared import DATA

AUTOSCALE, ADL = DATA / "autoscale", DATA / "adl"
SETS = {"develop": [f"p{n:02}" for n in range(2, 30, 6)], "report": [f"p{n:02}" for n in range(3, 31, 3)]}
GIGABYTES = 4
LAMA = Path(__file__).with_name("lama-first.json")
SLOW = 10


def files_of(domain, name):
    folder = ADL / domain.removeprefix("adl-") if domain.startswith("adl-") else AUTOSCALE / domain / "testing"
    own = folder / f"domain-{name}.pddl"
    return own if own.exists() else folder / "domain.pddl", folder / f"{name}.pddl"


def problems_of(domain, sets):
    if domain.startswith("adl-"):
        return sorted(path.stem for path in files_of(domain, "")[0].parent.glob("*.pddl") if path.stem != "domain")
    return [name for each in sets for name in SETS.get(each, [each])]


def is_valid(plan, domain, problem, scratch):
    """plado cannot read `either`, nor a problem's requirements. In a predicate, a wider type changes nothing."""
    text = re.sub(r"\(:requirements[^)]*\)", "", problem.read_text())
    (problem := scratch / "problem.pddl").write_text(text)
    declarations, *actions = re.split(r"(?=\(:action)", domain.read_text())
    (copy := scratch / "domain.pddl").write_text(re.sub(r"\(either [^)]*\)", "object", declarations) + "".join(actions))
    return Plado(copy, problem).accepts([line.strip("()").split() for line in plan.splitlines() if line[:1] == "("])


def run_lama(options, domain, name):
    """It is limited and timed by its processor time, so that other work on the machine does not count against it."""
    limits = ["--overall-memory-limit", f"{GIGABYTES}G", "--overall-time-limit", f"{options.seconds:.0f}s"]
    command = [sys.executable, options.lama.resolve(), *limits, "--alias", "lama-first", *files_of(domain, name)]
    with tempfile.TemporaryDirectory() as scratch:
        with subprocess.Popen(
            command, cwd=scratch, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as lama:
            log, usage = lama.stdout.read(), os.wait4(lama.pid, 0)[2]
        seconds = round(usage.ru_utime + usage.ru_stime, 2)
    cost = re.search(r"Plan cost: (\d+)", log)
    result = {"cost": float(cost[1]) if cost and seconds <= options.seconds else None, "seconds": seconds}
    return result | {"unsolvable": True} if "no solution" in log.lower() else result


def run_relrl(options, domain, name):
    files = [path.resolve() for path in files_of(domain, name)]
    models = [path.resolve() for path in options.models.glob(f"{domain}.relrl")] if options.models else []
    limits = ["--seconds", str(options.seconds), "--gigabytes", str(GIGABYTES)]
    command = [sys.executable, "-m", "relrl", "solve", *models, *files, *limits, "--json", "-o", "plan"]
    with tempfile.TemporaryDirectory() as scratch:
        started = time.perf_counter()
        with subprocess.Popen(
            command, cwd=scratch, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True
        ) as process:
            try:
                output, notes = process.communicate(timeout=options.seconds)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                return {"cost": None, "seconds": options.seconds, "failure": "time ran out"}
        result = {"cost": None, "seconds": round(time.perf_counter() - started, 2)}
        if process.returncode:
            return result | {"failure": (notes or output).strip().splitlines()[-1]}
        if not is_valid(Path(scratch, "plan").read_text(), *files, Path(scratch)):
            raise AssertionError(f"plado rejects the plan for {domain} {name}")
    return result | {key: json.loads(output)[key] for key in ("cost", "found_by", "search")}


def report(results, seconds):
    """Beside the published LAMA-first, whose machine was slower."""
    reference, ratios, counts = json.loads((AUTOSCALE / "reference.json").read_text()), [], {}
    for key, result in sorted(results.items()):
        domain, name = key.split("/")
        lama = reference[f"{domain}/testing/{name}.pddl"]
        solved = (result["cost"] is not None, (lama["lama_first_seconds"] or 1e9) <= seconds, lama["lama_first_cost"])
        counts.setdefault(domain, []).append((True, *map(bool, solved)))
        if result["cost"] and lama["lama_first_cost"]:
            ratios.append(result["cost"] / lama["lama_first_cost"])
    print(f"{'':24}{'problems':>12}{'solved':>12}{f'LAMA {seconds:g} s':>12}{'LAMA 30 min':>12}")
    counts["all"] = [row for rows in counts.values() for row in rows]
    for domain, rows in counts.items():
        print(f"{domain:24}" + "".join(f"{sum(column):12}" for column in zip(*rows, strict=True)))
    if ratios:
        print(f"Cost over LAMA-first's: {geometric_mean(ratios):.3f}, the geometric mean of {len(ratios)}")


def compile_kernels():
    """Whatever is left to compile would count against the first problems."""
    for domain in ("blocksworld", "floortile"):
        relrl.solve(None, relrl.make(*files_of(domain, "p08")), seconds=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--problems", nargs="+", default=["develop"], help="develop, report, or names such as p02")
    parser.add_argument(
        "--domains", nargs="+", default=sorted(each.parent.name for each in AUTOSCALE.glob("*/testing"))
    )
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--models", type=Path, help="a folder with DOMAIN.relrl for the domains that have a model")
    parser.add_argument("--lama", type=Path, metavar="FAST_DOWNWARD.py", help="run LAMA-first in place of relrl")
    parser.add_argument("--jobs", type=int, default=1, help="how many problems are run at once")
    options = parser.parse_args()
    settings = {"seconds": options.seconds, "models": str(options.models), "lama": bool(options.lama)}
    saved = json.loads(options.output.read_text()) if options.output.exists() else {"settings": settings, "results": {}}
    if saved["settings"] != settings:
        parser.error(f"{options.output} was made with other settings: {saved['settings']}")
    if not options.lama:
        compile_kernels()
    run = run_lama if options.lama else run_relrl
    keys = [f"{domain}/{name}" for domain in options.domains for name in problems_of(domain, options.problems)]
    with ThreadPoolExecutor(options.jobs) as pool:
        jobs = {pool.submit(run, options, *key.split("/")): key for key in keys if key not in saved["results"]}
        for job in as_completed(jobs):
            saved["results"][jobs[job]] = job.result()
            print(jobs[job], job.result(), flush=True)
            (draft := options.output.with_suffix(".draft")).write_text(json.dumps(saved, indent=1))
            draft.replace(options.output)
    report(saved["results"], options.seconds)


if __name__ == "__main__":
    main()
