"""What a pattern says.

A pattern is a conjunction. If its first condition is `AT` a place, that binds the variables X and Y, and the pattern
has a match for each place where all of it holds. Any other pattern has one match or none.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from relrl.logic.atoms import Atom
from relrl.regressors.svrrl.layout import Layout
from relrl.worlds.views import Attribute

SOMEWHERE, AT, WHERE = 0, 1, 2
EQUAL, AT_LEAST, AT_MOST = COMPARISONS = "=", ">=", "<="
REACH = {1: 12, 2: 3}  # The largest offset, on a line and on a grid.
COORDINATES = range(-16, 32)  # An atom beyond these has no place.
MAX_CONDITIONS = 8
PLACES = "", 2  # What stands for a relation in a selector of places.


class Bound(NamedTuple):
    position: int
    comparison: str
    value: str


class Selector(NamedTuple):
    """The atoms of a relation that are within all the bounds."""

    relation: str
    arity: int
    bounds: tuple[Bound, ...] = ()


class Condition(NamedTuple):
    """A selected atom is true `SOMEWHERE`, or `AT` (X + dx, Y + dy). `WHERE` selects among the places themselves."""

    kind: int
    selector: Selector
    dx: int = 0
    dy: int = 0
    negated: bool = False


Pattern: TypeAlias = tuple[Condition, ...]


def is_whole(term: str) -> bool:
    return len(term) < 10 and term.removeprefix("-").isdecimal()


def axes_of(attributes: Sequence[Attribute]) -> list[int]:
    """The positions of a relation's X and Y, as far as it has them."""
    return [position for position, attribute in enumerate(attributes) if attribute.coordinate][:2]


def dimensions_of(selector: Selector, layout: Layout) -> int:
    return len(axes_of(layout.relations[selector.relation, selector.arity].attributes))


def place_of(atom: Atom, attributes: Sequence[Attribute]) -> tuple[int, int] | None:
    terms = [atom[1 + position] for position in axes_of(attributes)]
    if terms and all(is_whole(term) and int(term) in COORDINATES for term in terms):
        return int(terms[0]), int(terms[1]) if len(terms) > 1 else 0
    return None


def with_prefixes(patterns: Sequence[Pattern]) -> list[Pattern]:
    """In the order of a depth-first walk through their tree."""
    return sorted({pattern[:length] for pattern in patterns for length in range(1, len(pattern) + 1)})
