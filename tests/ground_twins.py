"""Small random tasks, and plain twins of the ground kernels."""

import math
from random import Random

import numpy as np

from relrl.planning.ground.space import apply, list_applicable, unpacked
from tests.tasks_for_tests import from_text
from tests.worlds.pddl.generated import Writer


def adl_problem(seed, folder):
    return from_text(folder, Writer(seed, chance=False).text()).members[0]


def strips_problem(seed, folder):
    """With negative conditions, and instances that add and delete the same atom."""
    rng = Random(seed)

    def literals(terms, count, positive):
        atoms = [f"({rng.choice('pqr')} {rng.choice(terms)})" for _ in range(count)]
        return " ".join(atom if rng.random() < positive else f"(not {atom})" for atom in atoms)

    terms, objects = ["?x", "?y", "a"], ["a", "b", "c"]
    actions = " ".join(
        f"(:action act{number} :parameters (?x ?y) :precondition (and (near ?x ?y) {literals(terms, 2, 0.8)})"
        f" :effect (and {literals(terms, 3, 0.55)}))"
        for number in range(5)
    )
    near = " ".join(f"(near {a} {b})" for a in objects for b in objects if rng.random() < 0.5)
    domain = f"(define (domain d) (:constants a) (:predicates (p ?x) (q ?x) (r ?x) (near ?x ?y)) {actions})"
    init, goal = literals(objects, 4, 1), literals(objects, 3, 0.8)
    text = f"(define (problem p) (:objects b c) (:init {near} {init}) (:goal (and {goal})))"
    return from_text(folder, domain, text).members[0]


def facts_of(bits):
    return set(np.flatnonzero(unpacked(bits, 32 * len(bits))).tolist())


def rows_of(lists):
    return [each.tolist() for each in np.split(lists.items, lists.starts[1:-1])][: len(lists.starts) - 1]


def successors(space, bits):
    actions = np.zeros(space.actions, np.int32)
    for action in actions[: list_applicable(space, bits, actions)].tolist():
        apply(space, bits, action, after := np.empty_like(bits))
        yield action, after


def graph_of(space):
    """All states by their bytes, and the edges between them."""
    states, edges, queue = {space.initial.tobytes(): space.initial}, [], [space.initial]
    for bits in queue:
        for action, after in successors(space, bits):
            edges.append((bits.tobytes(), action, after.tobytes()))
            if states.setdefault(after.tobytes(), after) is after:
                queue.append(after)
    return states, edges


def additive_costs(space, bits, without=None):
    """For each fact that the relaxation reaches when nothing may give `without`."""
    costs = dict.fromkeys(facts_of(bits) | set(space.negations[space.negated_derived].tolist()), 0)
    operators, before = list(zip(rows_of(space.needs), rows_of(space.gives), space.action_of >= 0, strict=True)), None
    while costs != before:
        before = dict(costs)
        for needs, gives, price in operators:
            cost = int(price) + sum(costs.get(need, math.inf) for need in needs)
            costs |= {fact: cost for fact in gives if fact != without and cost < costs.get(fact, math.inf)}
    return costs
