"""Problems to learn on, from easy to hard."""

from random import Random
from typing import NamedTuple, Protocol, TypeVar

from relrl.base.clock import checkpoint
from relrl.base.seeds import stream
from relrl.worlds.protocol import Episode, World

DRAWS = 200

Problem = TypeVar("Problem", covariant=True)


class ProblemSource(Protocol[Problem]):
    """A source may make one only when it is asked for."""

    def __len__(self) -> int: ...

    def __getitem__(self, difficulty: int, /) -> Problem: ...


def drawn_problems(world: World, seed: int) -> ProblemSource[World]:
    """A sample of the world's first states."""
    return sorted(
        (_Draw(world, stream(seed, "start", number).getrandbits(63)) for number in range(DRAWS)), key=_Draw.size
    )


class _Draw(NamedTuple):
    """Its episodes share their first state. For luck of its own, seed an episode's `rng` anew once it has begun."""

    world: World
    seed: int

    def begin(self, rng: Random) -> Episode:
        rng.seed(self.seed)
        return self.world.begin(rng)

    def size(self) -> int:
        checkpoint()
        situation = self.world.begin(Random(self.seed)).situation
        return size_of(len(situation.state) + len(situation.facts), len(situation.goal))


def size_of(atoms: int, goals: int) -> int:
    return atoms + 3 * goals
