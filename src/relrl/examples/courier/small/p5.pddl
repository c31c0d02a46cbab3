(define (problem small-5) (:domain courier)
  (:objects
    t1 t2 t3 t4 t5 t6 t7 - town
    van1 van2 - van
    p1 p2 p3 p4 p5 - parcel)
  (:init
    (road t1 t2) (road t2 t1) (road t2 t3) (road t3 t2) (road t2 t4) (road t4 t2) (road t2 t6) (road t6 t2)
    (road t3 t5) (road t5 t3) (road t4 t5) (road t5 t4) (road t6 t7) (road t7 t6)
    (parked van1 t2) (parked van2 t1)
    (at p1 t6) (at p2 t3) (at p3 t7) (at p4 t6) (at p5 t5))
  (:goal (and
    (at p1 t1) (at p2 t5) (at p3 t1) (at p4 t3) (at p5 t1))))
