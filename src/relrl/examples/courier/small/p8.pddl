(define (problem small-8) (:domain courier)
  (:objects
    t1 t2 t3 t4 t5 t6 t7 t8 t9 t10 - town
    van1 van2 - van
    p1 p2 p3 p4 p5 p6 p7 p8 - parcel)
  (:init
    (road t1 t2) (road t2 t1) (road t1 t3) (road t3 t1) (road t1 t4) (road t4 t1) (road t1 t5) (road t5 t1)
    (road t1 t9) (road t9 t1) (road t2 t6) (road t6 t2) (road t2 t7) (road t7 t2) (road t2 t10) (road t10 t2)
    (road t3 t5) (road t5 t3) (road t4 t8) (road t8 t4) (road t6 t8) (road t8 t6)
    (parked van1 t2) (parked van2 t3)
    (at p1 t7) (at p2 t1) (at p3 t6) (at p4 t10) (at p5 t6) (at p6 t9) (at p7 t4) (at p8 t3))
  (:goal (and
    (at p1 t3) (at p2 t6) (at p3 t4) (at p4 t1) (at p5 t5) (at p6 t6) (at p7 t9) (at p8 t6))))
