(define (problem small-4)
  (:domain orchard)
  (:objects
    tree1 tree2 tree3 - tree
    apple1 apple2 apple3 - fruit)
  (:init
    (at barn)
    (hangs apple1 tree2) (hangs apple2 tree2) (hangs apple3 tree2))
  (:goal (and
    (stored apple1) (stored apple2))))
