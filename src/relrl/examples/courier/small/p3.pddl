(define (problem small-3) (:domain courier)
  (:objects
    t1 t2 t3 t4 t5 - town
    van1 - van
    p1 p2 p3 - parcel)
  (:init
    (road t1 t2) (road t2 t1) (road t1 t3) (road t3 t1) (road t1 t5) (road t5 t1) (road t2 t4) (road t4 t2)
    (road t3 t5) (road t5 t3)
    (parked van1 t2)
    (at p1 t3) (at p2 t2) (at p3 t5))
  (:goal (and
    (at p1 t4) (at p2 t5) (at p3 t1))))
