"""All the expressions that a learner may choose from: what each kind proposes."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from relrl.base.clock import checkpoint
from relrl.features.expressions.bases import DerivedConcept, Number
from relrl.features.expressions.feature import Feature
from relrl.features.expressions.grammar import Grammar
from relrl.features.expressions.kinds.member import Member
from relrl.features.expressions.signature import Signature
from relrl.features.expressions.tree import KINDS
from relrl.logic.atoms import Action

MAX_POOL = 60_000  # Past its share of this, an action's expressions about neighbours are left out.


def pool_for(signature: Signature, known: Iterable[Feature] = (), relaxed: bool = False) -> dict[Action, list[Number]]:
    """The factors of the `known` features are always among them."""
    grammar, pool = Grammar(signature, relaxed), defaultdict[Action, dict[Number, None]](dict)
    kinds = sorted(KINDS.values(), key=lambda kind: (kind is Member, kind.keyword))
    for kind in kinds:
        if issubclass(kind, DerivedConcept):
            grammar.concepts |= dict(kind.proposals(grammar))
    for action in signature.actions:
        checkpoint()
        proposed = (each for kind in kinds if issubclass(kind, Number) for each in kind.proposals(grammar, action))
        pool[action] = dict.fromkeys(islice(proposed, MAX_POOL // len(signature.actions)))
    for feature in known:
        pool[feature.action] |= dict.fromkeys(feature.factors)
    return {action: list(pool[action]) for action in sorted(pool)}
