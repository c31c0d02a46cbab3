(define (problem large-1)
  (:domain orchard)
  (:objects
    tree1 tree2 tree3 tree4 tree5 tree6 tree7 tree8 - tree
    apple1 apple2 apple3 apple4 apple5 apple6 apple7 apple8 apple9 apple10 apple11 apple12 apple13
    apple14 apple15 apple16 apple17 apple18 - fruit)
  (:init
    (at barn)
    (hangs apple1 tree2) (hangs apple2 tree5) (hangs apple3 tree3) (hangs apple4 tree5)
    (hangs apple5 tree2) (hangs apple6 tree2) (hangs apple7 tree6) (hangs apple8 tree8)
    (hangs apple9 tree2) (hangs apple10 tree6) (hangs apple11 tree7) (hangs apple12 tree6)
    (hangs apple13 tree4) (hangs apple14 tree8) (hangs apple15 tree8) (hangs apple16 tree5)
    (hangs apple17 tree1) (hangs apple18 tree1))
  (:goal (and
    (stored apple1) (stored apple2) (stored apple3) (stored apple4) (stored apple5) (stored apple6)
    (stored apple7) (stored apple8) (stored apple9) (stored apple10) (stored apple11)
    (stored apple12) (stored apple13) (stored apple14) (stored apple15))))
