"""What a policy sees when it must act."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

from relrl.base.errors import IllegalActionError
from relrl.logic.atoms import Atom, State
from relrl.planning.task import Task

STEPS_LEFT = "steps.left"  # No RDDL name has a dot.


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
    task: Callable[[], Task] | None = None
    """Where the world has them: the schemas and the problem that this situation belongs to."""
    extras: State = frozenset()
    """More that rules may ask about, such as the time left. Other learners do without it."""
    candidates: Sequence[Atom] | None = None
    """Where the world can tell: the actions, less those that are sure to come to the same as doing nothing."""

    def narrowed(self) -> "Situation":
        """With only the candidates for actions."""
        return replace(self, actions=self.candidates) if self.candidates else self

    def require_legal(self, action: Atom) -> None:
        if action not in self.actions:
            raise IllegalActionError(f"{action!r} is not a legal action in this state.")
