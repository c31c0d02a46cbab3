"""Games written as a few pure functions of a state, which may be any Python value."""

import copy
import math
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from hashlib import blake2b
from itertools import accumulate, chain
from numbers import Integral, Real
from random import Random
from typing import Any, Self

import numpy as np

from relrl.base.errors import IllegalActionError, WorldError, quote, suggest
from relrl.base.seeds import stream
from relrl.logic.atoms import Atom, State, format_atoms
from relrl.logic.vocabulary import Vocabulary
from relrl.worlds.game_search.opponents import Roster
from relrl.worlds.games import DRAW, LOSS, WIN, Game, Match, Player, View, result_for, sampled_vocabulary
from relrl.worlds.views import GOES_ON, AfterStates, relations_of

_RESULTS = {0: WIN, 1: LOSS, "draw": DRAW}


class SimpleGame(Game):
    """Write `start`, `mover`, `moves`, `play`, `winner` and `atoms`. None may change the state that it is given."""

    @abstractmethod
    def start(self) -> Any:
        """The first state."""

    @abstractmethod
    def mover(self, state: Any) -> int:
        """Whose turn it is: 0 or 1."""

    @abstractmethod
    def moves(self, state: Any) -> Iterable[Any]:
        """The legal moves, in any order. There must be one while the game goes on, if only a pass."""

    @abstractmethod
    def play(self, state: Any, move: Any) -> Any:
        """The new state after `move`, before any chance."""

    @abstractmethod
    def winner(self, state: Any) -> int | str | None:
        """0, 1 or `"draw"`; or None while the game goes on."""

    @abstractmethod
    def atoms(self, state: Any, player: int) -> Iterable[tuple[str | int, ...]]:
        """The state as `player` sees it. An atom is a name, then strings or whole numbers: `("own", 2, 3)`."""

    def chance(self, state: Any) -> Iterable[tuple[float, Any]] | None:
        """What chance makes of the first state, or of one after a move: pairs of a probability and a state, if any."""
        return None

    def evaluate(self, state: Any, player: int) -> float:
        """How far `player` is ahead, as in material. Only the opponents `search-N` use it."""
        return 0.0

    def move_name(self, state: Any, move: Any) -> str:
        """What a person types for the move."""
        if type(move) not in (tuple, frozenset):
            return str(move)
        parts = [self.move_name(state, part) for part in move]
        return " ".join(parts if type(move) is tuple else sorted(parts))

    def picture(self, state: Any, player: int) -> str:
        """The state as text for a person."""
        return format_atoms(seen_by(self, state, player))

    @cached_property
    def has_chance(self) -> bool:  # type: ignore[override]
        return type(self).chance is not SimpleGame.chance

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return sampled_vocabulary(self)

    def new_match(self, seed: int) -> "SimpleMatch":
        return SimpleMatch(self, _state(self, "start", self.start()), seed)

    def views(self) -> Mapping[str, Callable[[], View]]:
        return {"atoms": lambda: _AtomsView(self)}

    def players(self) -> Mapping[str, Callable[[], Player]]:
        return Roster({})


class SimpleMatch:
    """`state` is the game's own, and `legal` holds its moves in the order of their numbers."""

    _legal: list[Any] | None

    def __init__(self, game: SimpleGame, state: Any, seed: int) -> None:
        self.game, self._seed = game, seed
        self._luck: Random | None = None
        self._arrive(state)

    @property
    def legal(self) -> Sequence[Any]:
        """Found only when asked for, since the leaves of a search need none."""
        if self._legal is None:
            self._legal = _legal_moves(self.game, self.state) if self.result is None else []
        return self._legal

    @property
    def moves(self) -> int:
        return len(self.legal)

    def after(self, move: int) -> Any:
        """The state after the move, before any chance."""
        if not 0 <= move < len(legal := self.legal):
            raise IllegalActionError(f"there is no move number {move} in this position.")
        return _state(self.game, "play", self.game.play(self.state, legal[move]))

    def play(self, move: int) -> None:
        self._arrive(self.after(move))

    def branches(self, move: int) -> Sequence[tuple[float, Self]]:
        result = result_of(self.game, state := self.after(move))
        if result is None and (outcomes := _outcomes(self.game, state)):
            return [(chance, self._branch(each, result_of(self.game, each))) for chance, each in outcomes]
        return [(1.0, self._branch(state, result))]

    def fork(self, seed: int) -> Self:
        fork = copy.copy(self)
        fork._seed, fork._luck = seed, None
        return fork

    def estimate(self, player: int) -> float:
        value = self.game.evaluate(self.state, player)
        if not isinstance(value, int | float | Real) or not math.isfinite(value):
            raise mistake(self.game, "evaluate", "must give a finite number", value)
        return value

    def atoms(self, player: int) -> State:
        return seen_by(self.game, self.state, player)

    def name(self, move: int) -> str:
        return " ".join(str(self.game.move_name(self.state, self.legal[move])).split())

    def announce(self, move: int) -> str:
        return f"Your opponent plays {self.name(move)}."

    def find(self, text: str) -> int:
        names, wanted = [self.name(move) for move in range(self.moves)], " ".join(text.split())
        if wanted not in names:
            raise IllegalActionError(f"{quote(text)} is not a move here.{suggest(wanted, names)}")
        return names.index(wanted)

    def picture(self, player: int) -> str:
        return str(self.game.picture(self.state, player))

    def _branch(self, state: Any, result: float | None) -> Self:
        branch = object.__new__(type(self))
        branch.game, branch._seed, branch._luck = self.game, 0, None
        branch._enter(state, result)
        return branch

    def _arrive(self, state: Any) -> None:
        result = result_of(self.game, state)
        if result is None and (outcomes := _outcomes(self.game, state)):
            self._luck = self._luck or stream(self._seed, "chance")
            _, state = self._luck.choices(outcomes, [chance for chance, _ in outcomes])[0]
            result = result_of(self.game, state)
        self._enter(state, result)

    def _enter(self, state: Any, result: float | None) -> None:
        self.state, self.result = state, result
        self._legal = None
        self.mover = self.game.mover(state) if result is None else 0
        if self.mover not in (0, 1):
            raise mistake(self.game, "mover", "must give the player 0 or 1", self.mover)


class _AtomsView(View):
    """A code is a digest of its atom, so that the order of a sum of weights is the same in every process."""

    def __init__(self, game: SimpleGame) -> None:
        self.relations = relations_of(game)
        self._codes: dict[Hashable, int] = {}
        self._atoms: dict[int, Atom] = {}

    def atom(self, code: int) -> Atom:
        return self._atoms[code]

    def after_states(self, match: Match) -> AfterStates:
        assert isinstance(match, SimpleMatch)
        game, mover, code_of = match.game, match.mover, self._codes.__getitem__
        rows, results = [], []
        for move in range(match.moves):
            result = result_of(game, state := match.after(move))
            results.append(GOES_ON if result is None else result_for(mover, result))
            try:
                rows.append(sorted(set(map(code_of, game.atoms(state, mover)))))
            except (KeyError, TypeError):  # A new atom; or a mistake, which shows again below.
                rows.append(sorted({self._add(game, atom) for atom in _given_atoms(game, state, mover)}))
        starts = np.array([0, *accumulate(map(len, rows))], np.int64)
        return AfterStates(np.fromiter(chain.from_iterable(rows), np.int64, starts[-1]), starts, np.array(results))

    def _add(self, game: SimpleGame, given: Any) -> int:
        atom = _as_atom(game, given)
        self._codes[given] = code = int.from_bytes(blake2b(repr(atom).encode(), digest_size=7).digest())
        self._atoms[code] = atom
        return code


def mistake(game: SimpleGame, method: str, rule: str, value: object) -> WorldError:
    return WorldError(f"{type(game).__name__}.{method} {rule}, but it gave {value!r:.200}.")


def result_of(game: SimpleGame, state: Any) -> float | None:
    if (winner := game.winner(state)) is None:
        return None
    # False equals 0, and would make player 0 win at once.
    if isinstance(winner, bool) or not isinstance(winner, Integral | str) or winner not in _RESULTS:
        raise mistake(game, "winner", "must give 0, 1 or 'draw', or None while the game goes on", winner)
    return _RESULTS[winner]


def seen_by(game: SimpleGame, state: Any, player: int) -> State:
    return frozenset(_as_atom(game, atom) for atom in _given_atoms(game, state, player))


def _given_atoms(game: SimpleGame, state: Any, player: int) -> Iterable[Any]:
    if not isinstance(atoms := game.atoms(state, player), Iterable) or isinstance(atoms, str):
        raise mistake(game, "atoms", "must give a list of atoms, each a tuple like ('own', 2, 3)", atoms)
    return atoms


def _as_atom(game: SimpleGame, given: object) -> Atom:
    if not (isinstance(given, tuple) and given and isinstance(given[0], str)):
        raise mistake(game, "atoms", "must give tuples that begin with a name, like ('own', 2, 3) or ('check',)", given)
    if not all(isinstance(term, str | Integral) and term != "" for term in given):
        raise mistake(game, "atoms", "must give atoms of whole numbers and strings that are not empty", given)
    return tuple(str(term if isinstance(term, str) else int(term)) for term in given)


def _state(game: SimpleGame, method: str, state: Any) -> Any:
    if state is None:
        raise mistake(game, method, "must return a state", state)
    return state


def _legal_moves(game: SimpleGame, state: Any) -> list[Any]:
    """Sorted, because the order of a set of strings differs from process to process."""
    if not isinstance(given := game.moves(state), Iterable) or isinstance(given, str):
        raise mistake(game, "moves", "must give a list of moves", given)
    if not (moves := list(given)):
        raise WorldError(
            f"{type(game).__name__}.moves gave no move in {state!r:.200}, where the game goes on. "
            "Let winner end the game there, or give a move that passes."
        )
    if not isinstance(moves[0], frozenset):  # Those sort without an error, and without an order.
        with suppress(TypeError):
            return sorted(moves)
    return sorted(moves, key=lambda move: str(game.move_name(state, move)))


def _outcomes(game: SimpleGame, state: Any) -> list[tuple[float, Any]]:
    if not game.has_chance or (given := game.chance(state)) is None:
        return []
    outcomes = list(given) if isinstance(given, Iterable) else [given]
    try:
        chances = [chance for chance, _ in outcomes]
        is_distribution = not chances or (min(chances) >= 0 and abs(sum(chances) - 1) < 1e-6)
    except (TypeError, ValueError):
        raise mistake(game, "chance", "must give a list of pairs (probability, state), or None", outcomes) from None
    if not is_distribution:
        raise mistake(game, "chance", "must give probabilities that add up to 1", chances)
    return outcomes
