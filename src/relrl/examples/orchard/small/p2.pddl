(define (problem small-2)
  (:domain orchard)
  (:objects
    tree1 tree2 - tree
    apple1 apple2 - fruit)
  (:init
    (at barn)
    (hangs apple1 tree2) (hangs apple2 tree1))
  (:goal (and
    (stored apple1))))
