"""Numeric expressions, and the computed atoms that stand for them in conditions and effects.

A computed atom's predicate is the text of its expression, and its terms are the expression's: `(>= (fuel ?t) 8)` is the
atom `("#(>= (fuel $1) 8)", "?t")`. So all that renames, grounds or negates atoms serves comparisons too. Like an
equality, one can be tested but offers no objects.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from relrl.logic.atoms import Atom

LESS, EQUAL, GREATER, UNDEFINED = 1, 2, 4, 8
DEFINED = "<=>"
"""It holds if both sides have a value."""
COMPARISONS = {
    "<": LESS,
    "<=": LESS | EQUAL,
    "=": EQUAL,
    ">=": GREATER | EQUAL,
    ">": GREATER,
    DEFINED: LESS | EQUAL | GREATER,
}
"""The outcomes for which each holds."""
OPERATORS = ("+", "-", "*", "/")
MOST_PARAMETERS = 8
"""An expression about more objects has their names in its text, or every row of a store would be as wide."""
STORED = "defined:"
TARGET = "target:"
"""It begins the name of a function that stands for the number in a goal."""


@dataclass(frozen=True)
class Operation:
    symbol: str
    left: "Numeric"
    right: "Numeric"


Numeric: TypeAlias = float | Atom | Operation
"""A number, a function with its terms, or an operation. Only the outermost one may be a comparison."""
Linear: TypeAlias = dict[Numeric, Numeric]
"""A sum: each part with its factor. The part 1.0 has the constant."""


def stored(term: Atom) -> Atom:
    """The atom that holds a function's value in a store. It is true if the value is given at the start."""
    return (STORED + term[0], *term[1:])


def is_computed(predicate: str) -> bool:
    return predicate.startswith("#")


def is_test(predicate: str) -> bool:
    """Whether it has no atoms to list."""
    return predicate == "=" or is_computed(predicate)


def computed(expression: Numeric) -> Atom:
    terms = list(dict.fromkeys(each for term in terms_in(expression) for each in term[1:]))
    if len(terms) > MOST_PARAMETERS:
        terms = [each for each in terms if each.startswith("?")]
    places = {each: f"${place}" for place, each in enumerate(terms, start=1)}
    return ("#" + format_numeric(with_terms(expression, places)), *terms)


def expression_of(atom: Atom) -> Numeric:
    return with_terms(template_of(atom[0]), {f"${place}": each for place, each in enumerate(atom) if place})


@lru_cache(maxsize=2**14)
def template_of(predicate: str) -> Numeric:
    """Its expression, with `$1` for the first term."""
    words = iter(re.findall(r"[()]|[^\s()]+", predicate[1:]))

    def read(word: str) -> Numeric:
        if word != "(":
            return float(word)
        head = next(words)
        if head not in OPERATORS and head not in COMPARISONS:
            return (head, *iter(words.__next__, ")"))
        return Operation(head, *map(read, iter(words.__next__, ")")))

    return read(next(words))


@lru_cache(maxsize=2**14)
def functions_of(predicate: str) -> frozenset[str]:
    """Those that a computed predicate reads."""
    return frozenset(term[0] for term in terms_in(template_of(predicate)))


def format_numeric(expression: Numeric) -> str:
    if isinstance(expression, Operation):
        return f"({expression.symbol} {format_numeric(expression.left)} {format_numeric(expression.right)})"
    return f"({' '.join(expression)})" if isinstance(expression, tuple) else repr(expression).removesuffix(".0")


def terms_in(expression: Numeric) -> Iterator[Atom]:
    """From left to right, each as often as it stands there."""
    if isinstance(expression, Operation):
        yield from terms_in(expression.left)
        yield from terms_in(expression.right)
    elif isinstance(expression, tuple):
        yield expression


def with_terms(expression: Numeric, names: Mapping[str, str]) -> Numeric:
    if isinstance(expression, Operation):
        return Operation(expression.symbol, with_terms(expression.left, names), with_terms(expression.right, names))
    if isinstance(expression, tuple):
        return (expression[0], *(names.get(each, each) for each in expression[1:]))
    return expression


def divides(expression: Numeric) -> bool:
    """Whether it may divide by 0."""
    if not isinstance(expression, Operation):
        return False
    is_risky = expression.symbol == "/" and not (isinstance(expression.right, float) and expression.right)
    return is_risky or divides(expression.left) or divides(expression.right)


def bounds(expression: Numeric, range_of: Callable[[Atom], tuple[float, float]]) -> tuple[float, float]:
    """The least and the most that it can be, by interval arithmetic."""
    if not isinstance(expression, Operation):
        return range_of(expression) if isinstance(expression, tuple) else (expression, expression)
    left, (low, high) = bounds(expression.left, range_of), bounds(expression.right, range_of)
    if expression.symbol in ("+", "-"):
        return (left[0] + low, left[1] + high) if expression.symbol == "+" else (left[0] - high, left[1] - low)
    if expression.symbol == "/":
        if low < 0 < high:
            return -math.inf, math.inf
        low, high = 1 / high if high else -math.inf, 1 / low if low else math.inf
    products = [one * other if one and other else 0.0 for one in left for other in (low, high)]
    return min(products), max(products)


def joined_by(symbol: str, operands: Sequence[Numeric]) -> Numeric:
    """Balanced, so that a long sum is not deep."""
    if len(operands) == 1:
        return operands[0]
    half = len(operands) // 2
    return Operation(symbol, joined_by(symbol, operands[:half]), joined_by(symbol, operands[half:]))


def plus(left: Numeric, right: Numeric) -> Numeric:
    if isinstance(left, float) and isinstance(right, float):
        return left + right
    return left if right == 0 else right if left == 0 else Operation("+", left, right)


def times(left: Numeric, right: Numeric) -> Numeric:
    if isinstance(left, float) and isinstance(right, float):
        return left * right
    return left if right == 1 else right if left == 1 else Operation("*", left, right)


def linear(expression: Numeric, varies: Callable[[Atom], bool] = lambda term: True) -> Linear:
    """Its parts are the terms that vary, and the products and quotients that are not linear in those."""
    if not isinstance(expression, Operation):
        return {expression: 1.0} if isinstance(expression, tuple) and varies(expression) else {1.0: expression}
    left, right = linear(expression.left, varies), linear(expression.right, varies)
    if expression.symbol == "*" and {1.0} >= left.keys():
        return scaled(right, left.get(1.0, 0.0))
    if expression.symbol == "*" and {1.0} >= right.keys():
        return scaled(left, right.get(1.0, 0.0))
    if expression.symbol == "/" and {1.0} == right.keys() and (divisor := right[1.0]):
        return scaled(left, 1 / divisor if isinstance(divisor, float) else Operation("/", 1.0, divisor))
    if expression.symbol in ("*", "/"):
        return {expression: 1.0}
    return added(left, right if expression.symbol == "+" else scaled(right, -1.0))


def scaled(parts: Linear, factor: Numeric) -> Linear:
    return {part: times(factor, own) for part, own in parts.items()}


def added(first: Linear, second: Linear) -> Linear:
    both = first | {part: plus(first.get(part, 0.0), factor) for part, factor in second.items()}
    return {part: factor for part, factor in both.items() if factor != 0}


def sum_of(parts: Linear) -> Numeric:
    return joined_by("+", [times(factor, part) for part, factor in parts.items()] or [0.0])
