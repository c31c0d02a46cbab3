; Parts are cast from ingots, and welded in pairs into larger ones. The catalogue
; has more than is ordered, and there are no ingots to spare for the rest.
(define (domain foundry)
  (:requirements :strips :typing :negative-preconditions)
  (:types part ingot furnace)
  (:predicates (simple ?p - part)
               (recipe ?whole ?left ?right - part)
               (solid ?i - ingot)
               (empty ?f - furnace)
               (molten ?f - furnace)
               (made ?p - part)
               (have ?p - part))

  (:action melt
    :parameters (?i - ingot ?f - furnace)
    :precondition (and (solid ?i) (empty ?f))
    :effect (and (not (solid ?i)) (not (empty ?f)) (molten ?f)))

  (:action cast
    :parameters (?p - part ?f - furnace)
    :precondition (and (simple ?p) (not (made ?p)) (molten ?f))
    :effect (and (not (molten ?f)) (empty ?f) (made ?p) (have ?p)))

  (:action weld
    :parameters (?whole ?left ?right - part)
    :precondition (and (recipe ?whole ?left ?right) (have ?left) (have ?right))
    :effect (and (not (have ?left)) (not (have ?right)) (made ?whole) (have ?whole))))
