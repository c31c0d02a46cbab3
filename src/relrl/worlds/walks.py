"""Random walks, for finding out what a world shows."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import wraps
from random import Random
from typing import Any, TypeVar, cast

from relrl.base.seeds import stream
from relrl.logic.atoms import has_value
from relrl.logic.vocabulary import Vocabulary, symbols
from relrl.worlds.goal_forms import problems_with_forms
from relrl.worlds.protocol import Episode, HasVocabulary, Outcome, World, goes_on

EPISODES = 30
STEPS = 100
ATOMS = 200_000

_known: ContextVar[dict[tuple[object, int], Any] | None] = ContextVar("known", default=None)
Finding = TypeVar("Finding")


@contextmanager
def walking_once() -> Iterator[None]:
    """Meanwhile, what walks have found of a world is kept. Between two calls, a user may change a world."""
    token = _known.set({} if _known.get() is None else _known.get())
    try:
        yield
    finally:
        _known.reset(token)


def kept(find: Callable[[World], Finding]) -> Callable[[World], Finding]:
    @wraps(find)
    def keeping(world: World) -> Finding:
        if (known := _known.get()) is None:
            return find(world)
        if (key := (find, id(world))) not in known:
            known[key] = world, find(world)
        return cast(Finding, known[key][1])

    return keeping


def random_walks(world: World, rng: Random) -> Iterator[tuple[Episode, Outcome | None]]:
    """Yield an episode when it begins (with None) and after each step. Larger states make for fewer steps.

    This is no `Rollout`, because the checker must see an episode and its outcomes just as the world gave them.
    """
    atoms = 0
    for _ in range(EPISODES):
        episode = world.begin(rng)
        yield episode, None
        for _ in range(min(episode.max_steps, STEPS)):
            if not goes_on(episode):
                break
            situation = episode.situation
            yield episode, episode.step(rng.choice(situation.actions))
            atoms += len(situation.state) + len(situation.actions)
            if atoms > ATOMS:
                return


@kept
def vocabulary_of(world: World) -> Vocabulary:
    if isinstance(world, HasVocabulary):
        vocabulary = world.vocabulary
        for problem in problems_with_forms(world):
            vocabulary |= replace(problem.vocabulary, goals=problem.goal_forms)
        return vocabulary
    predicates: frozenset[str] = frozenset()
    actions = numbers = predicates
    for episode, _ in random_walks(world, stream(0, "vocabulary")):
        situation = episode.situation
        predicates |= symbols(atoms := situation.state | situation.goal | situation.facts | situation.extras)
        numbers |= symbols(filter(has_value, atoms))
        actions |= symbols(situation.actions)
    return Vocabulary(predicates, actions, complete=False, numbers=numbers)
