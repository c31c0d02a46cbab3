(define (problem small-2) (:domain courier)
  (:objects
    t1 t2 t3 t4 - town
    van1 - van
    p1 p2 - parcel)
  (:init
    (road t1 t2) (road t2 t1) (road t1 t4) (road t4 t1) (road t2 t3) (road t3 t2) (road t2 t4) (road t4 t2)
    (parked van1 t3)
    (at p1 t1) (at p2 t4))
  (:goal (and
    (at p1 t4) (at p2 t3))))
