"""Finding the best options without listing the others: branch and bound inside the join.

The join binds one variable at a time. Its hope is the score if every open variable gets its best filler and every
open rule turns out as well as it can. A branch ends when its hope does not beat the shortlist's bar. As a tie does not,
objects that the rules cannot tell apart are tried only until the shortlist is full.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Floats, Ints
from relrl.base.bits import draw
from relrl.base.bundles import Bundle
from relrl.base.kernels import kernel, routine
from relrl.features.centred.scene import Scene
from relrl.features.centred.values import Candidate, degree_of
from relrl.logic.matcher import satisfied, substitute
from relrl.logic.queries import ARITY, PREDICATE, TERMS
from relrl.logic.store import HEAD, LENGTH, NEXT, holds, list_of
from relrl.regressors.rules.options import JOIN, NEEDS, ROLE, TRACK, TRAVEL, VACATED, VACATOR, Options
from relrl.regressors.rules.prices import Prices, varying_price
from relrl.regressors.rules.roads import OWNER_COLUMN, PLACE_COLUMN, Roads, explore, fresh_row, is_known, least_unknown
from relrl.regressors.rules.scoring import FOR_COST, FOR_TRAVEL, MASK, ROOT, Scorer, rule_value
from relrl.regressors.rules.shortlist import Shortlist, clear, offer
from relrl.regressors.rules.slots import Slots, admits, fill, size_up, update_scores

VARIABLE, BOUND, VOUCHED, SIZE, LEFT, PLACE = range(6)
HOPE, TRAVELLED = 0, 1
FILLERS, PRECONDITION, RULES = range(3)
MAX_TRIES = 20_000_000  # For one ranking: a fraction of a second.


class _Supply(NamedTuple):
    """Where a variable's choices come from."""

    size: int
    table: int  # FILLERS, or the table of the literal: PRECONDITION or RULES
    literal: int
    column: int
    entry: int  # The store's list.


@dataclass(eq=False)
class Ranker(Bundle):
    scene: Scene
    options: Options
    roads: Roads
    prices: Prices
    slots: Slots
    shortlist: Shortlist
    candidate: Candidate
    hopes: Floats  # [operator]
    levels: Ints  # [depth, its VARIABLE, the mask BOUND so far, the literal VOUCHED for, or its choices' SIZE, ...]
    sums: Floats  # [depth, HOPE or TRAVELLED]
    choices: Ints  # [depth, index]
    offered_at: Ints  # [object]: the last value of `tries` at which it became a choice
    tries: int = 0
    seed: int = 0  # Decides ties.
    cut_short: int = 0  # How many rankings have run out of tries.


def new_ranker(
    scene: Scene,
    options: Options,
    roads: Roads,
    prices: Prices,
    slots: Slots,
    shortlist: Shortlist,
    candidate: Candidate,
) -> Ranker:
    depths, objects = len(candidate.binding) + 1, len(scene.labels)
    return Ranker(
        scene, options, roads, prices, slots, shortlist, candidate,
        hopes=np.zeros(len(options.arities)),
        levels=np.zeros((depths, PLACE + 1), np.int64),
        sums=np.zeros((depths, 2)),
        choices=np.zeros((depths, objects), np.int32),
        offered_at=np.zeros(objects, np.int64),
    )  # fmt: skip


@routine
def rank(ranker: Ranker, scorer: Scorer, wanted: int, margin: float) -> None:
    """Fill the shortlist with the `wanted` best options. Those `margin` below the best may be left out."""
    slots, hopes = ranker.slots, ranker.hopes
    update_scores(slots, ranker.scene, scorer, ranker.candidate)
    clear(ranker.shortlist, wanted, margin)
    slots.round += 1
    for operator in range(len(hopes)):
        hopes[operator] = _hope(ranker, scorer, operator)
    for _ in range(len(hopes)):
        best = first = draw(ranker.seed, -1, len(hopes))
        for offset in range(len(hopes)):
            if hopes[(first + offset) % len(hopes)] > hopes[best]:
                best = (first + offset) % len(hopes)
        if hopes[best] <= ranker.shortlist.bar:
            return
        _join(ranker, scorer, best)
        hopes[best] = -np.inf


@kernel
def _hope(ranker: Ranker, scorer: Scorer, operator: int) -> float:
    hope = 0.0
    for variable in range(ranker.options.arities[operator]):
        if not size_up(ranker.slots, ranker.scene, ranker.options, scorer, operator, variable):
            return -np.inf
        hope += ranker.slots.best[operator, variable]
    for rule in range(scorer.starts[2 * operator], scorer.starts[2 * operator + 1]):
        hope += max(scorer.weights[rule], 0.0)
    return hope


@routine
def _join(ranker: Ranker, scorer: Scorer, operator: int) -> None:
    levels, slots, candidate = ranker.levels, ranker.slots, ranker.candidate
    arity, most_tries = ranker.options.arities[operator], ranker.tries + MAX_TRIES
    for variable in range(len(candidate.binding)):
        candidate.binding[variable] = 0
    levels[0, BOUND], levels[0, VOUCHED] = ROOT, -1
    depth, newly_bound, hope, travelled = 0, ROOT, ranker.hopes[operator], 0.0
    while ranker.tries < most_tries:
        ranker.tries += 1
        ranker.sums[depth, HOPE], ranker.sums[depth, TRAVELLED] = hope, travelled
        if _is_promising(ranker, scorer, operator, depth, 0.0) and _extend(
            ranker, scorer, operator, depth, newly_bound
        ):
            if depth == arity:
                score = ranker.sums[depth, HOPE]
                offer(ranker.shortlist, operator, candidate.binding, score, candidate.travel, candidate.cost)
            else:
                depth += 1
                _open_level(ranker, scorer, operator, depth)
        while depth and not levels[depth, LEFT]:
            depth -= 1
        if depth == 0:
            return
        level = levels[depth]
        level[LEFT], level[PLACE] = level[LEFT] - 1, (level[PLACE] or level[SIZE]) - 1
        variable, obj = level[VARIABLE], ranker.choices[depth, level[PLACE]]
        candidate.binding[variable], newly_bound = obj, 2 << variable
        hope = ranker.sums[depth - 1, HOPE] + (slots.scores[obj, operator, variable] - slots.best[operator, variable])
        travelled = ranker.sums[depth - 1, TRAVELLED]
    ranker.cut_short += 1


@kernel
def _is_promising(ranker: Ranker, scorer: Scorer, operator: int, depth: int, more_travel: float) -> bool:
    return _slack(ranker, scorer, operator, depth, more_travel) > 0


@kernel
def _slack(ranker: Ranker, scorer: Scorer, operator: int, depth: int, more_travel: float) -> float:
    """By how much the hope beats the bar. Travel can only grow, so its penalty so far is certain already."""
    hope, travelled = ranker.sums[depth, HOPE], ranker.sums[depth, TRAVELLED] + more_travel
    if travelled > 0:
        degree = degree_of(travelled, ranker.candidate.stretch)
        hope += scorer.penalties[operator, FOR_TRAVEL] + scorer.penalties[operator, FOR_COST] * degree
    return float(hope - ranker.shortlist.bar)


@kernel
def _extend(ranker: Ranker, scorer: Scorer, operator: int, depth: int, newly_bound: int) -> bool:
    """Test the literals and score the rules that have just become ground. False if the branch ends here."""
    scene, options, candidate, sums = ranker.scene, ranker.options, ranker.candidate, ranker.sums[depth]
    literals, bound = options.queries.literals, ranker.levels[depth, BOUND]
    for literal in range(options.queries.starts[operator], options.queries.starts[operator + 1]):
        role, needs = options.roles[literal, ROLE], options.roles[literal, NEEDS]
        if not needs & newly_bound or needs & ~bound or role == VACATOR or literal == ranker.levels[depth, VOUCHED]:
            continue
        if role == TRAVEL:
            sums[TRAVELLED] += _travel(ranker, scorer, operator, depth, literal)
            if sums[TRAVELLED] == np.inf or not _is_promising(ranker, scorer, operator, depth, 0.0):
                return False
        elif not satisfied(scene.store, literals, literal, candidate.binding, scene.row) and not (
            role == VACATED and satisfied(scene.store, literals, literal + 1, candidate.binding, scene.row)
        ):
            return False
    is_whole = depth == options.arities[operator]
    if is_whole:
        candidate.travel = sums[TRAVELLED]
        candidate.cost = candidate.travel + varying_price(ranker.prices, scene.store, operator, candidate.binding)
    for rule in range(scorer.starts[2 * operator], scorer.starts[2 * operator + 1]):
        if scorer.rules[rule, MASK] & newly_bound and not scorer.rules[rule, MASK] & ~bound:
            weight = scorer.weights[rule]
            sums[HOPE] += weight * rule_value(scene, scorer, rule, candidate) - max(weight, 0.0)
    return bool(is_whole or _is_promising(ranker, scorer, operator, depth, 0.0))


@kernel
def _travel(ranker: Ranker, scorer: Scorer, operator: int, depth: int, literal: int) -> float:
    """The cost of making a TRAVEL literal true. It is infinite also if the place is too far to be of use."""
    scene, roads, track = ranker.scene, ranker.roads, ranker.options.roles[literal, TRACK]
    owner, place = journey(ranker, literal, ranker.candidate.binding)
    row = fresh_row(scene, roads, track, owner)
    if row < 0:
        return 0.0 if holds(scene.store, scene.row) else np.inf
    while not is_known(roads, track, row, place):
        if not _is_promising(ranker, scorer, operator, depth, least_unknown(roads, track, row)):
            return np.inf
        explore(scene, roads, ranker.prices, track, owner)
    return float(roads.costs[row, place])


@kernel
def journey(ranker: Ranker, literal: int, binding: Ints) -> tuple[int, int]:
    """The owner and the place of a TRAVEL literal. Its atom is left in the scene's row."""
    row, about = ranker.scene.row, ranker.roads.tracks[ranker.options.roles[literal, TRACK]]
    substitute(ranker.options.queries.literals, literal, binding, row)
    return row[about[OWNER_COLUMN]] if about[OWNER_COLUMN] else 0, row[about[PLACE_COLUMN]]


@routine
def _open_level(ranker: Ranker, scorer: Scorer, operator: int, depth: int) -> None:
    """Go on with the variable that has the fewest choices."""
    level, bound = ranker.levels[depth], ranker.levels[depth - 1, BOUND]
    slack, fewest, variable, supply = (
        _slack(ranker, scorer, operator, depth - 1, 0.0),
        np.inf,
        0,
        _Supply(0, 0, 0, 0, 0),
    )
    for other in range(ranker.options.arities[operator]):
        if not bound & 2 << other:
            narrowest = _narrowest(ranker, scorer, operator, other, bound, slack)
            if narrowest.size * _urgency(scorer, operator, other, bound) < fewest:
                fewest, variable, supply = narrowest.size * _urgency(scorer, operator, other, bound), other, narrowest
    level[VARIABLE], level[BOUND] = variable, bound | 2 << variable
    level[VOUCHED] = supply.literal if supply.table == PRECONDITION else -1
    if supply.table == FILLERS:
        size = _choose_fillers(ranker, operator, depth, slack)
    else:
        literals = ranker.options.queries.literals if supply.table == PRECONDITION else scorer.links
        size = _choose_from_atoms(ranker, operator, depth, literals[supply.literal], supply)
    level[SIZE], level[LEFT], level[PLACE] = size, size, draw(ranker.seed, depth, size)


@kernel
def _choose_fillers(ranker: Ranker, operator: int, depth: int, slack: float) -> int:
    slots, variable, size = ranker.slots, ranker.levels[depth, VARIABLE], 0
    fill(slots, ranker.scene, ranker.options, operator, variable)
    for obj in slots.fillers[operator, variable, : slots.sizes[operator, variable]]:
        ranker.choices[depth, size] = obj
        size += slots.scores[obj, operator, variable] > slots.best[operator, variable] - slack
    return size


@kernel
def _choose_from_atoms(ranker: Ranker, operator: int, depth: int, literal: Ints, supply: _Supply) -> int:
    store, binding, variable = ranker.scene.store, ranker.candidate.binding, ranker.levels[depth, VARIABLE]
    atom, bound, size = store.lists[supply.entry, HEAD], ranker.levels[depth - 1, BOUND], 0
    while atom:
        obj, fits = -1, True
        for position in range(literal[ARITY]):
            term, found = literal[TERMS + position], store.rows[atom, 1 + position]
            if term == -1 - variable:
                fits, obj = fits and (obj < 0 or obj == found), found
            elif term >= 0 or bound & 2 << -1 - term:
                fits = fits and found == (term if term >= 0 else binding[-1 - term])
        fits = fits and ranker.offered_at[obj] != ranker.tries
        if fits and admits(ranker.slots, ranker.scene, ranker.options, operator, variable, obj):
            ranker.offered_at[obj], ranker.choices[depth, size] = ranker.tries, obj
            size += 1
        atom = store.links[atom, supply.column, NEXT]
    return size


@kernel
def _narrowest(ranker: Ranker, scorer: Scorer, operator: int, variable: int, bound: int, slack: float) -> _Supply:
    """The variable's fillers, or fewer atoms: of the precondition, or of a link that it cannot win without."""
    options, supply = ranker.options, _Supply(ranker.slots.sizes[operator, variable], FILLERS, 0, 0, 0)
    for literal in range(options.queries.starts[operator], options.queries.starts[operator + 1]):
        if options.roles[literal, ROLE] == JOIN and options.roles[literal, NEEDS] & 2 << variable:
            supply = _shorter(ranker, supply, PRECONDITION, literal, options.queries.literals[literal], bound)
    for rule in range(scorer.starts[2 * operator], scorer.starts[2 * operator + 1]):
        if scorer.weights[rule] >= slack and scorer.rules[rule, MASK] & 2 << variable:
            supply = _shorter(ranker, supply, RULES, rule, scorer.links[rule], bound)
    return supply


@kernel
def _shorter(ranker: Ranker, supply: _Supply, table: int, number: int, literal: Ints, bound: int) -> _Supply:
    store = ranker.scene.store
    for position in range(literal[ARITY]):
        term = literal[TERMS + position]
        if term >= 0 or bound & 2 << -1 - term:
            obj = term if term >= 0 else ranker.candidate.binding[-1 - term]
            entry = list_of(store, literal[PREDICATE], 1 + position, obj)
            if store.lists[entry, LENGTH] <= supply.size:
                supply = _Supply(
                    int(np.int64(store.lists[entry, LENGTH])), table, int(np.int64(number)), 1 + position, entry
                )
    return supply


@kernel
def _urgency(scorer: Scorer, operator: int, variable: int, bound: int) -> float:
    """A variable that settles a rule about a few of them is worth binding early, for it tightens the hope."""
    for rule in range(scorer.starts[2 * operator], scorer.starts[2 * operator + 1]):
        if scorer.rules[rule, MASK] & ~bound == 2 << variable:
            return 0.25
    return 1.0
