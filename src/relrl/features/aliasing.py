"""Finding out whether a world's atoms tell the whole story, or its rules also go by the names of objects."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeAlias, cast

import numpy as np

from relrl.base.errors import warn
from relrl.base.options import Options
from relrl.base.seeds import stream
from relrl.features.colours.distance import ColourDistance
from relrl.logic.atoms import Atom, as_label, format_atom, format_atoms, has_value
from relrl.worlds.protocol import (
    Distance,
    Episode,
    LookAhead,
    Status,
    World,
    constants_of,
    is_built_in,
    may_hide_state,
    name_of,
)
from relrl.worlds.situations import Situation
from relrl.worlds.walks import random_walks

SAMPLES = {100: 1.5, 400: 2.2, 1600: 0}
"""Each with the gap that is worth pursuing, in standard errors. Four times the samples double a real one."""
BEYOND_DOUBT = 5
FIRST_TESTS = 8  # These are made even if one try of each pair agrees.
MOST_TESTS = 40
MOST_PAIRS = 3000
MOST_ATOMS = 200_000
MOST_SAMPLED = 300_000  # Atoms. Past so many, only the first tests are made.

Result: TypeAlias = tuple[float, Status | int]


class Pair(NamedTuple):
    episode: Episode
    action: Atom


def find_aliased(world: World, distance: Distance) -> tuple[Pair, Pair] | None:
    """Two (state, action) pairs at distance 0 whose rewards or next states differ by more than chance."""
    first_seen: dict[int, tuple[Pair, object]] = {}
    seen: set[object] = set()
    tests = atoms = sampled = 0
    for episode, _ in random_walks(world, stream(0, "aliasing")):
        situation = episode.situation
        if may_hide_state(episode):  # Then a difference is no sign that names matter.
            return None
        if not isinstance(episode, LookAhead) or (situation.state, situation.goal) in seen:
            continue
        seen.add((situation.state, situation.goal))
        frozen = episode.fork()
        for action, point in zip(situation.actions, distance.points(_labelled(situation)).tolist(), strict=True):
            pair = Pair(frozen, action)
            result = _try(pair, distance)
            other, other_result = first_seen.setdefault(point, (pair, result))
            atoms += max(len(situation.state), MOST_ATOMS // MOST_PAIRS)
            if other is not pair and (result != other_result or tests < FIRST_TESTS):
                differ, tries = _differ(pair, other, distance)
                if differ:
                    return other, pair
                tests, sampled = tests + 1, sampled + tries * len(situation.state)
            if tests == MOST_TESTS or atoms > MOST_ATOMS or (sampled > MOST_SAMPLED and tests >= FIRST_TESTS):
                return None
    return None


def _try(pair: Pair, distance: Distance) -> Result:
    """One step's reward, and how it ended or the class of the state that it led to."""
    episode = cast(LookAhead, pair.episode).fork()
    outcome, after = episode.step(pair.action), episode.situation
    if outcome.status is not Status.RUNNING:
        return outcome.reward, outcome.status
    return outcome.reward, int(distance.points(_labelled(Situation(after.state, [("",)], after.goal, after.facts)))[0])


def _labelled(situation: Situation) -> Situation:
    """With each value in its predicate's name, since it is no object that could be renamed."""
    parts = situation.state, situation.goal, situation.facts
    if not any(map(has_value, chain(*parts))):
        return situation
    state, goal, facts = (frozenset(as_label(atom) if has_value(atom) else atom for atom in each) for each in parts)
    return Situation(state, situation.actions, goal, facts)


def _differ(first: Pair, second: Pair, distance: Distance) -> tuple[bool, int]:
    """Samples until the gap is either beyond doubt or too small to pursue. Also returns the tries."""
    ours: list[Result] = []
    theirs: list[Result] = []
    for size, worth_pursuing in SAMPLES.items():
        ours += [_try(first, distance) for _ in range(size - len(ours))]
        theirs += [_try(second, distance) for _ in range(size - len(theirs))]
        common = [end for end, _ in Counter(end for _, end in ours + theirs).most_common(5)]
        left, right = (
            np.array([[reward, *(end == kind for kind in common)] for reward, end in results], np.float64)
            for results in (ours, theirs)
        )
        gaps = np.abs(left.mean(axis=0) - right.mean(axis=0)) - 1e-9 * np.abs(left).max(axis=0)
        errors = np.sqrt((left.var(axis=0) + right.var(axis=0)) / size)
        if (differ := bool((gaps > BEYOND_DOUBT * errors).any())) or (gaps <= worth_pursuing * errors).all():
            break
    return differ, 2 * size


def find_unrelated_value(world: World) -> tuple[Atom, Atom] | None:
    """An atom that a step replaces by one about an object never mentioned before, as at(c3) by at(c4).

    No atom relates the two objects, so the step can only have gone by their names. That does not follow where such
    atoms also come and go one by one, as customers do.
    """
    before, found, varying = None, dict[str, tuple[Atom, Atom]](), set[str]()
    for episode, outcome in random_walks(world, stream(0, "aliasing")):
        after = _labelled(episode.situation)
        if outcome is not None and before is not None and episode.status is Status.RUNNING:
            known = _objects(chain(before.state, before.goal, before.facts, before.actions))
            known |= constants_of(world)
            gone = known - _objects(chain(after.state, after.goal, after.facts))
            added, removed = sorted(after.state - before.state), sorted(before.state - after.state)
            counts = Counter(atom[0] for atom in added)
            counts.subtract(atom[0] for atom in removed)
            varying.update(name for name, count in counts.items() if count)
            for new in (atom for atom in added if not known.issuperset(atom[1:])):
                for old in removed:
                    if old[0] == new[0] and not gone.isdisjoint(old[1:]):
                        found.setdefault(new[0], (old, new))
        before = after
    return next((pair for name, pair in found.items() if name not in varying), None)


def _objects(atoms: Iterable[Atom]) -> set[str]:
    return {obj for atom in atoms for obj in atom[1:]}


def goes_by_names(world: World, distance: Callable[[], Distance]) -> bool:
    """If so, it warns with the evidence."""
    if is_built_in(world):
        return False
    if replaced := find_unrelated_value(world):
        evidence = f"a step turns {format_atom(replaced[0])} into {format_atom(replaced[1])}, yet no atom relates them"
    elif aliased := find_aliased(world, distance()):
        first, second = (
            f"{format_atom(pair.action)} in {{{format_atoms(pair.episode.situation.state):.200}}}" for pair in aliased
        )
        evidence = f"{first} and {second} differ only in names, yet lead to different results"
    else:
        return False
    warn(
        f"{name_of(world)}: {evidence}. Objects are therefore told apart by name, and the model will not carry over "
        "to other objects. To have it carry over, describe them with atoms, or list the special ones in `constants`. "
        "If names do not matter after all, give the option names=false."
    )
    return True


def with_names(options: Options, world: World, already: bool) -> Options:
    """`options`, with `names` worked out if it is not among them."""
    if "names" in options:
        return options
    distance = partial(ColourDistance, constants_of(world).__contains__)
    return {**options, "names": already or goes_by_names(world, distance)}
