"""Finding the best macro-actions without listing the others: branch and bound inside the join.

The join binds one variable at a time. Its upper bound is the score if every open variable gets its best filler and
every open rule turns out as well as it can. A branch ends when that does not beat the k-th best so far. As a tie does
not, objects that the rules cannot tell apart are tried only until there are k.
"""

import numpy as np

from relrl.base.bits import draw
from relrl.base.kernels import kernel, routine
from relrl.logic.queries import PREDICATE, UNBOUND
from relrl.logic.store import count_atoms, holds
from relrl.logic.unification import satisfied
from relrl.planning.costs import varying_cost
from relrl.planning.gauges import TRACK, spare_after
from relrl.planning.macro_actions import JOIN, TRAVEL, VACATED, journey, left_on_arrival
from relrl.planning.shortest_paths import IMMOBILE, explore, fresh_row, is_beyond_range, is_known, least_unknown
from relrl.policies.rules.owner_bounds import NONE, begin_search, end_search, forget_stale, note_part
from relrl.policies.rules.ranker import BOUND, TRAVELLED, UPPER_BOUND, VARIABLE, VOUCHED, Ranker, slack_of
from relrl.policies.rules.scoring import JOINT, LOCAL, Scorer, rule_score
from relrl.policies.rules.top_k import clear, offer
from relrl.policies.rules.variable_domains import NO_MORE, best_of, score_of, update_scores
from relrl.policies.rules.variable_order import next_choice, open_level
from relrl.policies.rules.variable_sets import START, is_due, only
from relrl.search.tree import ANY

MAX_TRIES = 20_000_000  # For one ranking: a fraction of a second.


@routine
def rank(ranker: Ranker, scorer: Scorer, wanted: int, margin: float) -> None:
    """Fill `top` with the `wanted` best. Those `margin` below the best may be left out."""
    bounds = ranker.upper_bounds
    touches = update_scores(ranker.domains, scorer)
    forget_stale(ranker.known, ranker.domains, scorer, ranker.features.touched[:touches])
    clear(ranker.top, wanted, margin)
    if wanted == 1 and ranker.last_owner != NONE:
        _join_last_owner(ranker, scorer)
    for operator in range(len(bounds)):
        bounds[operator] = _upper_bound(ranker, scorer, operator)
    for _ in range(len(bounds)):
        best = first = draw(ranker.seed, -1, len(bounds))
        for offset in range(len(bounds)):
            if bounds[(first + offset) % len(bounds)] > bounds[best]:
                best = (first + offset) % len(bounds)
        if bounds[best] <= ranker.top.bar:
            return
        _join(ranker, scorer, best)
        bounds[best] = -np.inf


@kernel
def _join_last_owner(ranker: Ranker, scorer: Scorer) -> None:
    """Who has done the same twice is likely to go on. With that bar, the others' known bounds rule most of them out."""
    operator, pins = ranker.last_operator, ranker.domains.pins
    variable = ranker.known.variables[operator]
    if pins[operator, variable] == ANY:
        pins[operator, variable] = ranker.last_owner
        ranker.upper_bounds[operator] = _upper_bound(ranker, scorer, operator)
        if ranker.upper_bounds[operator] > -np.inf:
            _join(ranker, scorer, operator)
        pins[operator, variable] = ANY


@kernel
def _upper_bound(ranker: Ranker, scorer: Scorer, operator: int) -> float:
    macros, bound = ranker.macros, 0.0
    for literal in range(macros.preconditions.starts[operator], macros.preconditions.starts[operator + 1]):
        predicate = macros.preconditions.literals[literal, PREDICATE]
        if macros.roles[literal] == JOIN and not count_atoms(ranker.features.store, predicate, 0, 0):
            return -np.inf
    for variable in range(ranker.arities[operator]):
        bound += best_of(ranker.domains, operator, variable)
    for rule in range(scorer.spans[operator, JOINT], scorer.spans[operator, LOCAL]):
        bound += scorer.most[rule]
    return bound


@routine
def _join(ranker: Ranker, scorer: Scorer, operator: int) -> None:
    levels, sums, domains, candidate = ranker.levels, ranker.sums, ranker.domains, ranker.features.candidate
    arity, most_tries = ranker.arities[operator], ranker.tries + MAX_TRIES
    for variable in range(len(candidate.binding)):
        candidate.binding[variable] = UNBOUND if variable < arity else 0
    levels[0, BOUND], levels[0, VOUCHED] = START, NONE
    depth, newest, sums[0, UPPER_BOUND], sums[0, TRAVELLED] = 0, START, ranker.upper_bounds[operator], 0.0
    remembered = NONE
    while ranker.tries < most_tries:
        ranker.tries += 1
        if slack_of(ranker, scorer, operator, depth, 0.0) > 0 and _extend(ranker, scorer, operator, depth, newest):
            if depth == arity:
                offer(ranker.top, operator, candidate, sums[depth, UPPER_BOUND])
            else:
                remembered = remembered if depth else _remembered_variable(ranker, scorer, operator)
                depth += 1
                open_level(ranker, scorer, operator, depth)
        obj = NO_MORE
        while depth and obj == NO_MORE:
            if depth == 1:
                end_search(ranker.known, ranker.top.bar)
            variable, obj = levels[depth, VARIABLE], next_choice(ranker, scorer, operator, depth)
            if obj == NO_MORE:
                candidate.binding[variable], depth = UNBOUND, depth - 1
            elif depth == 1 and variable == remembered:
                obj = obj if begin_search(ranker.known, operator, obj, ranker.top.bar) else NO_MORE
        if depth == 0:
            return
        candidate.binding[variable], newest = obj, only(variable)
        shortfall = score_of(domains, operator, variable, obj) - best_of(domains, operator, variable)
        sums[depth, UPPER_BOUND] = sums[depth - 1, UPPER_BOUND] + shortfall
        sums[depth, TRAVELLED] = sums[depth - 1, TRAVELLED]
    end_search(ranker.known, np.inf)
    ranker.cut_short += 1


@kernel
def _remembered_variable(ranker: Ranker, scorer: Scorer, operator: int) -> int:
    """The one for whose objects the `known` bounds hold in this join, or NONE. Those that may not are forgotten."""
    known, arity = ranker.known, ranker.arities[operator]
    is_plain = ranker.top.wanted == 1 and ranker.features.candidate.stretch == 0
    if known.variables[operator] == NONE or not (is_plain and scorer.is_about_arguments[operator]):
        return NONE
    for variable in range(arity):
        if variable != known.variables[operator]:  # An owner whose score rises is touched.
            if ranker.domains.pins[operator, variable] != ANY:
                return NONE
            note_part(known, operator, variable, best_of(ranker.domains, operator, variable))
    note_part(known, operator, arity, ranker.sums[0, UPPER_BOUND] - ranker.upper_bounds[operator])
    return int(known.variables[operator])


@kernel
def _extend(ranker: Ranker, scorer: Scorer, operator: int, depth: int, newest: int) -> bool:
    """Test the literals and score the rules that have just become ground. False if the branch ends here."""
    features, macros, sums, bound = ranker.features, ranker.macros, ranker.sums[depth], ranker.levels[depth, BOUND]
    store, candidate, row = features.store, features.candidate, features.state.row
    literals = macros.preconditions.literals
    for literal in range(macros.preconditions.starts[operator], macros.preconditions.starts[operator + 1]):
        if not is_due(ranker.needs[literal], bound, newest) or literal == ranker.levels[depth, VOUCHED]:
            continue
        if macros.roles[literal] == TRAVEL:
            sums[TRAVELLED] += _travel(ranker, scorer, operator, depth, literal)
            if sums[TRAVELLED] == np.inf or slack_of(ranker, scorer, operator, depth, 0.0) <= 0:
                return False
        elif not satisfied(store, literals, literal, candidate.binding, row) and not (
            macros.roles[literal] == VACATED and satisfied(store, literals, literal + 1, candidate.binding, row)
        ):
            return False
    is_whole = depth == ranker.arities[operator]
    if is_whole:
        candidate.travel = sums[TRAVELLED]
        candidate.cost = candidate.travel + varying_cost(macros.costs, store, operator, candidate.binding)
        candidate.spare = np.inf
        if macros.gauges.table[operator, TRACK] != NONE:
            left = left_on_arrival(macros, operator, candidate.binding)
            candidate.spare = spare_after(macros.gauges, store, row, operator, candidate.binding, left)
    for rule in range(scorer.spans[operator, JOINT], scorer.spans[operator, LOCAL]):
        if is_due(scorer.needs[rule], bound, newest):
            sums[UPPER_BOUND] += rule_score(features, scorer, rule) - scorer.most[rule]
    return bool(is_whole or slack_of(ranker, scorer, operator, depth, 0.0) > 0)


@kernel
def _travel(ranker: Ranker, scorer: Scorer, operator: int, depth: int, literal: int) -> float:
    """The cost of making a TRAVEL literal true. It is infinite also if the place is too far, for use or range."""
    macros, state = ranker.macros, ranker.features.state
    paths, track = macros.paths, macros.tracks[literal]
    owner, place = journey(macros, literal, ranker.features.candidate.binding)
    row = fresh_row(state, paths, track, owner)
    if row == IMMOBILE:
        return 0.0 if holds(state.store, state.row) else np.inf
    while not is_known(paths, track, row, place):
        if slack_of(ranker, scorer, operator, depth, least_unknown(paths, track, row)) <= 0:
            return np.inf
        explore(state, paths, macros.costs, track, owner)
    return np.inf if is_beyond_range(paths, row, place) else float(paths.costs[row, place])
