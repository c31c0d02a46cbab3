"""What the reader makes of a domain and a problem. All names are in lower case."""

from dataclasses import dataclass
from typing import TypeAlias

from relrl.logic.atoms import Atom, State
from relrl.logic.queries import Literal

Type: TypeAlias = frozenset[str]
"""The types that a parameter admits: one, or several after `either`."""

OBJECT = "object"


@dataclass(frozen=True)
class Effect:
    adds: tuple[Atom, ...]
    deletes: tuple[Atom, ...]
    costs: tuple[float | Atom, ...]
    """What is added to `total-cost`: numbers, and terms of static functions."""


@dataclass(frozen=True)
class Schema:
    name: str
    parameters: dict[str, Type]
    precondition: tuple[Literal, ...]
    effect: Effect


@dataclass(frozen=True)
class Domain:
    name: str
    types: dict[str, frozenset[str]]
    """Each type with itself and all the types above it."""
    constants: dict[str, frozenset[str]]
    """Each constant with all the types that it belongs to."""
    predicates: dict[str, tuple[Type, ...]]
    functions: dict[str, tuple[Type, ...]]
    schemas: dict[str, Schema]


@dataclass(frozen=True)
class Problem:
    name: str
    domain: Domain
    objects: dict[str, frozenset[str]]
    """Each object, the domain's constants too, with all the types that it belongs to."""
    init: State
    values: dict[Atom, float]
    """The values of the static functions."""
    goal: tuple[Literal, ...]
    minimises_cost: bool
    """Without `(:metric minimize (total-cost))`, every action costs 1."""


def format_pddl(atom: Atom, positive: bool = True) -> str:
    text = f"({' '.join(atom)})"
    return text if positive else f"(not {text})"


def format_type(admitted: Type) -> str:
    return " or ".join(sorted(admitted))
