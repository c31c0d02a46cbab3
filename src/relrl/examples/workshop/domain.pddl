; Each part must be shaped and then painted. Shaping by hand is slow; the lathe
; is quick but must warm up first, so it pays only for several parts. Paint on
; a part that is not yet shaped spoils it for good.
(define (domain workshop)
  (:requirements :strips :typing :negative-preconditions :action-costs)
  (:types part lathe)
  (:predicates (running ?l - lathe)
               (shaped ?p - part)
               (painted ?p - part))
  (:functions (total-cost) - number
              (warm-up ?l - lathe) - number)

  (:action start
    :parameters (?l - lathe)
    :precondition (not (running ?l))
    :effect (and (running ?l) (increase (total-cost) (warm-up ?l))))

  (:action turn
    :parameters (?p - part ?l - lathe)
    :precondition (and (running ?l) (not (shaped ?p)) (not (painted ?p)))
    :effect (and (shaped ?p) (increase (total-cost) 1)))

  (:action carve
    :parameters (?p - part)
    :precondition (and (not (shaped ?p)) (not (painted ?p)))
    :effect (and (shaped ?p) (increase (total-cost) 5)))

  (:action paint
    :parameters (?p - part)
    :precondition (not (painted ?p))
    :effect (and (painted ?p) (increase (total-cost) 2))))
