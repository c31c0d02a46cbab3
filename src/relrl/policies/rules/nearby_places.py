"""Choosing a traveller's destination from the nearest place on, until the farther ones cannot win.

Where that takes long, a sieve lets only those places through that another variable's few choices lead to: a semi-join.
"""

import numpy as np

from relrl.base.arrays import Ints
from relrl.base.bits import draw
from relrl.base.kernels import kernel, routine
from relrl.logic.queries import UNBOUND
from relrl.planning.macro_actions import journey
from relrl.planning.shortest_paths import (
    IMMOBILE,
    REACHED,
    TARGETS,
    ShortestPaths,
    explore,
    fresh_row,
    is_complete,
    least_unknown,
)
from relrl.policies.rules.owner_bounds import NONE, look_at
from relrl.policies.rules.ranker import (
    BOUND,
    LEFT,
    PATIENCE,
    PLACE,
    RING,
    SHUFFLE,
    SIEVE,
    SIZE,
    VARIABLE,
    WAY,
    Ranker,
    slack_of,
)
from relrl.policies.rules.scoring import FOR_REMOTENESS, FOR_TRAVEL, Scorer
from relrl.policies.rules.supplies import is_listed, list_choices, list_fillers, narrowest
from relrl.policies.rules.variable_domains import NO_MORE, best_of, score_of
from relrl.policies.rules.variable_sets import has_variable

FAR_AWAY = 1e9
SHUFFLED = 64
"""Equally far places come in a random order, if their ring begins among so many. It must be searched whole for that."""
ATOMS_PER_PLACE, FILLERS_PER_PLACE = 8, 4
"""So many go into a sieve in the time that it takes to try a place. Fillers count for more: there may be too many."""


@kernel
def way_to(ranker: Ranker, scorer: Scorer, operator: int, variable: int, depth: int) -> int:
    """A TRAVEL literal whose owner is bound and can go to the variable, if distance may rule places out. Or NONE."""
    macros = ranker.macros
    for literal in range(macros.preconditions.starts[operator], macros.preconditions.starts[operator + 1]):
        if ranker.destinations[literal] == variable:
            owner, _ = journey(macros, literal, ranker.features.candidate.binding)
            if owner != UNBOUND and macros.paths.rows[macros.tracks[literal], owner] != IMMOBILE:
                penalty = scorer.penalties[operator, FOR_REMOTENESS] + scorer.penalties[operator, FOR_TRAVEL]
                has_reach = slack_of(ranker, scorer, operator, depth, FAR_AWAY) <= 0
                return literal if has_reach or (ranker.top.bar == -np.inf and penalty < 0) else NONE
    return NONE


@routine
def next_nearby(ranker: Ranker, scorer: Scorer, operator: int, depth: int) -> int:
    """The row may have been reused since the last call, but its places come in the same order again."""
    macros, state, level = ranker.macros, ranker.features.state, ranker.levels[depth]
    paths, track, best = macros.paths, macros.tracks[level[WAY]], best_of(ranker.domains, operator, level[VARIABLE])
    owner, _ = journey(macros, level[WAY], ranker.features.candidate.binding)
    row, cost, slack, horizon = fresh_row(state, paths, track, owner), -1.0, 0.0, -1.0
    while not level[SIEVE] or level[LEFT]:
        begins_ring = level[PLACE] == level[RING] + level[SIZE] < SHUFFLED
        while not (is_complete(paths, row) or _is_ready(paths, track, row, level, begins_ring)):
            if level[PLACE] >= paths.searches[row, REACHED] and least_unknown(paths, track, row) != horizon:
                horizon = least_unknown(paths, track, row)
                if slack_of(ranker, scorer, operator, depth - 1, horizon) <= 0:
                    return NO_MORE
            explore(state, paths, macros.costs, track, owner)
        if level[PLACE] >= paths.searches[row, REACHED]:
            return NO_MORE
        if begins_ring:
            level[RING], level[SIZE] = level[PLACE], _ring_size(paths, row, level[PLACE])
            level[SHUFFLE] = draw(ranker.seed, depth, level[SIZE])
        place = paths.reached[row, _shuffled(level, level[PLACE])]
        if paths.costs[row, place] != cost:
            cost = paths.costs[row, place]
            slack = slack_of(ranker, scorer, operator, depth - 1, cost)
        if slack <= 0:
            return NO_MORE
        if level[PLACE] == level[PATIENCE] and not level[SIEVE]:
            level[PATIENCE] *= 2
            _make_sieve(ranker, scorer, operator, depth, slack, paths.tracks[track, TARGETS])
            for passed in range(level[PLACE] if level[SIEVE] else 0):
                level[LEFT] -= ranker.sieves[depth, paths.reached[row, _shuffled(level, passed)]] == level[SIEVE]
        level[PLACE] += 1
        if not level[SIEVE] or ranker.sieves[depth, place] == level[SIEVE]:
            level[LEFT] -= 1
            look_at(ranker.known, place)
            if score_of(ranker.domains, operator, level[VARIABLE], place) > best - slack:
                return int(place)
    return NO_MORE


@kernel
def _is_ready(paths: ShortestPaths, track: int, row: int, level: Ints, begins_ring: bool) -> bool:
    """Whether the search has reached the level's place, and all of its ring if that is to be shuffled."""
    if level[PLACE] >= paths.searches[row, REACHED] or paths.searches[row, REACHED] < level[RING] + level[SIZE]:
        return False
    return not begins_ring or least_unknown(paths, track, row) > paths.costs[row, paths.reached[row, level[PLACE]]]


@kernel
def _ring_size(paths: ShortestPaths, row: int, first: int) -> int:
    costs, reached, end = paths.costs[row], paths.reached[row], first
    while end < paths.searches[row, REACHED] and costs[reached[end]] == costs[reached[first]]:
        end += 1
    return end - first


@kernel
def _shuffled(level: Ints, index: int) -> int:
    if level[RING] <= index < level[RING] + level[SIZE]:
        return int(level[RING] + (index + level[SHUFFLE]) % level[SIZE])
    return index


@kernel
def _make_sieve(ranker: Ranker, scorer: Scorer, operator: int, depth: int, slack: float, targets: int) -> None:
    """By the first open variable, the level's own too, that has few choices each of which has atoms to places.

    It may cost as much as the places passed so far, or as those that are likely to be passed before one of k is met.
    """
    most = max(ATOMS_PER_PLACE * ranker.levels[depth, PLACE], np.sqrt(ATOMS_PER_PLACE * targets))
    level, binding = ranker.levels[depth], ranker.features.candidate.binding
    variable, others, places = level[VARIABLE], ranker.choices[0], ranker.choices[depth]
    binding[variable] = UNBOUND
    for other in range(ranker.arities[operator]):
        if level[SIEVE] or has_variable(ranker.levels[depth - 1, BOUND], other):
            continue
        supply = narrowest(ranker, scorer, operator, other, slack)
        if is_listed(supply.source) and supply.size <= most:
            count = list_choices(ranker, scorer, operator, other, slack, supply, others)
        else:
            count = list_fillers(ranker, operator, other, slack, others[: FILLERS_PER_PLACE * level[PLACE]])
        if count == NO_MORE:
            continue
        ranker.listings += 1
        level[SIEVE], level[LEFT] = ranker.listings, 0
        for obj in others[:count]:
            places[0], found, binding[other] = obj, 1, obj
            if other != variable:
                supply = narrowest(ranker, scorer, operator, variable, slack)
                if not is_listed(supply.source) or supply.size > most:
                    level[SIEVE] = 0
                    break
                found = list_choices(ranker, scorer, operator, variable, slack, supply, places)
            for place in places[:found]:
                level[LEFT] += ranker.sieves[depth, place] != level[SIEVE]
                ranker.sieves[depth, place] = level[SIEVE]
        binding[other] = UNBOUND
