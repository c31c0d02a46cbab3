(define (problem small-6)
  (:domain orchard)
  (:objects
    tree1 tree2 tree3 - tree
    apple1 apple2 apple3 apple4 - fruit)
  (:init
    (at barn)
    (hangs apple1 tree3) (hangs apple2 tree1) (hangs apple3 tree2) (hangs apple4 tree1))
  (:goal (and
    (stored apple1) (stored apple2) (stored apple3))))
