(define (problem large-2)
  (:domain orchard)
  (:objects
    tree1 tree2 tree3 tree4 tree5 tree6 tree7 tree8 tree9 tree10 tree11 tree12 tree13 tree14 tree15
    - tree
    apple1 apple2 apple3 apple4 apple5 apple6 apple7 apple8 apple9 apple10 apple11 apple12 apple13
    apple14 apple15 apple16 apple17 apple18 apple19 apple20 apple21 apple22 apple23 apple24 apple25
    apple26 apple27 apple28 apple29 apple30 apple31 apple32 apple33 apple34 apple35 apple36 apple37
    apple38 apple39 apple40 apple41 apple42 apple43 apple44 apple45 apple46 apple47 apple48 apple49
    apple50 - fruit)
  (:init
    (at barn)
    (hangs apple1 tree2) (hangs apple2 tree12) (hangs apple3 tree14) (hangs apple4 tree7)
    (hangs apple5 tree12) (hangs apple6 tree14) (hangs apple7 tree13) (hangs apple8 tree11)
    (hangs apple9 tree11) (hangs apple10 tree1) (hangs apple11 tree10) (hangs apple12 tree8)
    (hangs apple13 tree14) (hangs apple14 tree14) (hangs apple15 tree6) (hangs apple16 tree4)
    (hangs apple17 tree12) (hangs apple18 tree6) (hangs apple19 tree12) (hangs apple20 tree14)
    (hangs apple21 tree2) (hangs apple22 tree4) (hangs apple23 tree15) (hangs apple24 tree10)
    (hangs apple25 tree4) (hangs apple26 tree4) (hangs apple27 tree13) (hangs apple28 tree3)
    (hangs apple29 tree13) (hangs apple30 tree9) (hangs apple31 tree8) (hangs apple32 tree2)
    (hangs apple33 tree2) (hangs apple34 tree6) (hangs apple35 tree15) (hangs apple36 tree9)
    (hangs apple37 tree15) (hangs apple38 tree8) (hangs apple39 tree2) (hangs apple40 tree5)
    (hangs apple41 tree9) (hangs apple42 tree5) (hangs apple43 tree12) (hangs apple44 tree2)
    (hangs apple45 tree9) (hangs apple46 tree6) (hangs apple47 tree14) (hangs apple48 tree15)
    (hangs apple49 tree9) (hangs apple50 tree4))
  (:goal (and
    (stored apple1) (stored apple2) (stored apple3) (stored apple4) (stored apple5) (stored apple6)
    (stored apple7) (stored apple8) (stored apple9) (stored apple10) (stored apple11)
    (stored apple12) (stored apple13) (stored apple14) (stored apple15) (stored apple16)
    (stored apple17) (stored apple18) (stored apple19) (stored apple20) (stored apple21)
    (stored apple22) (stored apple23) (stored apple24) (stored apple25) (stored apple26)
    (stored apple27) (stored apple28) (stored apple29) (stored apple30) (stored apple31)
    (stored apple32) (stored apple33) (stored apple34) (stored apple35) (stored apple36)
    (stored apple37) (stored apple38) (stored apple39) (stored apple40))))
