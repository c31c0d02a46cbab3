(define (problem small-4)
  (:domain glacier)
  (:objects
    c1 c2 c3 c4 c5 c6 - camp)
  (:init
    (at c1)
    (trail c1 c2) (trail c2 c1)
    (trail c2 c3) (trail c3 c2) (crevassed c2 c3) (crevassed c3 c2)
    (trail c1 c4) (trail c4 c1)
    (trail c4 c5) (trail c5 c4) (crevassed c4 c5) (crevassed c5 c4)
    (trail c4 c6) (trail c6 c4))
  (:goal (forall (?c - camp) (stocked ?c)))
  (:goal-reward 1000)
  (:metric maximize (reward)))
