"""Where the choices for a variable can come from, and which source has the fewest."""

from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Ints
from relrl.base.kernels import kernel
from relrl.logic.queries import TERMS, UNBOUND, is_constant, object_of, variable_of
from relrl.logic.store import HEAD, LENGTH, next_atom
from relrl.logic.unification import agrees, narrowest_list
from relrl.planning.macro_actions import JOIN
from relrl.policies.rules.owner_bounds import look_above, look_at
from relrl.policies.rules.ranker import Ranker
from relrl.policies.rules.scoring import JOINT, LOCAL, Scorer
from relrl.policies.rules.variable_domains import NO_MORE, best_of, find_filler, score_of, size_of
from relrl.policies.rules.variable_sets import has_variable

DOMAIN, NEARBY, PRECONDITION, RULES = range(4)
"""The variable's fillers, or the places in the order of their distance, both only as they are asked for; or else the
atoms of a literal, which are listed at once."""


class Supply(NamedTuple):
    size: int
    source: int
    literal: int
    column: int
    entry: int  # The store's list.


@kernel
def is_listed(source: int) -> bool:
    return source >= PRECONDITION


@kernel
def narrowest(ranker: Ranker, scorer: Scorer, operator: int, variable: int, slack: float) -> Supply:
    """The variable's domain, or fewer atoms: of the precondition, or of a rule that the action cannot win without."""
    preconditions = ranker.macros.preconditions
    supply = Supply(size_of(ranker.domains, operator, variable), DOMAIN, 0, 0, 0)
    for literal in range(preconditions.starts[operator], preconditions.starts[operator + 1]):
        if ranker.macros.roles[literal] == JOIN and has_variable(ranker.needs[literal], variable):
            supply = _shorter(ranker, supply, PRECONDITION, preconditions.literals, literal)
    for rule in range(scorer.spans[operator, JOINT], scorer.spans[operator, LOCAL]):
        if scorer.weights[rule] >= slack and has_variable(scorer.needs[rule], variable):
            supply = _shorter(ranker, supply, RULES, scorer.links, rule)
    return supply


@kernel
def _shorter(ranker: Ranker, supply: Supply, source: int, literals: Ints, literal: int) -> Supply:
    """The literal's atoms that share a bound object, if they are no more than the supply's."""
    store = ranker.features.store
    entry, column = narrowest_list(store, literals, literal, ranker.features.candidate.binding)
    size = int(np.int64(store.lists[entry, LENGTH]))
    return Supply(size, source, int(np.int64(literal)), column, entry) if column and size <= supply.size else supply


@kernel
def list_fillers(ranker: Ranker, operator: int, variable: int, slack: float, choices: Ints) -> int:
    """Write those that could beat the bar into `choices`. Returns their number, or NO_MORE if they do not fit."""
    least, place = best_of(ranker.domains, operator, variable) - slack, -1
    for size in range(len(choices)):
        place = choices[size] = find_filler(ranker.domains, operator, variable, 0, place + 1, least)
        if place == NO_MORE:
            look_above(ranker.known, operator, variable, least)
            for obj in choices[:size]:
                look_at(ranker.known, obj)
            return size
    return NO_MORE


@kernel
def list_choices(
    ranker: Ranker, scorer: Scorer, operator: int, variable: int, slack: float, supply: Supply, choices: Ints
) -> int:
    """Write those of a supply of atoms that could beat the bar into `choices`, each once. Returns their number."""
    store, binding = ranker.features.store, ranker.features.candidate.binding
    literals = ranker.macros.preconditions.literals if supply.source == PRECONDITION else scorer.links
    atom, terms, position, size = store.lists[supply.entry, HEAD], literals[supply.literal, TERMS:], 0, 0
    while is_constant(terms[position]) or variable_of(terms[position]) != variable:
        position += 1
    look_at(ranker.known, object_of(terms[supply.column - 1], binding))  # It may be a constant.
    least, ranker.listings = best_of(ranker.domains, operator, variable) - slack, ranker.listings + 1
    while atom:
        obj = binding[variable] = store.rows[atom, 1 + position]
        if ranker.offered_in[obj] != ranker.listings and agrees(store, literals, supply.literal, binding, atom):
            look_at(ranker.known, obj)
            ranker.offered_in[obj], choices[size] = ranker.listings, obj
            size += score_of(ranker.domains, operator, variable, obj) > least
        atom = next_atom(store, atom, supply.column)
    binding[variable] = UNBOUND
    return size
