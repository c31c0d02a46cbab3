"""Each feature through the command and the library, the slowest first: `python -m benchmarks.breadth FOLDER [NAME...]`.

A job is a fixed amount of work, on a small input and on one with ten times the objects or episodes. Times are of
processor time on one core, with the kernels compiled. The library's leave out imports. FOLDER keeps the inputs and the
results, so a run carries on where it stopped. Jobs whose names contain a NAME are measured anew.
"""

import json
import logging
import os
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import relrl
from benchmarks import breadth_inputs

ROOT, SIZES, TIMEOUT = Path(__file__).parents[1], (1, 10), 60
COURIER, WAREHOUSE = "courier/domain.pddl courier{n}.pddl", "warehouse/domain.pddl warehouse{n}.pddl"
GLACIER, WEEDS = "glacier/domain.pddl glacier{n}.pddl", "weeds/domain.rddl weeds{n}.rddl"
FOLDER, FEW = "courier/domain.pddl folder{n}", "courier/domain.pddl few{n}.pddl"
PLANT, BLOCKS = "plant.py:Plant:machines={6n}", "blocks:goal=on,size={3n}"
BOARD = "breakthrough.py:Breakthrough:size={side}"


def make(world):
    return f"relrl.make(*{world.split()})"


def flags(options):
    return " ".join(f"--{key} {value}" for key, value in options.items())


def keywords(options):
    return ", ".join(
        f"{key}={value if str(value).lstrip('{')[0].isdigit() else repr(value)}" for key, value in options.items()
    )


def train(world, **options):
    return f"train {world} {flags(options)} -o out.relrl", f"relrl.train({make(world)}, {keywords(options)})"


def evaluate(model, world, **options):
    library = f"relrl.evaluate({model!r}, {make(world)}, {keywords(options)})"
    return f"evaluate {model} {world} {flags(options)}", library


def solve(model, world):
    return f"solve {model or ''} {world} -o out.txt", f"assert relrl.solve({model!r}, {make(world)}).plan"


def explain_step(model, world, step):
    return f"explain {model} {world} --step {step}", f"relrl.explain_choice({model!r}, {make(world)}, step={step})"


JOBS = {
    "check PDDL": (f"check {COURIER}", make(COURIER)),
    "check a plan": (
        f"check {COURIER} --plan plan{{n}}.txt",
        f"pddl.validate_plan(pddl.load(*{COURIER.split()}), pddl.read_plan('plan{{n}}.txt'))",
    ),
    "check RDDL": (f"check {WEEDS}", make(WEEDS)),
    "check a Python world": (f"check {PLANT}", f"relrl.check_world({make(PLANT)})"),
    "check a game": (f"check {BOARD}", f"relrl.check_world({make(BOARD)})"),
    "solve by a model": solve("courier.relrl", COURIER),
    "solve numbers by a model": solve("warehouse.relrl", WAREHOUSE),
    "solve without a model": solve(None, COURIER),
    "solve numbers without a model": solve(None, WAREHOUSE),
    "solve a folder": (
        f"evaluate courier.relrl {FOLDER} --search",
        f"relrl.solve_all('courier.relrl', {make(FOLDER)})",
    ),
    "train rules on a PDDL problem": train(COURIER, episodes=1000),
    "train rules on a folder": train(FOLDER, episodes=1000),
    "train rules on PPDDL": train(GLACIER, episodes=1000),
    "train rules on RDDL": train(WEEDS, episodes=100),
    "train rules in Python": train(PLANT, episodes=100),
    "train rules in Gymnasium": train("taxi.py:Taxi", learner="policy-gradient", episodes="{30n}"),
    "train values in Gymnasium": train("taxi.py:Taxi", episodes="{30n}"),
    "train values on PDDL": train(FEW, learner="q:max_steps=50", episodes=10),
    **{
        f"train q with {name}": train(BLOCKS, learner="q:max_steps=30", regressor=name, episodes=20)
        for name in ("rib", "rib:distance=learned", "tg", "tilde", "trendi", "kbr", "sampled")
    },
    **{
        f"train {name}": train(BLOCKS, learner=f"{name}:max_steps=30", episodes=20)
        for name in ("state-td", "qlarc", "svrrl", "svrrl-td")
    },
    "train backgammon": train("backgammon", episodes="{300n}"),
    "train backgammon by svrrl": train("backgammon", learner="svrrl", episodes="{300n}"),
    "train a game in Python": train(BOARD, episodes=100),
    "train in OpenSpiel": train("connect-four", episodes="{100n}"),
    "evaluate PPDDL": evaluate("glacier.relrl", GLACIER, episodes=30),
    "evaluate RDDL": evaluate("weeds.relrl", WEEDS, episodes=30),
    "evaluate rules in Python": evaluate("plant.relrl", PLANT, episodes=30),
    "evaluate in Gymnasium": evaluate("taxi.relrl", "taxi.py:Taxi", episodes="{30n}"),
    "evaluate rib": evaluate("rib.relrl", BLOCKS, episodes=10),
    "evaluate a tree": evaluate("tree.relrl", BLOCKS, episodes=10),
    "duel in backgammon": evaluate("backgammon.relrl", "backgammon", episodes="{300n}"),
    "duel against a search": evaluate("breakthrough.relrl", BOARD, against="search-2", episodes=4),
    "duel against MCTS": evaluate("random", "backgammon", against="mcts-100", episodes="{1n}"),
    "explain a choice of rules": explain_step("courier.relrl", COURIER, 100),
    "explain a choice of rib": explain_step("rib.relrl", BLOCKS, 1),
    "explain patterns": ("explain backgammon.relrl", "relrl.load('backgammon.relrl').explain()"),
    "weigh rules": (
        f"explain courier.relrl {COURIER} --importance",
        f"relrl.weigh_rules('courier.relrl', {make(COURIER)})",
    ),
    "compare": (
        "compare blocks:size=4 --learner q --learner q/tg --trials {1n} --episodes 50 -o out",
        "relrl.compare('blocks:size=4', ['q', 'q/tg'], trials={1n}, episodes=50, output='out')",
    ),
    "replan": (
        None,
        f"world = {make(COURIER)}\nfor _ in range(10): relrl.solve('courier.relrl', world, goal=[('at', 'p0', 't1')])",
    ),
    "a world as an environment": (
        None,
        f"env = gymnasium.WorldEnv({make(FEW)}, on_illegal='stay', max_steps=10**4); env.reset(seed=0)\n"
        "for step in range(3000): env.step(env.action_masks().argmax())",
    ),
}


def sized(text, n):
    sizes = {f"{times}n": times * n for times in (1, 3, 6, 30, 100, 300)}
    return text.format(n=n, side=4 if n == 1 else 12, **sizes)


def run_library(code, n):
    """A first run, on the small input, imports and compiles."""
    logging.getLogger("relrl").setLevel(logging.ERROR)
    for size in (1, n):
        shutil.rmtree("out", ignore_errors=True)
        started = time.process_time()
        exec("import relrl; from relrl import pddl" + ", gymnasium" * ("Env" in code) + "\n" + sized(code, size), {})
    print(time.process_time() - started)


def run(*arguments):
    """Its output and its processor time. Status 1 only says that a short training saw no reward."""
    shutil.rmtree("out", ignore_errors=True)
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": str(ROOT)}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(
        [sys.executable, "-m", *arguments], env=environment, capture_output=True, text=True, timeout=TIMEOUT
    )
    if done.returncode > (arguments[1] == "train"):
        sys.exit(f"{' '.join(arguments)} failed:\n{done.stderr}")
    return done.stdout, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def measure(name, n):
    """The seconds of the command, if there is one, and of the library."""
    try:
        library = float(run("benchmarks.breadth", "--library", name, str(n))[0].split()[-1])
        return [(command := JOBS[name][0]) and run("relrl", *sized(command, n).split())[1], library]
    except subprocess.TimeoutExpired:
        return [TIMEOUT, TIMEOUT]


def main(folder, *names):
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    Path(folder).mkdir(exist_ok=True)
    os.chdir(folder)
    if not (kept := Path("results.json")).exists():
        shutil.copytree(Path(relrl.__file__).with_name("examples"), ".", dirs_exist_ok=True)
        breadth_inputs.write_models()
        for n in SIZES:
            breadth_inputs.write_problems(n)
        kept.write_text("{}")
    results = json.loads(kept.read_text())
    for name in JOBS:
        if name not in results or any(each in name for each in names):
            results[name] = [seconds for n in SIZES for seconds in measure(name, n)]
            kept.write_text(json.dumps(results))
    print(f"{'':36}{'small: command':>16}{'library':>9}{'large: command':>16}{'library':>9}{'growth':>8}")
    for name in sorted(JOBS, key=lambda name: -max(filter(None, results[name]))):
        cells = (
            f"{seconds:{width}.2f}" if seconds else " " * width
            for seconds, width in zip(results[name], (16, 9, 16, 9), strict=True)
        )
        print(f"{name:36}{''.join(cells)}{results[name][3] / results[name][1]:8.0f}")


if __name__ == "__main__":
    if sys.argv[1] == "--library":
        run_library(JOBS[sys.argv[2]][1], int(sys.argv[3]))
    else:
        main(*sys.argv[1:])
