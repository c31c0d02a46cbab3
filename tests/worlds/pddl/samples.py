DOMAIN = """\
(define (domain post)
  (:requirements :strips :typing :equality :negative-preconditions :action-costs)
  (:types letter box - item
          item place - object)
  (:constants office - place)
  (:predicates (at ?p - place) (lies ?i - item ?p - place) (held ?i - item) (road ?a ?b - place) (rested))
  (:functions (total-cost) - number (length ?a ?b - place) - number)
  (:action go
    :parameters (?a ?b - place)
    :precondition (and (at ?a) (road ?a ?b) (not (= ?a ?b)))
    :effect (and (not (at ?a)) (at ?b) (increase (total-cost) (length ?a ?b))))
  (:action take
    :parameters (?i - item ?p - place)
    :precondition (and (at ?p) (lies ?i ?p) (not (held ?i)))
    :effect (and (not (lies ?i ?p)) (held ?i) (increase (total-cost) 1)))
  (:action rest
    :parameters ()
    :precondition (and)
    :effect (rested)))
"""

PROBLEM = """\
(define (problem round)
  (:domain post)
  (:objects note - letter crate - box farm mill - place)
  (:init (at office) (lies note farm) (lies crate mill)
         (road office farm) (road office mill) (road mill farm) (road farm office)
         (= (length office farm) 9) (= (length office mill) 2) (= (length mill farm) 2.5)
         (= (total-cost) 0))
  (:goal (and (held note)))
  (:metric minimize (total-cost)))
"""
