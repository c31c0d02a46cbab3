"""Whole commands on Autoscale, the ADL set or the IPC sample: `python -m benchmarks.autoscale OUT.json [options]`.

A run goes on from what OUT.json holds. plado checks every plan of relrl's. Fast Downward is GPL, so it only ever runs
as a separate process; the package up-fast-downward carries a build. Its results are kept in lama-first.json.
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
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import relrl
from benchmarks.lama import SAMPLE
from tests.plado_oracle import Plado
from tests.shared import DATA, IPC

AUTOSCALE, ADL = DATA / "autoscale", DATA / "adl"
SETS = {"develop": [f"p{n:02}" for n in range(2, 30, 6)], "report": [f"p{n:02}" for n in range(3, 31, 3)]}
GIGABYTES = 4
LAMA = Path(__file__).with_name("lama-first.json")
SLOW, TRAINING_SECONDS = 10, 120


def files_of(domain, name):
    if domain.startswith("ipc-"):
        return (folder := IPC / domain.removeprefix("ipc-")) / "domain.pddl", folder / "testing" / f"{name}.pddl"
    folder = ADL / domain.removeprefix("adl-") if domain.startswith("adl-") else AUTOSCALE / domain / "testing"
    own = folder / f"domain-{name}.pddl"
    return own if own.exists() else folder / "domain.pddl", folder / f"{name}.pddl"


def problems_of(domain, sets):
    if domain.startswith("adl-"):
        return sorted(path.stem for path in files_of(domain, "")[0].parent.glob("*.pddl") if path.stem != "domain")
    return SAMPLE if domain.startswith("ipc-") else [name for each in sets for name in SETS.get(each, [each])]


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
    """Beside LAMA-first as it was run here, on the problems that both have been run on."""
    lama, by_domain = json.loads(LAMA.read_text())["results"], {}
    for key in sorted(results):
        by_domain.setdefault(key.split("/")[0], []).append(key)
    by_domain["all but ADL"] = [key for key in results if not key.startswith("adl-")]
    print(
        f"{'':24}{'problems':>10}{'solved':>10}{'both run':>10}{'solved':>10}{'by LAMA':>10}{'cost':>10}{'speed':>10}"
    )
    for domain, keys in by_domain.items():
        pairs = [(results[key], lama[key]) for key in keys if key in lama]
        solved = [sum(pair[side]["cost"] is not None for pair in pairs) for side in (0, 1)]
        both = [(ours, theirs) for ours, theirs in pairs if ours["cost"] and theirs["cost"]]
        costs = [ours["cost"] / theirs["cost"] for ours, theirs in both]
        speeds = [theirs["seconds"] / ours["seconds"] for ours, theirs in both if theirs["seconds"] > SLOW]
        counts = len(keys), sum(results[key]["cost"] is not None for key in keys), len(pairs), *solved
        means = (f"{geometric_mean(ratios):.2f}" if ratios else "" for ratios in (costs, speeds))
        print(f"{domain:24}" + "".join(f"{each:>10}" for each in (*counts, *means)))
    print(f"With {seconds:g} s. Ratios to LAMA-first where both solve; speed where it takes over {SLOW} s.")


def train(options, domain):
    """A domain without `training/` gets no model."""
    folder, model = AUTOSCALE / domain / "training", options.models / f"{domain}.relrl"
    if folder.is_dir() and not model.exists():
        options.models.mkdir(exist_ok=True)
        arguments = [folder / "domain.pddl", folder, "-o", model, "--seconds", str(TRAINING_SECONDS)]
        subprocess.run([sys.executable, "-m", "relrl", "train", *arguments], check=False)


def take_core(free):
    """The commands that this thread starts have one core. On Linux, a process takes its cores from that thread."""
    os.sched_setaffinity(0, {free.pop()})


def compile_kernels():
    """Whatever is left to compile would count against the first problems."""
    for domain, name in (("blocksworld", "p08"), ("floortile", "p02"), ("logistics", "p02"), ("adl-miconic", "f3-4")):
        with tempfile.TemporaryDirectory() as scratch:
            relrl.solve(None, relrl.make(*files_of(domain, name)), seconds=8, save=Path(scratch, "model"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--problems", nargs="+", default=["develop"], help="develop, report, or names such as p02")
    domains = sorted(each.parent.name for each in AUTOSCALE.glob("*/testing"))
    parser.add_argument(
        "--domains", nargs="+", default=domains, help="those of Autoscale, or as adl-citycar and ipc-ferry"
    )
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--models", type=Path, help="a folder for DOMAIN.relrl, which is trained if it is missing")
    parser.add_argument("--lama", type=Path, metavar="FAST_DOWNWARD.py", help="run LAMA-first in place of relrl")
    parser.add_argument("--jobs", type=int, default=1, help="how many problems are run at once, each on one core")
    options = parser.parse_args()
    settings = {"seconds": options.seconds, "models": str(options.models), "lama": bool(options.lama)}
    saved = json.loads(options.output.read_text()) if options.output.exists() else {"settings": settings, "results": {}}
    if saved["settings"] != settings:
        parser.error(f"{options.output} was made with other settings: {saved['settings']}")
    if not options.lama:
        compile_kernels()
    run = run_lama if options.lama else run_relrl
    keys = [f"{domain}/{name}" for domain in options.domains for name in problems_of(domain, options.problems)]
    with ThreadPoolExecutor(options.jobs, initializer=partial(take_core, sorted(os.sched_getaffinity(0)))) as pool:
        list(pool.map(partial(train, options), options.domains if options.models else ()))
        jobs = {pool.submit(run, options, *key.split("/", 1)): key for key in keys if key not in saved["results"]}
        for job in as_completed(jobs):
            saved["results"][jobs[job]] = job.result()
            print(jobs[job], job.result(), flush=True)
            (draft := options.output.with_suffix(".draft")).write_text(json.dumps(saved, indent=1))
            draft.replace(options.output)
    report(saved["results"], options.seconds)


if __name__ == "__main__":
    main()
