"""All that the branch and bound works on."""

from dataclasses import dataclass

import numpy as np

from relrl.base.arrays import Floats, Ints
from relrl.base.bundles import Bundle
from relrl.base.errors import LimitError
from relrl.base.kernels import kernel
from relrl.features.expressions.index import FeatureIndex
from relrl.features.expressions.kinds.travel import remoteness_of
from relrl.features.expressions.state import FeatureState
from relrl.planning.macro_actions import JOIN, VACATOR, MacroActions, Part
from relrl.planning.shortest_paths import TARGETS, UNEVEN
from relrl.planning.task import Operator
from relrl.policies.rules.owner_bounds import NONE, OwnerBounds
from relrl.policies.rules.scoring import FOR_REMOTENESS, FOR_TRAVEL, Scorer
from relrl.policies.rules.top_k import TopK, new_top_k
from relrl.policies.rules.variable_domains import Domains
from relrl.policies.rules.variable_sets import MAX_VARIABLES, NEVER, set_of

VARIABLE, BOUND, VOUCHED, SOURCE, PLACE, LEFT, SIZE, SHUFFLE, WAY, RING, SIEVE, PATIENCE = range(12)
"""A level's variable; the set bound so far; the literal that all its choices satisfy, or NONE; their source, the place
in it, and how many are left if that is known. Of listed choices: their number. Of fillers: their order. Of nearby
places: the TRAVEL literal; where the last shuffled RING of equally far ones begins, with its size and order; the mark
of their sieve or 0; and the place at which to try for one."""
UPPER_BOUND, TRAVELLED = 0, 1
FIRST_ROOM, MAX_ROOM = 4096, 5_000_000
LEAST_PLACES = 32
"""A smaller map is not gone through from the nearest place on: that saves little."""


@dataclass(eq=False, init=False)
class Ranker(Bundle):
    features: FeatureState
    macros: MacroActions
    domains: Domains
    known: OwnerBounds
    top: TopK
    arities: Ints  # [operator]
    needs: Ints  # [literal]: the set of variables that its test needs
    destinations: Ints  # [literal]: the variable to which it can offer places by their distance, or NONE
    upper_bounds: Floats  # [operator]
    levels: Ints  # [depth, column]
    sums: Floats  # [depth, UPPER_BOUND or TRAVELLED]
    choices: Ints  # [depth, index]. Depth 0 binds nothing, so its row is spare.
    sieves: Ints  # [depth, object]: the mark of the last sieve that let it through
    offered_in: Ints  # [object]: the last of the `listings` of choices that had it
    listings: int = 0
    tries: int = 0
    seed: int = 0  # Decides ties.
    cut_short: int = 0  # How many rankings have run out of tries.
    last_operator: int = NONE  # That of a run's last step.
    last_owner: int = NONE  # Its owner, if it has `known` bounds and the step before had the same operator.

    def __init__(self, features: FeatureState, macros: MacroActions, index: FeatureIndex) -> None:
        operators, variables = macros.space.task.operators, len(features.candidate.binding)
        objects = features.store.objects
        if variables > MAX_VARIABLES:
            raise LimitError(f"an action has more parameters than the limit of {MAX_VARIABLES}.")
        self.features, self.macros, self.domains = features, macros, Domains(features, macros, index)
        self.top, self.upper_bounds = new_top_k(FIRST_ROOM, variables), np.zeros(len(operators))
        self.arities = np.array([len(operator.variables) for operator in operators], np.int64)
        parts = [(operator, part) for operator, own in zip(operators, macros.parts, strict=True) for part in own]
        self.needs = np.array([_needs(*each) for each in parts], np.int64)
        self.destinations = np.array([_destination(macros, *each) for each in parts], np.int64)
        self.known = OwnerBounds(macros, variables)
        self.levels, self.sums = np.zeros((variables + 1, PATIENCE + 1), np.int64), np.zeros((variables + 1, 2))
        self.choices, self.offered_in = np.zeros((variables + 1, objects), np.int32), np.zeros(objects, np.int64)
        self.sieves = np.zeros(self.choices.shape, np.int64)
        self.__post_init__()

    def make_room(self, wanted: int) -> None:
        if wanted > MAX_ROOM:
            raise LimitError(f"a state has more actions to try than the limit of {MAX_ROOM:,}.")
        if wanted > len(self.top.rows):
            self.top = new_top_k(wanted, len(self.features.candidate.binding))


def _needs(operator: Operator, part: Part) -> int:
    """The domains vouch for a literal about one variable, and a VACATOR is tested with the literal before it."""
    variables = [operator.variables.index(term) for term in part.terms if term in operator.variables]
    is_unary = part.role == JOIN and len(part.terms) == len(variables) == 1
    return NEVER if is_unary or part.role == VACATOR else set_of(variables)


def _destination(macros: MacroActions, operator: Operator, part: Part) -> int:
    if part.place in operator.variables and LEAST_PLACES <= macros.paths.tracks[part.track, TARGETS] < UNEVEN:
        return operator.variables.index(part.place)
    return NONE


@kernel
def note_action(ranker: Ranker, action: Ints) -> None:
    variable = ranker.known.variables[action[0]] if action[0] == ranker.last_operator else NONE
    ranker.last_operator, ranker.last_owner = action[0], NONE if variable == NONE else action[1 + variable]


@kernel
def slack_of(ranker: Ranker, scorer: Scorer, operator: int, depth: int, more_travel: float) -> float:
    """By how much the upper bound beats the bar. Travel can only grow, so its penalty so far is certain already."""
    bound, travelled = ranker.sums[depth, UPPER_BOUND], ranker.sums[depth, TRAVELLED] + more_travel
    if travelled > 0:
        remoteness = remoteness_of(travelled, ranker.features.candidate.stretch)
        bound += scorer.penalties[operator, FOR_TRAVEL] + scorer.penalties[operator, FOR_REMOTENESS] * remoteness
    return float(bound - ranker.top.bar)
