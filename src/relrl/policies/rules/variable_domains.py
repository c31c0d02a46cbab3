"""For each variable of each operator: the objects that may fill it, and what the rules about it alone give them.

They are the leaves of a tournament tree, in which each node has the best score below it. So a step costs only as much
as the objects that it touches, and the fillers above some score are found without a look at the others.
"""

from dataclasses import dataclass

import numpy as np

from relrl.base.arrays import Floats, Ints
from relrl.base.bits import has_bit
from relrl.base.bundles import Bundle
from relrl.base.kernels import kernel, routine
from relrl.features.expressions.index import FeatureIndex, padded
from relrl.features.expressions.state import FeatureState, is_member, touch
from relrl.logic.store import first_atom, next_atom
from relrl.planning.macro_actions import JOIN, MacroActions
from relrl.policies.rules.scoring import END, LOCAL, Scorer, rule_score
from relrl.search.tree import ANY

WORD, BIT = 3, 4  # In a watch.
ROOT = 1
NO_MORE = -1


@dataclass(eq=False, init=False)
class Domains(Bundle):
    """The variables of all operators are numbered in one row, and each number stands for a domain."""

    features: FeatureState
    firsts: Ints  # [operator]: the domain of its first variable. One more entry closes the last.
    demands: Ints  # [domain, index]: the concepts that the JOIN literals want a filler in, and then NO_MORE
    pins: Ints  # [operator, variable]: the only object that may fill it, or ANY
    trees: Floats  # [domain, node]. An object's node is `leaves` past its number, and has -inf if it is no filler.
    sizes: Ints  # [domain]: the number of its fillers
    risen_to: Floats  # [domain]: the best of the scores that rose when they were last brought up to date
    risen_for: Ints  # [object]: a bit for each operator, modulo 64, for which its score rose when it was last scored
    scored_concepts: Ints  # [object, word]: the object's, as they were when the scores were last brought up to date
    leaves: int  # A power of two, and more than the objects: a pin may be to an object that does not exist.

    def __init__(self, features: FeatureState, macros: MacroActions, index: FeatureIndex) -> None:
        operators, predicates = macros.space.task.operators, macros.space.predicates.name_ids
        demands = list[list[int]]()
        for operator, parts in zip(operators, macros.parts, strict=True):
            own = {variable: list[int]() for variable in operator.variables}
            for name, *terms in (part.literal.atom for part in parts if part.role == JOIN):
                for position, term in enumerate(terms):
                    own.get(term, []).append(index.first_concepts[predicates[name]] + position)
            demands += ([*concepts, NO_MORE] for concepts in own.values())
        self.features, self.firsts = features, np.cumsum([0, *(len(each.variables) for each in operators)])
        self.demands, self.pins = padded(demands), np.full((len(operators), len(features.candidate.binding)), ANY)
        self.leaves = leaves = 1 << features.store.objects.bit_length()
        self.trees, self.sizes = np.full((len(demands), 2 * leaves), -np.inf), np.zeros(len(demands), np.int64)
        self.risen_to, self.risen_for = np.zeros(len(demands)), np.zeros(features.store.objects, np.int64)
        self.scored_concepts = np.zeros_like(features.concepts)
        self.__post_init__()


@routine
def forget_scores(features: FeatureState) -> None:
    """To be called when the rules have changed."""
    for obj in range(features.store.objects):
        touch(features, obj)


@routine
def update_scores(domains: Domains, scorer: Scorer) -> int:
    """Score again the objects that have changed, and the neighbours to which a rule makes that matter.

    They are left first in the features' `touched`, and their number is returned.
    """
    features, binding = domains.features, domains.features.candidate.binding
    for index in range(features.touches):
        _touch_neighbours(domains, scorer, features.touched[index])
    touches, features.touches = features.touches, 0
    for domain in range(len(domains.risen_to)):
        domains.risen_to[domain] = -np.inf
    for obj in features.touched[:touches]:
        features.is_touched[obj], domains.risen_for[obj] = False, 0
        for variable in range(len(binding)):
            binding[variable] = obj
        for operator in range(len(scorer.spans)):
            for domain in range(domains.firsts[operator], domains.firsts[operator + 1]):
                score = _score(domains, scorer, operator, domain, obj)
                if score > domains.trees[domain, domains.leaves + obj]:
                    domains.risen_to[domain] = max(domains.risen_to[domain], score)
                    domains.risen_for[obj] |= 1 << operator % 64
                _set_score(domains, domain, obj, score)
    return touches


@kernel
def _touch_neighbours(domains: Domains, scorer: Scorer, obj: int) -> None:
    features, store, before = domains.features, domains.features.store, domains.scored_concepts[obj]
    for watch in range(len(scorer.watches)):
        word, bit = scorer.watches[watch, WORD], scorer.watches[watch, BIT]
        if has_bit(features.concepts[obj, word] ^ before[word], bit):
            relation, start, end = scorer.watches[watch, :WORD]
            atom = first_atom(store, relation, end, obj)
            while atom:
                touch(features, store.rows[atom, start])
                atom = next_atom(store, atom, end)
    for word in range(len(before)):
        before[word] = features.concepts[obj, word]


@kernel
def _score(domains: Domains, scorer: Scorer, operator: int, domain: int, obj: int) -> float:
    for concept in domains.demands[domain]:
        if concept == NO_MORE:
            break
        if not is_member(domains.features, obj, concept):
            return -np.inf
    score = 0.0
    for rule in range(scorer.spans[operator, LOCAL], scorer.spans[operator, END]):
        if scorer.needs[rule] == domain - domains.firsts[operator]:
            score += rule_score(domains.features, scorer, rule)
    return score


@kernel
def _set_score(domains: Domains, domain: int, obj: int, score: float) -> None:
    tree, node = domains.trees[domain], domains.leaves + obj
    domains.sizes[domain] += int(score > -np.inf) - int(tree[node] > -np.inf)
    while node and tree[node] != score:
        tree[node], score, node = score, max(score, tree[node ^ 1]), node >> 1


@kernel
def has_risen(domains: Domains, operator: int, obj: int) -> bool:
    return has_bit(domains.risen_for[obj], operator % 64)


@kernel
def score_of(domains: Domains, operator: int, variable: int, obj: int) -> float:
    """It is -inf if the object may not fill the variable."""
    pin = domains.pins[operator, variable]
    if pin != ANY and pin != obj:
        return -np.inf
    return float(domains.trees[domains.firsts[operator] + variable, domains.leaves + obj])


@kernel
def best_of(domains: Domains, operator: int, variable: int) -> float:
    pin = domains.pins[operator, variable]
    return float(domains.trees[domains.firsts[operator] + variable, ROOT if pin == ANY else domains.leaves + pin])


@kernel
def size_of(domains: Domains, operator: int, variable: int) -> int:
    return int(domains.sizes[domains.firsts[operator] + variable]) if domains.pins[operator, variable] == ANY else 1


@kernel
def find_filler(domains: Domains, operator: int, variable: int, shuffle: int, place: int, least: float) -> int:
    """The first place from `place` on whose object scores more than `least`, or NO_MORE.

    An object's place is its number with the bits of `shuffle` flipped. That keeps the leaves of each node together.
    """
    tree, node, height = domains.trees[domains.firsts[operator] + variable], domains.leaves + place, 0
    if place == domains.leaves:
        return NO_MORE
    while tree[node ^ shuffle >> height] <= least:
        while node & 1:
            node, height = node >> 1, height + 1
        if node < ROOT:
            return NO_MORE
        node += 1
    while height:
        node, height = 2 * node, height - 1
        node += tree[node ^ shuffle >> height] <= least
    return node - domains.leaves
