"""Checking a `SimpleGame` by random matches, for the mistakes that would otherwise only spoil what is learned."""

import copy
import inspect
import io
import pickle
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from relrl.base.errors import WorldError, quote, warn_once
from relrl.base.seeds import stream
from relrl.worlds.simple_game import SimpleGame, SimpleMatch

MATCHES = 10
POSITIONS = 200
"""No further match begins after so many."""
_METHODS = {
    "start": (),
    "mover": ("state",),
    "moves": ("state",),
    "play": ("state", "move"),
    "winner": ("state",),
    "atoms": ("state", "player"),
    "chance": ("state",),
    "evaluate": ("state", "player"),
    "move_name": ("state", "move"),
    "picture": ("state", "player"),
}


def check_game(game: SimpleGame, seed: int) -> None:
    name = type(game).__name__
    for method, parameters in _METHODS.items():
        try:
            inspect.signature(getattr(game, method)).bind(*parameters)
        except TypeError:
            raise WorldError(
                f"{name}.{method} must be a method, {method}({', '.join(('self', *parameters))})."
            ) from None
    for method in ("players", "view", "views", "begin", "new_match", "play_out"):
        if not callable(getattr(game, method)):
            raise WorldError(f"{name}.{method} hides a method that relrl needs. Give it another name.")
    watched = copy.copy(game)
    for method in _METHODS.keys() - {"start", "move_name"}:
        object.__setattr__(watched, method, _watching(getattr(game, method), f"{name}.{method}"))  # It may be frozen.
    trace = list(_trace(watched, seed))
    if trace != list(_trace(game, seed)):
        raise WorldError(
            f"{name}: two matches with the same moves and luck differed. Keep all that changes in the state, not in "
            "the game, and list what is random in chance(state) instead of drawing it."
        )
    positions = [each for each in trace if isinstance(each, tuple)]
    has_several_moves = 2 * len(positions) > len(trace)
    if has_several_moves and len({mover for mover, *_ in positions}) == 1:
        raise WorldError(f"{name}.mover always gave {positions[0][0]}. Let play hand the turn to the other player.")
    # A sound game can show either of these, but few do.
    if not any(isinstance(each, float) for each in trace):
        warn_once(f"{name}.winner gave None throughout random matches, so they were drawn at {game.max_moves:,} moves.")
    if has_several_moves and all(first == second for _, first, second, _ in positions):
        warn_once(
            f"{name}.atoms gave both players the same atoms throughout. If the sides have pieces or scores of their "
            "own, describe the state from the side of `player`, as with 'own' and 'opponent'."
        )


def _trace(game: SimpleGame, seed: int) -> Iterator[Any]:
    """A tuple for each position, and after each match its result."""
    rng, positions = stream(seed, "check"), 0
    for _ in range(MATCHES):
        match = game.new_match(rng.getrandbits(63))
        if match.result is not None and not game.has_chance:
            raise WorldError(f"{type(game).__name__}.winner must give None at the start, while the game goes on.")
        for _ in range(game.max_moves):
            if match.result is not None:
                break
            match.picture(match.mover)
            match.estimate(match.mover)
            yield match.mover, match.atoms(0), match.atoms(1), _names(match)
            match.play(rng.randrange(match.moves))
            positions += 1
        yield match.result
        if positions > POSITIONS:
            return


def _names(match: SimpleMatch) -> list[str]:
    names = [match.name(move) for move in range(match.moves)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1 or "" in names:
        raise WorldError(
            f"{type(match.game).__name__} has {count} moves named {quote(name)} in one state. List each move once, "
            "and let move_name tell them apart."
            if count > 1
            else f"{type(match.game).__name__} has a move with an empty name. Give it one in move_name."
        )
    return names


def _watching(method: Callable[..., Any], title: str) -> Callable[..., Any]:
    def watched(state: Any, *others: Any) -> Any:
        before = _snapshot(state)
        given = method(state, *others)
        given = list(given) if isinstance(given, Iterator) else given
        if _snapshot(state) != before:
            raise WorldError(
                f"{title} changed the state that it was given, which is still needed to try other moves. "
                "Change a copy: copy.deepcopy(state) also copies the rows of a board."
            )
        return given

    return watched


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Filling a `cached_property` changes nothing."""
        kind = type(value)
        if cached := {name for name in dir(kind) if isinstance(getattr(kind, name, None), cached_property)}:
            return tuple, ([each for each in vars(value).items() if each[0] not in cached],)
        return NotImplemented


def _snapshot(state: Any) -> object:
    """Not a copy, since arrays and the user's own classes cannot be compared by `==`."""
    pickler = _Pickler(written := io.BytesIO())
    pickler.fast = True  # Only values count, and not which parts are the same object.
    with suppress(Exception):
        pickler.dump(state)
        return written.getvalue()
    return repr(state)
