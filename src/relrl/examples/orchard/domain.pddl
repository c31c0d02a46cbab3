; A picker brings fruit from the trees to the barn. Fruit that the goal does not
; ask for can stay where it is.
(define (domain orchard)
  (:requirements :strips :typing :equality)
  (:types fruit place - object
          tree - place)
  (:constants barn - place)
  (:predicates (at ?p - place)
               (hangs ?f - fruit ?t - tree)
               (in-basket ?f - fruit)
               (stored ?f - fruit))

  (:action walk
    :parameters (?from ?to - place)
    :precondition (and (at ?from) (not (= ?from ?to)))
    :effect (and (not (at ?from)) (at ?to)))

  (:action pick
    :parameters (?f - fruit ?t - tree)
    :precondition (and (at ?t) (hangs ?f ?t))
    :effect (and (not (hangs ?f ?t)) (in-basket ?f)))

  (:action store
    :parameters (?f - fruit)
    :precondition (and (at barn) (in-basket ?f))
    :effect (and (not (in-basket ?f)) (stored ?f))))
