; Vans carry parcels within their town, and trains carry them between stations.
(define (domain freight)
  (:requirements :strips :typing)
  (:types van train - vehicle
          station - place
          vehicle parcel place town)
  (:predicates (in-town ?p - place ?t - town)
               (parked ?v - vehicle ?p - place)
               (lies ?x - parcel ?p - place)
               (aboard ?x - parcel ?v - vehicle))

  (:action drive
    :parameters (?v - van ?from ?to - place ?t - town)
    :precondition (and (parked ?v ?from) (in-town ?from ?t) (in-town ?to ?t))
    :effect (and (not (parked ?v ?from)) (parked ?v ?to)))

  (:action steam
    :parameters (?v - train ?from ?to - station)
    :precondition (parked ?v ?from)
    :effect (and (not (parked ?v ?from)) (parked ?v ?to)))

  (:action load
    :parameters (?x - parcel ?v - vehicle ?p - place)
    :precondition (and (parked ?v ?p) (lies ?x ?p))
    :effect (and (not (lies ?x ?p)) (aboard ?x ?v)))

  (:action unload
    :parameters (?x - parcel ?v - vehicle ?p - place)
    :precondition (and (parked ?v ?p) (aboard ?x ?v))
    :effect (and (not (aboard ?x ?v)) (lies ?x ?p))))
