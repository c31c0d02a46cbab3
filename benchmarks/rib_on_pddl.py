"""RIB-Q on the first ten training problems of four IPC 2023 domains: `python -m benchmarks.rib_on_pddl`.

Everything goes through the command line, and plado checks the plans and finds the shortest.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from relrl import pddl
from tests.plado_oracle import Plado
from tests.shared import IPC


def relrl(*arguments):
    return subprocess.run([sys.executable, "-m", "relrl", *map(str, arguments)], capture_output=True, text=True)


def plan_lengths(model, domain, problems, *options):
    """The length of each plan that is found."""
    lengths = []
    for problem in problems:
        plan = model.with_suffix(".plan")
        if relrl("solve", model, domain, problem, "-o", plan, *options).returncode == 0:
            actions = pddl.read_plan(plan)
            if not Plado(domain, problem).accepts(actions):
                raise SystemExit(f"plado rejects the plan for {problem}")
            lengths.append(len(actions))
    return lengths


def measure(name, folder):
    domain, problems = IPC / name / "domain.pddl", sorted((IPC / name / "training").glob("*.pddl"))[:10]
    easy = sorted((IPC / name / "testing/easy").glob("*.pddl"))
    print(f"{name}: the shortest plans take {sum(Plado(domain, problem).shortest() for problem in problems)} steps")
    for label, budget in (("trained", ("--seconds", 60)), ("untrained", ("--episodes", 0))):
        model = folder / f"{name}-{label}.relrl"
        run = json.loads(relrl("train", domain, *problems, "--learner", "rib-q", *budget, "-o", model, "--json").stdout)
        lengths = plan_lengths(model, domain, problems, "--no-search")
        print(
            f"  {label}: {run['model_size']} prototypes, {len(lengths)} of 10 in {sum(lengths)} steps;",
            f"testing/easy: {len(plan_lengths(model, domain, easy, '--no-search'))} of 30,",
            f"with 5 s of search {len(plan_lengths(model, domain, easy, '--seconds', 5))}",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for domain_name in sys.argv[1:] or ("blocksworld", "ferry", "miconic", "spanner"):
            measure(domain_name, Path(scratch))
