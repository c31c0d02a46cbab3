"""Random domains that nest every kind of condition and effect, with variables that hide each other."""

from random import Random

ARITIES = {"flag": 0, "lit": 1, "wet": 1, "tied": 2, "near": 2}
"""No effect changes `near`."""
DERIVED = {"low": 2, "high": 1}
VARIABLES = ("?x", "?y", "?z")
OBJECTS = ("home", "a", "b", "c")


class Writer:
    def __init__(self, seed, chance=True):
        self.rng, self.chance = Random(seed), chance

    def atom(self, terms, arities):
        name = self.rng.choice(sorted(arities))
        return f"({' '.join([name, *(self.rng.choice(terms) for _ in range(arities[name]))])})"

    def declaration(self, terms):
        names = self.rng.sample(VARIABLES, self.rng.choice((1, 1, 2)))
        kinds = [self.rng.choice(("object", "thing", "tool", "object", "thing", "ghost")) for _ in names]
        return " ".join(f"{name} - {kind}" for name, kind in zip(names, kinds, strict=True)), [*terms, *names * 2]

    def condition(self, terms, depth, arities, positive=None):
        """The `positive` predicates are never negated."""
        kind = self.rng.choice(("atom", "and", "or", "not", "imply", "exists", "forall")) if depth else "atom"
        if kind == "atom":
            return self.atom(terms, arities | (positive or {"=": 2}))
        if kind in ("exists", "forall"):
            declared, terms = self.declaration(terms)
            return f"({kind} ({declared}) {self.condition(terms, depth - 1, arities, positive)})"
        count = {"not": 1, "imply": 2}.get(kind, self.rng.choice((0, 2, 2, 2, 2, 2, 3)))
        parts = [
            self.condition(terms, depth - 1, arities, positive if kind in ("and", "or") else None) for _ in range(count)
        ]
        return f"({kind} {' '.join(parts)})"

    def effect(self, terms, depth):
        kinds = ("add", "delete", "reward", *("and", "and", "when", "forall", *["probabilistic"] * self.chance) * depth)
        kind, changing = self.rng.choice(kinds), {name: arity for name, arity in ARITIES.items() if name != "near"}
        if kind in ("add", "delete"):
            return self.atom(terms, changing) if kind == "add" else f"(not {self.atom(terms, changing)})"
        if kind == "reward":
            return f"({self.rng.choice(('increase', 'decrease'))} (reward) {self.rng.choice(('1', '2.5'))})"
        if kind == "when":
            return f"(when {self.condition(terms, 2, ARITIES | DERIVED)} {self.effect(terms, depth - 1)})"
        if kind == "forall":
            variable = self.rng.choice(VARIABLES)
            declared = f"{variable} - {self.rng.choice(('thing', 'tool'))}"
            return f"(forall ({declared}) {self.effect([*terms, variable, variable], depth - 1)})"
        if kind == "and":
            return f"(and {self.effect(terms, depth - 1)} {self.effect(terms, depth - 1)})"
        shares = self.rng.choice((["0.3"], ["1/3", "2/3"], [".25", "0", "1/2"], ["1"]))
        return f"(probabilistic {' '.join(f'{share} {self.effect(terms, depth - 1)}' for share in shares)})"

    def goal(self):
        """Half of them are a `forall` whose objects the static `near` picks out."""
        if self.rng.random() < 0.5:
            return self.condition(OBJECTS, 3, ARITIES | DERIVED)
        declared, terms = self.declaration(["a"])
        picked = f"(and {self.atom(terms, {'near': 2})} {self.condition(terms, 1, {'near': 2})})"
        return f"(forall ({declared}) (imply {picked} {self.condition(terms, 2, ARITIES | DERIVED)}))"

    def text(self):
        pair, known = ["home", *["?x", "?y"] * 2], ARITIES | DERIVED
        actions = [
            f"(:action act{number} :parameters (?x - thing ?y) :precondition {self.condition(pair, number, known)}"
            f" :effect {self.effect(pair, 3)})"
            for number in range(4)
        ]
        facts = {self.atom(OBJECTS, ARITIES) for _ in range(14)}
        return f"""
            (define (domain made) (:types thing ghost - object tool - thing) (:constants home - object)
              (:predicates (flag) (lit ?x) (wet ?x) (tied ?x ?y) (near ?x ?y) (low ?x ?y) (high ?x))
              (:derived (low ?x ?y) (or (tied ?x ?y) (exists (?z) (and (low ?x ?z) (low ?z ?y)))))
              (:derived (low ?x ?y - thing) (and (near ?x ?y) {self.condition(pair, 2, ARITIES, {"low": 2})}))
              (:derived (high ?x) {self.condition(["?x"], 3, ARITIES | {"low": 2}, {"high": 1})})
              {" ".join(actions)})
            (define (problem p) (:domain made) (:objects a - thing b c - tool) (:init {" ".join(sorted(facts))})
              (:goal {self.goal()}) (:goal-reward 7))
        """
