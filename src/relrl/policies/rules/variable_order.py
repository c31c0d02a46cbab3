"""Which variable the branch and bound binds next, and to which objects."""

import numpy as np

from relrl.base.bits import draw
from relrl.base.kernels import kernel, routine
from relrl.policies.rules.nearby_places import next_nearby, way_to
from relrl.policies.rules.owner_bounds import NONE, end_search
from relrl.policies.rules.ranker import (
    BOUND,
    LEFT,
    PATIENCE,
    PLACE,
    RING,
    SHUFFLE,
    SIEVE,
    SIZE,
    SOURCE,
    VARIABLE,
    VOUCHED,
    WAY,
    Ranker,
    slack_of,
)
from relrl.policies.rules.scoring import JOINT, LOCAL, Scorer
from relrl.policies.rules.supplies import DOMAIN, NEARBY, PRECONDITION, Supply, list_choices, narrowest
from relrl.policies.rules.variable_domains import NO_MORE, best_of, find_filler
from relrl.policies.rules.variable_sets import has_variable, lacking, only
from relrl.search.tree import ANY

SETTLES_A_RULE = 0.25
"""A variable that is the last that a rule waits for counts as having this share of its choices: it lowers the bound."""
USUAL_NEARBY = 3
"""The nearby places count as so many choices."""


@routine
def open_level(ranker: Ranker, scorer: Scorer, operator: int, depth: int) -> None:
    """Go on with the variable that has the fewest choices."""
    level, bound = ranker.levels[depth], ranker.levels[depth - 1, BOUND]
    slack = slack_of(ranker, scorer, operator, depth - 1, 0.0)
    fewest, variable, supply = np.inf, 0, Supply(0, DOMAIN, 0, 0, 0)
    for other in range(ranker.arities[operator]):
        if not has_variable(bound, other):
            own = narrowest(ranker, scorer, operator, other, slack)
            way = way_to(ranker, scorer, operator, other, depth - 1) if own.size > USUAL_NEARBY else NONE
            if way != NONE:
                own = Supply(USUAL_NEARBY, NEARBY, way, 0, 0)
            size = own.size * (SETTLES_A_RULE if _settles_a_rule(scorer, operator, other, bound) else 1.0)
            if size < fewest:
                fewest, variable, supply = size, other, own
    level[VARIABLE], level[BOUND], level[SOURCE] = variable, bound | only(variable), supply.source
    level[VOUCHED], level[PLACE] = supply.literal if supply.source == PRECONDITION else NONE, 0
    if supply.source == DOMAIN:
        pin = ranker.domains.pins[operator, variable]
        level[SHUFFLE] = draw(ranker.seed, depth, ranker.domains.leaves) if pin == ANY else pin
        end_search(ranker.known, np.inf)  # It would depend on all objects.
    elif supply.source == NEARBY:
        level[WAY], level[RING], level[SIZE], level[SIEVE], level[PATIENCE] = supply.literal, 0, 0, 0, 1
    else:
        choices = list_choices(ranker, scorer, operator, variable, slack, supply, ranker.choices[depth])
        level[SIZE], level[LEFT], level[PLACE] = choices, choices, draw(ranker.seed, depth, choices)


@kernel
def next_choice(ranker: Ranker, scorer: Scorer, operator: int, depth: int) -> int:
    """An object for the level's variable, or NO_MORE if none is left that could beat the bar."""
    level, slack = ranker.levels[depth], slack_of(ranker, scorer, operator, depth - 1, 0.0)
    if slack <= 0:
        return NO_MORE
    if level[SOURCE] == NEARBY:
        return next_nearby(ranker, scorer, operator, depth)
    if level[SOURCE] == DOMAIN:
        if level[PLACE] and ranker.domains.pins[operator, level[VARIABLE]] != ANY:  # The pin was shuffled to the front.
            return NO_MORE
        least = best_of(ranker.domains, operator, level[VARIABLE]) - slack
        place = find_filler(ranker.domains, operator, level[VARIABLE], level[SHUFFLE], level[PLACE], least)
        level[PLACE] = place + 1
        return NO_MORE if place == NO_MORE else int(place ^ level[SHUFFLE])
    if not level[LEFT]:
        return NO_MORE
    level[LEFT], level[PLACE] = level[LEFT] - 1, (level[PLACE] or level[SIZE]) - 1
    return int(ranker.choices[depth, level[PLACE]])


@kernel
def _settles_a_rule(scorer: Scorer, operator: int, variable: int, bound: int) -> bool:
    settles = False
    for rule in range(scorer.spans[operator, JOINT], scorer.spans[operator, LOCAL]):
        settles |= lacking(scorer.needs[rule], bound) == only(variable)
    return settles
