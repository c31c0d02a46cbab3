(define (problem small-7) (:domain courier)
  (:objects
    t1 t2 t3 t4 t5 t6 t7 t8 t9 - town
    van1 van2 - van
    p1 p2 p3 p4 p5 p6 p7 - parcel)
  (:init
    (road t1 t2) (road t2 t1) (road t1 t3) (road t3 t1) (road t1 t9) (road t9 t1) (road t2 t6) (road t6 t2)
    (road t3 t4) (road t4 t3) (road t3 t6) (road t6 t3) (road t3 t8) (road t8 t3) (road t4 t5) (road t5 t4)
    (road t5 t6) (road t6 t5) (road t5 t7) (road t7 t5)
    (parked van1 t8) (parked van2 t6)
    (at p1 t4) (at p2 t1) (at p3 t9) (at p4 t1) (at p5 t7) (at p6 t5) (at p7 t2))
  (:goal (and
    (at p1 t8) (at p2 t2) (at p3 t8) (at p4 t2) (at p5 t1) (at p6 t1) (at p7 t6))))
