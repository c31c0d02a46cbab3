"""Checking that a world keeps to the protocol."""

import inspect
import math
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from numbers import Integral, Real

from relrl.base.errors import IllegalActionError, WorldError, quote
from relrl.base.files import PathLike
from relrl.base.seeds import stream
from relrl.logic.atoms import Atom, has_value
from relrl.logic.vocabulary import Vocabulary
from relrl.worlds.arguments import as_world
from relrl.worlds.game_checker import check_game
from relrl.worlds.games import Game
from relrl.worlds.numbers import two_values
from relrl.worlds.protocol import (
    Episode,
    LookAhead,
    Outcome,
    Status,
    World,
    goes_on,
    has_goal,
    is_built_in,
    is_reward,
    name_of,
)
from relrl.worlds.simple import SimpleWorld
from relrl.worlds.simple_game import SimpleGame
from relrl.worlds.situations import Situation
from relrl.worlds.walks import kept, random_walks

_SIMPLE_METHODS = {"start": ["rng"], "actions": ["state"], "step": ["state", "action", "rng"], "goal": ["state"]}

FORKED_STEPS = 30


def check_world(world: World | PathLike, seed: int = 0) -> None:
    """Walk through `world` at random and raise `WorldError` at the first break of the protocol."""
    world = as_world(world)
    if isinstance(world, SimpleGame):
        check_game(world, seed)
        return
    try:
        _check_methods(world)
        _check_constants(getattr(world, "constants", ()))
        if _trace(world, seed) != _trace(world, seed):
            raise _Broken(
                "two runs with the same seed differed. Draw all randomness from the rng that is passed in "
                "(in a Gymnasium environment, from self.np_random), "
                "and keep what changes in the state, not in the world."
            )
        _check_illegal_action(world.begin(stream(seed, "check")))
    except _Broken as broken:
        raise WorldError(f"{name_of(world)}: {broken}") from None


@kept
def check_users_world(world: World) -> None:
    """Any other game is checked as it is played: its views refuse bad atoms."""
    if isinstance(world, SimpleGame) or not (is_built_in(world) or isinstance(world, Game)):
        check_world(world)


@kept
def shows_numbers(world: World) -> bool:
    """A world of relrl's own says so itself. A user's is checked first, and then walked through."""
    if is_built_in(world) or isinstance(world, Game):
        return bool(getattr(world, "has_numbers", False))
    check_users_world(world)
    situations = (episode.situation for episode, _ in random_walks(world, stream(0, "vocabulary")))
    return any(any(map(has_value, chain(each.state, each.goal, each.facts))) for each in situations)


@kept
def is_about_rewards(world: World) -> bool:
    """Whether it says that it has no goal; or is a user's that shows none, and pays now more and now less."""
    if hasattr(world, "has_goal") or is_built_in(world) or isinstance(world, Game):
        return getattr(world, "has_goal", None) is not None and not has_goal(world)
    check_users_world(world)
    rewards = set[float]()
    for episode, outcome in random_walks(world, stream(0, "vocabulary")):
        if episode.situation.goal or episode.status is Status.SUCCESS:
            return False
        rewards |= {outcome.reward} if outcome and outcome.status is Status.RUNNING else set()
    return len(rewards) > 2


def counts_successes(world: World, successes: float) -> bool:
    """Whether it is worth saying that a run had so many."""
    return has_goal(world) and bool(successes or not is_about_rewards(world))


def can_branch(world: World) -> bool:
    """Whether its episodes have forks whose luck can be set. One with a copy of `rng` would know the draws to come."""
    episode = world.begin(rng := stream(0, "forks"))
    if not isinstance(episode, LookAhead):
        return False
    for number in range(0 if is_built_in(world) else min(episode.max_steps, FORKED_STEPS)):
        if not goes_on(episode):
            break
        before, action = rng.getstate(), episode.situation.actions[number % len(episode.situation.actions)]
        episode.fork().step(action)
        if rng.getstate() != before:
            break
        episode.step(action)
        if rng.getstate() != before:
            return False
    return True


class _Broken(Exception):
    """A break of the protocol, before the world's name is put in front."""


def _trace(world: World, seed: int) -> list[object]:
    trace: list[object] = []
    previous = None
    declared = None if is_built_in(world) else getattr(world, "vocabulary", None)
    for episode, outcome in random_walks(world, stream(seed, "check")):
        _check_episode(episode, starting=outcome is None)
        situation = episode.situation
        if isinstance(declared, Vocabulary):
            _check_vocabulary(declared, situation, starting=outcome is None)
        if outcome is not None:
            _check_outcome(outcome, episode)
            if situation is previous:
                raise _Broken("a step must make a new Situation, not change the old one.")
        elif isinstance(episode, LookAhead):
            _check_fork(episode)
        trace.append((situation.state, situation.goal, list(situation.actions), outcome))
        previous = situation
    return trace


def _check_methods(world: World) -> None:
    for method, parameters in (_SIMPLE_METHODS if isinstance(world, SimpleWorld) else {"begin": ["rng"]}).items():
        try:
            inspect.signature(getattr(world, method)).bind(*parameters)
        except TypeError:
            raise _Broken(f"{method} must be a method, {method}(self, {', '.join(parameters)}).") from None


def _check_constants(constants: object) -> None:
    if isinstance(constants, str) or not (
        isinstance(constants, Collection) and all(isinstance(name, str) for name in constants)
    ):
        raise _Broken(f"constants must be a collection of names, such as ['floor'], not {quote(constants)}.")


def _check_episode(episode: Episode, starting: bool) -> None:
    for attribute in ("situation", "status", "max_steps", "step"):
        if not hasattr(episode, attribute):
            raise _Broken(f"begin must return an episode, but what it returned has no {attribute!r}.")
    situation = episode.situation
    if not isinstance(situation, Situation) or not isinstance(episode.status, Status):
        raise _Broken("an episode's situation must be a relrl.Situation, and its status a relrl.Status.")
    if not isinstance(episode.max_steps, Integral) or episode.max_steps < 1:
        raise _Broken(f"max_steps must be a whole number above 0, not {quote(episode.max_steps)}.")
    for part in ("state", "goal", "facts") if starting else ("state",):
        atoms = getattr(situation, part)
        if not isinstance(atoms, frozenset):
            raise _Broken(f"the {part} must be a frozenset, not a {type(atoms).__name__}.")
        _check_atoms(atoms, f"the {part}", may_have_values=True)
        terms = dict[Atom, Atom]()
        for atom in sorted(filter(has_value, atoms)):
            if terms.setdefault(atom[:-1], atom) != atom:
                raise _Broken(two_values(terms[atom[:-1]], atom))
    if not isinstance(situation.actions, Sequence):
        raise _Broken(f"the actions must be a list in a fixed order, not a {type(situation.actions).__name__}.")
    _check_atoms(situation.actions, "the actions")
    if episode.status is Status.RUNNING and not situation.actions:
        raise _Broken("a running episode has no actions. End it with Status.FAILURE.")


def _check_atoms(atoms: Iterable[Atom], where: str, may_have_values: bool = False) -> None:
    for atom in atoms:
        if not isinstance(atom, tuple) or not atom:
            raise _Broken(
                f"found {atom!r} in {where}. An atom is a tuple of a name and its objects, such as "
                "('on', 'a', 'b'). One without objects needs a comma: ('raining',)."
            )
        is_valued = may_have_values and len(atom) > 1 and isinstance(atom[-1], Real)
        if is_valued and not is_reward(atom[-1]):
            raise _Broken(f"found {atom!r} in {where}. A value must be a finite number.")
        for term in atom[:-1] if is_valued else atom:
            if not isinstance(term, str):
                raise _Broken(
                    f"found {term!r} in {atom!r} in {where}. Names and objects are strings: "
                    f"write {quote(term)}, and relate it to other objects with atoms. "
                    "A number may stand only at the end of an atom of the state, as its value."
                )


def _check_vocabulary(declared: Vocabulary, situation: Situation, starting: bool) -> None:
    atoms = situation.state | situation.goal | situation.facts if starting else situation.state
    actions, predicates = ({(atom[0], len(atom) - 1) for atom in some} for some in (situation.actions, atoms))
    if unknown := declared.first_unknown(actions, predicates):
        raise _Broken(f"it shows the {unknown}, which its vocabulary lacks. List it there, or set complete=False.")


def _check_outcome(outcome: Outcome, episode: Episode) -> None:
    if not isinstance(outcome, Outcome):
        raise _Broken(f"an episode's step must return a relrl.Outcome, not {quote(outcome)}.")
    if not is_reward(outcome.reward):
        raise _Broken(f"a reward must be a finite number, not {outcome.reward!r}.")
    if not isinstance(outcome.duration, Real) or not 0 <= outcome.duration < math.inf:
        raise _Broken(f"a duration must be a number of at least 0, not {outcome.duration!r}.")
    if outcome.status is not episode.status:
        raise _Broken(f"a step returned {outcome.status}, but the episode's status is {episode.status}.")


def _check_fork(episode: Episode) -> None:
    before = episode.situation
    if isinstance(episode, LookAhead) and episode.status is Status.RUNNING:
        episode.fork().step(before.actions[0])
        if episode.situation is not before:
            raise _Broken("stepping a fork changed the episode that it came from.")


def _check_illegal_action(episode: Episode) -> None:
    try:
        episode.step(("an action that no world has",))
    except IllegalActionError:
        return
    raise _Broken("an illegal action must raise relrl.IllegalActionError.")
