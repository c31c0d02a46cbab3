"""Patterns as plain values, and back."""

from collections.abc import Sequence
from typing import Any

from relrl.regressors.svrrl.layout import Layout
from relrl.regressors.svrrl.patterns.language import (
    AT,
    COMPARISONS,
    MAX_CONDITIONS,
    PLACES,
    REACH,
    SOMEWHERE,
    WHERE,
    Bound,
    Condition,
    Pattern,
    Selector,
    dimensions_of,
    is_whole,
    with_prefixes,
)

KINDS = {SOMEWHERE: "somewhere", AT: "at", WHERE: "where"}


def pack_patterns(patterns: Sequence[Pattern]) -> list[list[Any]]:
    """Each is its length and its last condition. The rest is that of the latest pattern that is one shorter."""
    return [
        [len(pattern), KINDS[kind], relation, arity, [list(bound) for bound in bounds], dx, dy, negated]
        for pattern in patterns
        for kind, (relation, arity, bounds), dx, dy, negated in pattern[-1:]
    ]


def unpack_patterns(entries: Sequence[Sequence[Any]], layout: Layout) -> list[Pattern]:
    patterns, kinds = list[Pattern](), {name: kind for kind, name in KINDS.items()}
    for length, kind, relation, arity, bounds, dx, dy, negated in entries:
        selector = Selector(
            str(relation), int(arity), tuple(Bound(int(at), str(how), str(to)) for at, how, to in bounds)
        )
        condition = Condition(kinds[kind], selector, int(dx), int(dy), bool(negated))
        patterns.append((*(patterns[-1] if patterns else ())[: length - 1], condition))
        if not len(patterns[-1]) == length <= MAX_CONDITIONS or not _is_sound(patterns[-1], layout):
            raise ValueError(f"its pattern {len(patterns)} makes no sense")
    if patterns != with_prefixes(patterns):
        raise ValueError("its patterns are out of order")
    return patterns


def _is_sound(pattern: Pattern, layout: Layout) -> bool:
    """Whether its last condition is."""
    anchor, (kind, selector, dx, dy, negated) = pattern[0], pattern[-1]
    if not all(0 <= position < selector.arity and how in COMPARISONS for position, how, _ in selector.bounds):
        return False
    if kind == SOMEWHERE:
        return selector[:2] in layout.relations
    if anchor.kind != AT or not (dimensions := dimensions_of(anchor.selector, layout)):
        return False
    if kind == WHERE:
        return selector[:2] == PLACES and len(selector.bounds) == 1 and is_whole(selector.bounds[0].value)
    if len(pattern) == 1:
        return not (dx or dy or negated)
    in_reach = max(abs(dx), abs(dy)) <= REACH[dimensions] and (dimensions == 2 or not dy)
    return in_reach and dimensions_of(selector, layout) == dimensions
