"""Small PDDL problems that between them use every kind of option and condition."""

from importlib.resources import files

import relrl
from benchmarks.domains import GENERATORS, domain_file, write_problems

MOSAIC = """
(define (domain mosaic) (:types robot cell dye)
  (:predicates (next ?a ?b - cell) (at ?r - robot ?c - cell) (free ?c - cell) (dipped ?r - robot ?d - dye)
               (dyed ?c - cell ?d - dye) (noisy))
  (:action roll :parameters (?r - robot ?a ?b - cell) :precondition (and (at ?r ?a) (next ?a ?b) (free ?b))
    :effect (and (not (at ?r ?a)) (at ?r ?b) (free ?a) (not (free ?b))))
  (:action dip :parameters (?r - robot ?old ?new - dye) :precondition (dipped ?r ?old)
    :effect (and (not (dipped ?r ?old)) (dipped ?r ?new)))
  (:action dye :parameters (?r - robot ?a ?b - cell ?d - dye)
    :precondition (and (at ?r ?a) (next ?a ?b) (free ?b) (dipped ?r ?d))
    :effect (and (not (free ?b)) (dyed ?b ?d) (noisy)))
  (:action hush :effect (not (noisy))))
"""
CRATES = """
(define (domain crates) (:types cell crate)
  (:predicates (next ?a ?b - cell) (line ?a ?b ?c - cell) (here ?c - cell) (on ?x - crate ?c - cell) (taken ?c - cell))
  (:action walk :parameters (?a ?b - cell) :precondition (and (here ?a) (next ?a ?b) (not (taken ?b)))
    :effect (and (not (here ?a)) (here ?b)))
  (:action shove :parameters (?x - crate ?a ?b ?c - cell)
    :precondition (and (here ?a) (on ?x ?b) (line ?a ?b ?c) (not (taken ?c)))
    :effect (and (not (here ?a)) (here ?b) (not (on ?x ?b)) (on ?x ?c) (not (taken ?b)) (taken ?c))))
"""
TOLLS = """
(define (domain tolls) (:types town) (:constants home - town)
  (:predicates (in ?t - town) (seen ?t - town) (rested))
  (:functions (toll ?a ?b - town) (fee ?t - town) (total-cost))
  (:action ride :parameters (?a ?b - town) :precondition (and (in ?a) (not (= ?a ?b)))
    :effect (and (not (in ?a)) (in ?b) (increase (total-cost) (toll ?a ?b))))
  (:action tour :parameters (?t - town) :precondition (in ?t)
    :effect (and (seen ?t) (not (rested)) (increase (total-cost) (fee ?t))))
  (:action rest :precondition (in home) :effect (and (rested) (increase (total-cost) 1))))
"""
TOLLS_PROBLEM = """
(define (problem trip) (:domain tolls) (:objects a b c - town)
  (:init (in home) (= (toll home a) 9) (= (toll home b) 1) (= (toll b a) 2) (= (toll a c) 3) (= (toll b c) 8)
         (= (toll c home) 4) (= (toll a home) 20) (= (fee a) 1) (= (fee b) 5) (= (fee c) 2))
  (:goal (and (seen a) (seen c) (rested) (not (seen b)))) (:metric minimize (total-cost)))
"""


def grid(width, height):
    cells = {(x, y): f"c{x}-{y}" for x in range(width) for y in range(height)}
    ways = [(x, y, *step) for x, y in cells for step in ((0, 1), (1, 0), (0, -1), (-1, 0))]
    lines = [[cells.get((x + n * dx, y + n * dy)) for n in range(3)] for x, y, dx, dy in ways]
    steps = " ".join(f"(next {a} {b})" for a, b, _ in lines if b)
    return " ".join(cells.values()), steps, " ".join(f"(line {a} {b} {c})" for a, b, c in lines if c)


def crates(size, trips):
    """`trips` has each crate's cell and goal."""
    cells, steps, lines = grid(size, size)
    names = [f"x{number}" for number in range(len(trips))]
    init = " ".join(f"(on {name} {cell}) (taken {cell})" for name, (cell, _) in zip(names, trips, strict=True))
    goal = " ".join(f"(on {name} {cell})" for name, (_, cell) in zip(names, trips, strict=True))
    return (
        f"(define (problem p) (:domain crates) (:objects {cells} - cell {' '.join(names)} - crate)"
        f"(:init (here c0-0) {steps} {lines} {init}) (:goal (and {goal})))"
    )


def mosaic():
    cells, steps, _ = grid(3, 2)
    return (
        f"(define (problem p) (:domain mosaic) (:objects {cells} - cell r s - robot red blue - dye)"
        f"(:init {steps} (at r c0-0) (at s c1-1) (free c0-1) (free c1-0) (free c2-0) (free c2-1) (dipped r red)"
        "(dipped s red)) (:goal (and (dyed c0-0 blue) (dyed c2-1 red) (not (noisy)))))"
    )


WRITTEN = {
    "mosaic": (MOSAIC, mosaic()),
    "crates": (CRATES, crates(4, [("c1-1", "c2-2"), ("c2-1", "c3-1")])),
    "tolls": (TOLLS, TOLLS_PROBLEM),
}
NAMES = (*WRITTEN, *GENERATORS, "orchard", "workshop")


def from_text(folder, domain, *problems):
    paths = [folder / f"file{number}.pddl" for number in range(1 + len(problems))]
    for path, text in zip(paths, (domain, *problems), strict=True):
        path.write_text(text)
    return relrl.make(*paths)


def small_problem(name, folder):
    if name in WRITTEN:
        return from_text(folder, *WRITTEN[name]).members[0]
    if name in GENERATORS:
        return relrl.make(domain_file(name), write_problems(name, folder / name, [2])).members[0]
    example = files("relrl") / "examples" / name
    return relrl.make(example / "domain.pddl", example / "small/p3.pddl").members[0]


SAFES = """
(define (domain safes) (:types safe stage dial)
  (:predicates (next ?a ?b - stage) (last ?a - stage) (code ?a - stage ?d - dial) (at ?s - safe ?a - stage)
               (jammed ?s - safe) (open ?s - safe))
  (:action turn :parameters (?s - safe ?a ?b - stage ?d - dial) :precondition (and (at ?s ?a) (next ?a ?b))
    :effect (and (not (at ?s ?a)) (at ?s ?b) (when (not (code ?a ?d)) (jammed ?s))))
  (:action pull :parameters (?s - safe ?a - stage) :precondition (and (at ?s ?a) (last ?a) (not (jammed ?s)))
    :effect (open ?s)))
"""


def safes(count, stages):
    """One wrong turn in five dials jams a safe for good, so random play opens none."""
    names = [f"s{number}" for number in range(count)]
    init = [f"(next a{n} a{n + 1}) (code a{n} d{n * n % 5})" for n in range(stages)] + [f"(at {s} a0)" for s in names]
    return (
        f"(define (problem p) (:domain safes) (:objects {' '.join(names)} - safe d0 d1 d2 d3 d4 - dial "
        f"{' '.join(f'a{n}' for n in range(stages + 1))} - stage) (:init (last a{stages}) {' '.join(init)})"
        f"(:goal (and {' '.join(f'(open {name})' for name in names)})))"
    )
