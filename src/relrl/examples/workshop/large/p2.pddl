(define (problem large-2)
  (:domain workshop)
  (:objects
    old-lathe new-lathe - lathe
    part1 part2 part3 part4 part5 part6 part7 part8 part9 part10 part11 part12 part13 part14 part15
    part16 part17 part18 part19 part20 part21 part22 part23 part24 part25 part26 part27 part28
    part29 part30 part31 part32 part33 part34 part35 part36 part37 part38 part39 part40 - part)
  (:init (= (total-cost) 0) (= (warm-up old-lathe) 12) (= (warm-up new-lathe) 6))
  (:goal (and
    (shaped part1) (painted part1) (shaped part2) (painted part2) (shaped part3) (painted part3)
    (shaped part4) (painted part4) (shaped part5) (painted part5) (shaped part6) (painted part6)
    (shaped part7) (painted part7) (shaped part8) (painted part8) (shaped part9) (painted part9)
    (shaped part10) (painted part10) (shaped part11) (painted part11)
    (shaped part12) (painted part12) (shaped part13) (painted part13)
    (shaped part14) (painted part14) (shaped part15) (painted part15)
    (shaped part16) (painted part16) (shaped part17) (painted part17)
    (shaped part18) (painted part18) (shaped part19) (painted part19)
    (shaped part20) (painted part20) (shaped part21) (painted part21)
    (shaped part22) (painted part22) (shaped part23) (painted part23)
    (shaped part24) (painted part24) (shaped part25) (painted part25)
    (shaped part26) (painted part26) (shaped part27) (painted part27)
    (shaped part28) (painted part28) (shaped part29) (painted part29)
    (shaped part30) (painted part30) (shaped part31) (painted part31)
    (shaped part32) (painted part32) (shaped part33) (painted part33)
    (shaped part34) (painted part34) (shaped part35) (painted part35)
    (shaped part36) (painted part36) (shaped part37) (painted part37)
    (shaped part38) (painted part38) (shaped part39) (painted part39)
    (shaped part40) (painted part40)))
  (:metric minimize (total-cost)))
