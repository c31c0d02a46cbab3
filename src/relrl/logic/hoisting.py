"""Making a precondition of what all of an action's changes wait for.

Some domains let any action be taken, and do nothing unless a `when` holds. A planner need not look at those.
"""

from dataclasses import replace

from relrl.logic.effects import Effect, When, combined
from relrl.logic.operators import Operator
from relrl.logic.queries import Literal


def hoisted(operator: Operator) -> Operator:
    """It is applicable wherever the operator can change the state, and does the same there."""
    rest = operator.rest
    changing = [each for each in rest.branches if Effect(branches=(each,)).predicates]
    whens = [each for each in changing if isinstance(each, When) and not each.variables]
    if operator.adds or operator.deletes or not whens or len(whens) < len(changing):
        return operator
    common = dict.fromkeys(whens[0].condition)
    for when in whens[1:]:
        common = dict.fromkeys(each for each in when.condition if each in common)
    parts = [replace(rest, branches=())]
    for branch in rest.branches:
        if isinstance(branch, When) and not branch.variables:
            branch = replace(branch, condition=tuple(each for each in branch.condition if each not in common))
            parts.append(Effect(branches=(branch,)) if branch.condition else branch.effect)
        else:
            parts.append(Effect(branches=(branch,)))
    effect = combined(*parts)
    return replace(
        operator,
        precondition=operator.precondition + tuple(each for each in common if isinstance(each, Literal)),
        guard=operator.guard + tuple(each for each in common if not isinstance(each, Literal)),
        adds=effect.adds,
        deletes=effect.deletes,
        rest=replace(effect, adds=(), deletes=()),
    )
