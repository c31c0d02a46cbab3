"""What learners may ask of a world. `World` and `Episode` are required; each other ability is optional."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from enum import Enum
from random import Random
from typing import Any, NamedTuple, Protocol, runtime_checkable

from relrl.base.arrays import Floats, Ints
from relrl.base.errors import WorldError, quote
from relrl.base.options import Options
from relrl.logic.atoms import Atom, State
from relrl.logic.vocabulary import Vocabulary
from relrl.planning.factored.mdp import FactoredMdp
from relrl.planning.task import Task
from relrl.worlds.situations import Situation


class Status(Enum):
    RUNNING = "running"
    SUCCESS = "success"
    FAILURE = "failure"


class Outcome(NamedTuple):
    reward: float
    status: Status
    duration: float = 1.0
    """What follows this step is discounted by `discount ** duration`, and its reward by one power less."""


class Episode(Protocol):
    @property
    def situation(self) -> Situation:
        """The present state and its legal actions. A running episode has at least one."""

    @property
    def status(self) -> Status: ...

    @property
    def max_steps(self) -> int:
        """When callers give up on the episode. Running out of steps does not change its status."""

    def step(self, action: Atom) -> Outcome:
        """Take a legal action. An illegal one raises `IllegalActionError`."""


@runtime_checkable
class World(Protocol):
    def begin(self, rng: Random) -> Episode:
        """Start an episode that draws all its randomness from `rng`."""


@runtime_checkable
class LookAhead(Protocol):
    """An episode that can be stepped from any of its states."""

    def fork(self) -> Episode:
        """A copy whose steps leave this episode's state as it is."""


@runtime_checkable
class KnowsOptimum(Protocol):
    def optimal_steps(self, situation: Situation) -> int | None:
        """The fewest steps from `situation` to success, or None if that is not known."""


@runtime_checkable
class HasVocabulary(Protocol):
    """A world that lists its predicates and actions. For any other they are sampled from random walks."""

    @property
    def vocabulary(self) -> Vocabulary: ...


@runtime_checkable
class HasProblems(Protocol):
    """A world that is a set of problems, each a world itself."""

    @property
    def problems(self) -> dict[str, World]: ...


class PlanningProblem(ABC):
    """A world whose episodes follow its task's schemas exactly. It vouches for that by deriving from this class."""

    has_goal: bool

    @property
    def starts(self) -> Sequence["PlanningProblem"]:
        """Itself; or if its initial state is random, at least two problems that each have one draw of it."""
        return [self]

    @property
    @abstractmethod
    def task(self) -> Task: ...

    @property
    @abstractmethod
    def max_steps(self) -> int: ...

    @property
    @abstractmethod
    def initial(self) -> State: ...

    @abstractmethod
    def situation(self, state: State) -> Situation: ...

    @abstractmethod
    def begin(self, rng: Random) -> Episode: ...


class FactoredEpisode(ABC):
    """An episode that follows a factored MDP exactly, and so can be played on in compiled code."""

    mdp: FactoredMdp
    values: Floats
    """Of the variables, now."""


@runtime_checkable
class HasPublishedSettings(Protocol):
    """A world on which a paper ran its systems."""

    def published_settings(self, system: str, earlier: str | None) -> Options:
        """The options that the paper gave the learner named `system`; none if it did not run here.

        `earlier` names the world of the model that training carries on from, if there is one.
        """


class Distance(Protocol):
    """A metric on (state, action) pairs. It numbers the pairs that it meets, and a number is called a point."""

    def points(self, situation: Situation) -> Ints:
        """A point for each action, counting from 0. Pairs share a point exactly if their distance is 0."""

    def between(self, points: Ints, others: Ints) -> Floats:
        """The distances, with a row for each of `points` and a column for each of `others`."""

    @property
    def full(self) -> bool:
        """Whether it holds so many points that its user should move to a new one."""


@runtime_checkable
class HasDistance(Protocol):
    def distance(self) -> Distance:
        """A new instance of the world's own distance."""


def goes_on(episode: Episode) -> bool:
    """Whether it can take a step. A world that cuts an episode short sets `truncated`, and leaves it running."""
    return episode.status is Status.RUNNING and not getattr(episode, "truncated", False)


def may_hide_state(episode: Episode) -> bool:
    """Whether two of its states may differ although their atoms are the same."""
    return bool(getattr(episode, "may_hide_state", False))


def is_reward(value: Any) -> bool:
    try:
        return math.isfinite(value)
    except (TypeError, OverflowError):
        return False


def require_reward(world: World, value: Any) -> float:
    if not is_reward(value):
        raise WorldError(f"{name_of(world)}: a reward must be a finite number, not {quote(value)}.")
    return float(value)


def require_atoms(atoms: Iterable[Atom], source: str) -> State:
    """What a user's function, `source`, has given, as a set."""
    if isinstance(atoms, Iterable) and not isinstance(atoms, str):
        atoms = list(atoms)  # Run a generator first, so that its own errors are not taken for ours.
        with suppress(TypeError):
            return frozenset(atoms)
    rule = "must give a set or list of atoms, each a tuple like ('on', 'a', 'b')"
    raise WorldError(f"{source} {rule}, but it gave {quote(atoms)}.")


def tasks_of(world: World) -> list[PlanningProblem]:
    """The world's problems, if they all have goals and schemas. Each has one initial state."""
    problems = list(world.problems.values()) if isinstance(world, HasProblems) else [world]
    fit = [each for each in problems if isinstance(each, PlanningProblem) and each.has_goal]
    return [start for each in fit for start in each.starts] if len(fit) == len(problems) else []


def has_goal(world: World) -> bool:
    """False for a world of rewards only, where no episode can succeed."""
    return bool(getattr(world, "has_goal", True))


def declares_chance(world: World) -> bool:
    """Whether the world says that its outcomes are random. One that says nothing may still have chance."""
    return not getattr(world, "deterministic", True)


def constants_of(world: World) -> frozenset[str]:
    """The objects whose names matter: the world's attribute `constants`, if it has one."""
    return frozenset(getattr(world, "constants", ()))


def named_in(world: World, names: bool) -> Callable[[str], bool]:
    """Whether an object goes by its name: all do with `names`, and otherwise only the world's constants."""
    return (lambda name: True) if names else constants_of(world).__contains__


def is_built_in(world: World) -> bool:
    """relrl's own worlds need no probing: they are tested, and may be slow to walk through."""
    return type(world).__module__.startswith("relrl.") and not getattr(world, "runs_users_code", False)


def name_of(world: World) -> str:
    """What messages and models call the world: its attribute `name`, or else its class."""
    return str(getattr(world, "name", type(world).__name__))
