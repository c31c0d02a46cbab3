"""Inputs of any size for `benchmarks.breadth`. Each function writes into the current folder."""

from itertools import pairwise
from pathlib import Path
from random import Random

import relrl
from benchmarks import warehouse
from benchmarks.courier import Courier


def write_courier(path, parcels, seed=7):
    courier = Courier(parcels, Random(seed))
    Path(path).write_text(courier.text(courier.state(), courier.placed("at", "parcel")))


def write_glacier(path, camps):
    rng, names = Random(7), [f"c{number}" for number in range(camps)]
    trails = [(name, rng.choice(names[max(place - 9, 0) : place])) for place, name in enumerate(names) if place]
    init = [f"(trail {a} {b}) (trail {b} {a})" for a, b in trails]
    init += [f"(crevassed {a} {b}) (crevassed {b} {a})" for a, b in trails if rng.random() < 0.3]
    Path(path).write_text(
        f"(define (problem p) (:domain glacier) (:objects {' '.join(names)} - camp) (:init (at c0) {' '.join(init)})"
        "(:goal (forall (?c - camp) (stocked ?c))) (:goal-reward 1000) (:metric maximize (reward)))"
    )


def write_weeds(path, beds):
    names = [f"b{number}" for number in range(beds)]
    facts = [f"BESIDE({a}, {b}); BESIDE({b}, {a});" for a, b in pairwise(names)] + [f"CROP({b});" for b in names[::3]]
    weeds = " ".join(f"weedy({name});" for name in names[::2])
    Path(path).write_text(
        f"non-fluents n {{ domain = weeds; objects {{ bed : {{{', '.join(names)}}}; }};"
        f" non-fluents {{ {' '.join(facts)} }}; }}\n"
        f"instance i {{ domain = weeds; non-fluents = n; init-state {{ {weeds} }};"
        " max-nondef-actions = 1; horizon = 30; discount = 1.0; }"
    )


def write_problems(n):
    """`n` is 1 for the small inputs and 10 for the large."""
    Path(f"folder{n}").mkdir(exist_ok=True)
    for number in range(20 * n):
        write_courier(f"folder{n}/p{number}.pddl", 5 + number % 20, number)
    write_courier(f"courier{n}.pddl", 300 * n)
    write_courier(f"few{n}.pddl", 5 * n)
    Path(f"warehouse{n}.pddl").write_text(warehouse.problem("warehouse", 30 * n, 5 if n == 1 else 16, 2, 7))
    write_glacier(f"glacier{n}.pddl", 30 * n)
    write_weeds(f"weeds{n}.rddl", 30 * n)
    plan = relrl.solve("courier.relrl", relrl.make("courier/domain.pddl", f"courier{n}.pddl")).plan
    Path(f"plan{n}.txt").write_text(relrl.pddl.format_plan(plan))


def write_models():
    for name, ending, episodes in (
        ("courier", "pddl", 3000),
        ("warehouse", "pddl", 2000),
        ("glacier", "pddl", 3000),
        ("weeds", "rddl", 300),
    ):
        relrl.train(relrl.make(f"{name}/domain.{ending}", f"{name}/small"), episodes=episodes, output=f"{name}.relrl")
    relrl.train("plant.py:Plant", episodes=300, output="plant.relrl")
    relrl.train("taxi.py:Taxi", episodes=300, output="taxi.relrl")
    relrl.train("blocks:size=5,goal=on", "q", episodes=1000, output="rib.relrl")
    relrl.train("blocks:size=5,goal=on", "q-rrl", episodes=100, output="tree.relrl")
    relrl.train("backgammon", episodes=2000, output="backgammon.relrl")
    relrl.train("breakthrough.py:Breakthrough", episodes=500, output="breakthrough.relrl")
