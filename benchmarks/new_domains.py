"""The defaults on three other domains, at ten times the training size: `python -m benchmarks.new_domains`."""

import sys
import tempfile
from pathlib import Path
from statistics import fmean

import relrl
from benchmarks.domains import GENERATORS, domain_file, write_problems
from tests.plado_oracle import require_valid

TRAINING, TESTING = [size for size in range(1, 11) for _ in range(5)], [100] * 10


def measure(name, folder):
    domain, model = domain_file(name), folder / "model.relrl"
    small, large = write_problems(name, folder / "small", TRAINING), write_problems(name, folder / "large", TESTING)
    run = relrl.train(relrl.make(domain, small), output=model).run
    solved = [attempt for attempt in relrl.solve_all(model, domain, [large]) if attempt.solved]
    for attempt in solved:
        require_valid(domain, attempt)
    alone = sum(attempt.solved for attempt in relrl.solve_all(model, domain, [large], search=False))
    print(f"{name}: {run.size} rules in {run.seconds:.0f} s; of {len(TESTING)}, {alone} by the policy alone,", end=" ")
    print(f"{len(solved)} with search", end="")
    if solved:
        print(
            f", in {fmean(each.steps for each in solved):.0f} steps and {fmean(each.seconds for each in solved):.1f} s",
            end="",
        )
    print(flush=True)


if __name__ == "__main__":
    for domain_name in sys.argv[1:] or GENERATORS:
        with tempfile.TemporaryDirectory() as scratch:
            measure(domain_name, Path(scratch))
