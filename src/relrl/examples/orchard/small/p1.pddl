(define (problem small-1)
  (:domain orchard)
  (:objects
    tree1 - tree
    apple1 - fruit)
  (:init
    (at barn)
    (hangs apple1 tree1))
  (:goal (and
    (stored apple1))))
