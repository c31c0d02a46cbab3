(define (problem small-1) (:domain courier)
  (:objects
    t1 t2 t3 - town
    van1 - van
    p1 - parcel)
  (:init
    (road t1 t2) (road t2 t1) (road t1 t3) (road t3 t1)
    (parked van1 t2)
    (at p1 t2))
  (:goal (and
    (at p1 t3))))
