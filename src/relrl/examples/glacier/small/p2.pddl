(define (problem small-2)
  (:domain glacier)
  (:objects
    c1 c2 c3 - camp)
  (:init
    (at c1)
    (trail c1 c2) (trail c2 c1) (crevassed c1 c2) (crevassed c2 c1)
    (trail c1 c3) (trail c3 c1))
  (:goal (forall (?c - camp) (stocked ?c)))
  (:goal-reward 1000)
  (:metric maximize (reward)))
