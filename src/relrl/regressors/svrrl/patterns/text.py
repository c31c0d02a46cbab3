"""A pattern in the game's own terms, as in `own(X, Y), no opponent(X+1, Y-1), Y <= 2`."""

import operator
from functools import cache
from itertools import product

from relrl.logic.atoms import format_atom
from relrl.regressors.svrrl.layout import Layout
from relrl.regressors.svrrl.patterns.language import (
    AT,
    AT_LEAST,
    AT_MOST,
    COORDINATES,
    EQUAL,
    WHERE,
    Condition,
    Pattern,
    axes_of,
)

_VARIABLES = "XY"
_HOLDS = {EQUAL: operator.eq, AT_LEAST: operator.ge, AT_MOST: operator.le}
_OPPOSITE = {EQUAL: "!=", AT_LEAST: "<", AT_MOST: ">"}


def pattern_text(pattern: Pattern, layout: Layout) -> str:
    """Atoms at a place come first, then the bounds on that place, and then what is true anywhere."""
    ordered = sorted(pattern, key=lambda condition: (condition.kind != AT, condition.kind != WHERE))
    for bound in [each for each in ordered if each.kind == WHERE]:
        others = [_allowed(each) for each in ordered if each.kind == WHERE and each is not bound]
        if others and set.intersection(*others) <= _allowed(bound):  # A later bound has made it needless.
            ordered.remove(bound)
    return ", ".join(_place(each) if each.kind == WHERE else _atom(each, layout) for each in ordered)


@cache
def _allowed(condition: Condition) -> set[tuple[int, ...]]:
    [(axis, comparison, value)] = condition.selector.bounds
    places, bound = product(COORDINATES, repeat=2), int(value)
    return {place for place in places if _HOLDS[comparison](place[axis], bound) != condition.negated}


def _place(condition: Condition) -> str:
    [(axis, comparison, value)] = condition.selector.bounds
    return f"{_VARIABLES[axis]} {_OPPOSITE[comparison] if condition.negated else comparison} {value}"


def _atom(condition: Condition, layout: Layout) -> str:
    name, arity, bounds = condition.selector
    attributes = layout.relations[name, arity].attributes
    terms = {position: comparison + value for position, comparison, value in bounds}
    if condition.kind == AT:
        for position, variable, offset in zip(
            axes_of(attributes), _VARIABLES, (condition.dx, condition.dy), strict=False
        ):
            terms[position] = f"={variable}{f'{offset:+}' if offset else ''}"
    listed = []
    for position, attribute in enumerate(attributes):
        if attribute.name.startswith("#") or (condition.kind == AT and position in axes_of(attributes)):
            listed.append(terms.get(position, "_").removeprefix(EQUAL))
        elif position in terms:
            listed.append(attribute.name + terms[position])
    return ("no " if condition.negated else "") + (format_atom((name, *listed)) if listed else name)
