import pytest

import relrl
from relrl.worlds.pddl import goals

MAIL = """
(define (domain mail) (:types letter box) (:predicates (to ?t - letter ?b - box) (in ?t - letter ?b - box))
  (:action post :parameters (?t - letter ?b - box) :effect (in ?t ?b)))
(define (problem p) (:objects {letters} - letter {boxes} - box) (:init {addresses}) (:goal {goal}))
"""


def goal_of(write, goal, size, boxes_each=1):
    letters, boxes = (" ".join(f"{kind}{number}" for number in range(size)) for kind in "tb")
    addresses = " ".join(f"(to t{n} b{(n + more) % size})" for n in range(size) for more in range(boxes_each))
    return relrl.make(write("mail.pddl", MAIL.format_map(locals()))).members[0].goal


@pytest.mark.parametrize(
    ("goal", "predicate"),
    [
        ("(forall (?t - letter ?b - box) (imply (to ?t ?b) (in ?t ?b)))", "in"),
        ("(forall (?t - letter) (forall (?b - box) (imply (to ?t ?b) (in ?t ?b))))", "in"),
        (
            "(forall (?t - letter) (exists (?b - box) (and (to ?t ?b) (in ?t ?b))))",
            "(exists (?1 - box) (and (to ?2 ?1) (in ?2 ?1)))",
        ),
        ("(forall (?t - letter ?b - box) (not (in ?t ?b)))", "(forall (?1 - box) (not (in ?2 ?1)))"),
    ],
)
def test_a_goal_has_the_same_predicate_whatever_the_size_and_the_facts(write, goal, predicate):
    small, large = goal_of(write, goal, 2), goal_of(write, goal.replace("?b", "?other"), 1000, boxes_each=2)
    assert {atom[0] for atom in small} == {atom[0] for atom in large} == {predicate}
    assert (len(small), len(large)) == (2, 2000 if predicate == "in" else 1000)


def test_a_goal_with_too_many_instances_is_refused(write, monkeypatch):
    monkeypatch.setattr(goals, "MAX_INSTANCES", 100)
    with pytest.raises(relrl.LimitError, match="quantifiers"):
        goal_of(write, "(forall (?t ?u - letter ?b - box) (imply (to ?t ?b) (in ?u ?b)))", 20)
