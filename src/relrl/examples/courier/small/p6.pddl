(define (problem small-6) (:domain courier)
  (:objects
    t1 t2 t3 t4 t5 t6 t7 t8 - town
    van1 van2 - van
    p1 p2 p3 p4 p5 p6 - parcel)
  (:init
    (road t1 t2) (road t2 t1) (road t1 t3) (road t3 t1) (road t1 t8) (road t8 t1) (road t3 t4) (road t4 t3)
    (road t3 t5) (road t5 t3) (road t4 t6) (road t6 t4) (road t4 t7) (road t7 t4) (road t4 t8) (road t8 t4)
    (road t6 t7) (road t7 t6)
    (parked van1 t4) (parked van2 t7)
    (at p1 t4) (at p2 t3) (at p3 t2) (at p4 t1) (at p5 t7) (at p6 t5))
  (:goal (and
    (at p1 t5) (at p2 t1) (at p3 t6) (at p4 t4) (at p5 t1) (at p6 t8))))
