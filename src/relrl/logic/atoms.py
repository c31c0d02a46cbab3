"""The face of a state that users see: an immutable set of named atoms."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from relrl.logic.operators import Task

MAX_ARITY = 64

Atom: TypeAlias = tuple[str, ...]
"""A predicate and its objects, such as `("on", "a", "b")`. An action has the same form."""

State: TypeAlias = frozenset[Atom]
"""The atoms that are true."""


class Sequel(NamedTuple):
    """What an action may lead to."""

    state: State
    ending: bool | None = None
    """True or False if the episode ends there, in success or failure."""
    reward: float | None = None
    """None if the world cannot tell."""
    duration: float = 1.0


@dataclass(eq=False, slots=True, weakref_slot=True)
class Situation:
    """All that a policy sees when it must act. A situation is never changed: each step makes a new one."""

    state: State
    actions: Sequence[Atom]
    goal: State = frozenset()
    facts: State = frozenset()
    """Atoms that hold throughout the episode, kept apart so that they are stored once."""
    look_ahead: Callable[[Atom, Random], Sequel] | None = None
    """Where the world can: a sample of what an action leads to, without taking it."""
    task: "Callable[[], Task] | None" = None
    """Where the world has them: the schemas and the problem that this situation belongs to."""


def format_atom(atom: Atom) -> str:
    """`on(a, b)`, or the bare name of an atom without objects."""
    return f"{atom[0]}({', '.join(atom[1:])})" if len(atom) > 1 else atom[0]


def format_atoms(atoms: Iterable[Atom]) -> str:
    return ", ".join(map(format_atom, sorted(atoms)))
