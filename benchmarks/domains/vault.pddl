; A maze with gems. Some rooms are locked, each by its own key, and a hand holds one key.
(define (domain vault)
  (:requirements :strips :typing)
  (:types room key gem)
  (:predicates (passage ?a ?b - room)
               (opens ?k - key ?r - room)
               (here ?r - room)
               (open ?r - room)
               (locked ?r - room)
               (key-in ?k - key ?r - room)
               (gem-in ?g - gem ?r - room)
               (hand-free)
               (holding ?k - key)
               (bagged ?g - gem))

  (:action go
    :parameters (?from ?to - room)
    :precondition (and (here ?from) (passage ?from ?to) (open ?to))
    :effect (and (not (here ?from)) (here ?to)))

  (:action take
    :parameters (?k - key ?r - room)
    :precondition (and (here ?r) (key-in ?k ?r) (hand-free))
    :effect (and (not (key-in ?k ?r)) (not (hand-free)) (holding ?k)))

  (:action leave
    :parameters (?k - key ?r - room)
    :precondition (and (here ?r) (holding ?k))
    :effect (and (not (holding ?k)) (hand-free) (key-in ?k ?r)))

  (:action unlock
    :parameters (?k - key ?from ?to - room)
    :precondition (and (here ?from) (passage ?from ?to) (locked ?to) (opens ?k ?to) (holding ?k))
    :effect (and (not (locked ?to)) (open ?to)))

  (:action bag
    :parameters (?g - gem ?r - room)
    :precondition (and (here ?r) (gem-in ?g ?r))
    :effect (and (not (gem-in ?g ?r)) (bagged ?g))))
