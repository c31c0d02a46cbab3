(define (problem small-2)
  (:domain workshop)
  (:objects
    old-lathe new-lathe - lathe
    part1 part2 - part)
  (:init (= (total-cost) 0) (= (warm-up old-lathe) 12) (= (warm-up new-lathe) 6))
  (:goal (and
    (shaped part1) (painted part1) (shaped part2) (painted part2)))
  (:metric minimize (total-cost)))
