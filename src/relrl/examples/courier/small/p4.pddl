(define (problem small-4) (:domain courier)
  (:objects
    t1 t2 t3 t4 t5 t6 - town
    van1 - van
    p1 p2 p3 p4 - parcel)
  (:init
    (road t1 t2) (road t2 t1) (road t1 t5) (road t5 t1) (road t1 t6) (road t6 t1) (road t2 t3) (road t3 t2)
    (road t2 t6) (road t6 t2) (road t3 t4) (road t4 t3)
    (parked van1 t2)
    (at p1 t4) (at p2 t6) (at p3 t3) (at p4 t5))
  (:goal (and
    (at p1 t5) (at p2 t1) (at p3 t1) (at p4 t3))))
