"""The defaults on the probabilistic benchmarks: `python -m benchmarks.ppddl [--seconds S] [--seeds N...] [NAME...]`."""

import argparse

import relrl
from relrl.base.errors import counted
from tests.shared import IPPC_DOMAINS, PPDDL, ppddl_files

MAX_STEPS, THINK = 500, 0.01
EPISODES_PER_PROBLEM = 30
LARGE_EPISODES = 1000
SCALED = {
    "triangle-tire": ([f"triangle-tire-{size}.pddl" for size in (1, 2, 3)], "triangle-tire-20.pddl"),
    "cosanostra": ([f"cosanostra-n{size}.pddl" for size in (1, 2, 3, 4, 5)], "cosanostra-n50.pddl"),
}


def figures(model, domain, problems, episodes, think=0):
    world = relrl.make(domain, *problems)
    result = relrl.evaluate(model, world, episodes=episodes, max_steps=MAX_STEPS, think=think)
    (low, high), (least, most) = result.solved_interval, result.mean_reward_interval
    reward = f"{result.mean_reward:,.1f} ({least:,.1f} to {most:,.1f})"
    return f"{result.solved:.1%} ({low:.1%} to {high:.1%}), reward {reward}"


def measure(name, seconds, seeds, baseline, thinking):
    if name in SCALED:
        domain, training = PPDDL / name / "domain.pddl", [PPDDL / name / file for file in SCALED[name][0]]
        tests = {SCALED[name][1]: ([PPDDL / name / SCALED[name][1]], LARGE_EPISODES)}
    else:
        domain, problems = ppddl_files(f"ippc2008/{name}")
        training, parts = problems[:5], {"first five": problems[:5], "others": problems[5:]}
        tests = {title: (part, EPISODES_PER_PROBLEM * len(part)) for title, part in parts.items()}
    for seed in seeds:
        model = relrl.train(relrl.make(domain, *training), seconds=seconds, seed=seed)
        print(f"{name}, seed {seed}: {counted(model.size, 'rule')} in {model.run.seconds:.0f} s", flush=True)
        for title, test in tests.items():
            print(f"  {title}: {figures(model, domain, *test)}", flush=True)
        if thinking and (others := tests.get("others", [None])[0]):
            print(f"  others, thinking: {figures(model, domain, others, thinking * len(others), THINK)}", flush=True)
    for title, test in tests.items() if baseline else ():
        print(f"  random, {title}: {figures('random', domain, *test)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", default=[*SCALED, *IPPC_DOMAINS])
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--no-random", action="store_true")
    parser.add_argument("--thinking", type=int, default=10, help="Episodes of each larger problem, with thinking.")
    options = parser.parse_args()
    for domain_name in options.names:
        measure(domain_name, options.seconds, options.seeds, not options.no_random, options.thinking)
