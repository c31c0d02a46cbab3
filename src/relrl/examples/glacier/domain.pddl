; A guide stocks every camp on a glacier. Crossing a crevassed trail without a rope is quicker,
; and one time in ten it is the end. A rope serves for one trail, and its anchor does not always hold.
(define (domain glacier)
  (:requirements :adl :probabilistic-effects :rewards)
  (:types camp)
  (:predicates (at ?c - camp) (trail ?a ?b - camp) (crevassed ?a ?b - camp)
               (stocked ?c - camp) (roped) (fallen))

  (:action walk
    :parameters (?from ?to - camp)
    :precondition (and (at ?from) (trail ?from ?to) (not (fallen)))
    :effect (and (not (at ?from)) (at ?to) (not (roped))
                 (decrease (reward) 1)
                 (when (and (crevassed ?from ?to) (not (roped)))
                       (probabilistic 0.1 (fallen)))))

  (:action rope-up
    :precondition (not (or (roped) (fallen)))
    :effect (and (probabilistic 3/4 (roped))
                 (decrease (reward) 1)))

  (:action stock
    :parameters (?c - camp)
    :precondition (and (at ?c) (not (stocked ?c)) (not (fallen)))
    :effect (stocked ?c)))
