(define (problem large-1)
  (:domain workshop)
  (:objects
    old-lathe new-lathe - lathe
    part1 part2 part3 part4 part5 part6 part7 part8 part9 part10 - part)
  (:init (= (total-cost) 0) (= (warm-up old-lathe) 12) (= (warm-up new-lathe) 6))
  (:goal (and
    (shaped part1) (painted part1) (shaped part2) (painted part2) (shaped part3) (painted part3)
    (shaped part4) (painted part4) (shaped part5) (painted part5) (shaped part6) (painted part6)
    (shaped part7) (painted part7) (shaped part8) (painted part8) (shaped part9) (painted part9)
    (shaped part10) (painted part10)))
  (:metric minimize (total-cost)))
