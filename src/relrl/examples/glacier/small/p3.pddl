(define (problem small-3)
  (:domain glacier)
  (:objects
    c1 c2 c3 c4 - camp)
  (:init
    (at c1)
    (trail c1 c2) (trail c2 c1)
    (trail c1 c3) (trail c3 c1)
    (trail c2 c4) (trail c4 c2) (crevassed c2 c4) (crevassed c4 c2))
  (:goal (forall (?c - camp) (stocked ?c)))
  (:goal-reward 1000)
  (:metric maximize (reward)))
