; Vans take parcels along roads to their addresses.
(define (domain courier)
  (:requirements :strips :typing)
  (:types van parcel town)
  (:predicates (road ?from ?to - town)
               (parked ?van - van ?town - town)
               (at ?parcel - parcel ?town - town)
               (in ?parcel - parcel ?van - van))

  (:action drive
    :parameters (?van - van ?from ?to - town)
    :precondition (and (parked ?van ?from) (road ?from ?to))
    :effect (and (not (parked ?van ?from)) (parked ?van ?to)))

  (:action load
    :parameters (?parcel - parcel ?van - van ?town - town)
    :precondition (and (parked ?van ?town) (at ?parcel ?town))
    :effect (and (not (at ?parcel ?town)) (in ?parcel ?van)))

  (:action unload
    :parameters (?parcel - parcel ?van - van ?town - town)
    :precondition (and (parked ?van ?town) (in ?parcel ?van))
    :effect (and (not (in ?parcel ?van)) (at ?parcel ?town))))
