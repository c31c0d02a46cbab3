"""An OpenSpiel game for two players as a relrl game, given a function from its states to atoms."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from random import Random
from typing import Any, Self, TypeAlias

import numpy as np

from relrl.base.errors import IllegalActionError, OptionError, WorldError, quote, suggest
from relrl.base.extras import require_extra
from relrl.base.options import require_range
from relrl.base.seeds import stream
from relrl.logic.atoms import Atom, State
from relrl.logic.vocabulary import Vocabulary
from relrl.worlds.game_search.opponents import Roster
from relrl.worlds.games import (
    DRAW,
    LOSS,
    WIN,
    Game,
    Match,
    Player,
    View,
    random_positions,
    result_for,
    sampled_vocabulary,
)
from relrl.worlds.views import GOES_ON, AfterStates, AtomCoder, Attribute, relations_of

Describe: TypeAlias = Callable[[Any, int], Iterable[Atom]]


class OpenSpielGame(Game):
    """`game` is a name such as `connect_four(rows=5)`. `describe(state, player)` gives the atoms that `player` sees.

    The game must be for two players who move one at a time, with opposed aims and nothing hidden.
    """

    def __init__(
        self, game: str, describe: Describe, relations: Mapping[str, Sequence[Attribute]] | None = None
    ) -> None:
        pyspiel = require_extra("pyspiel", "open-spiel", "this game")
        if not isinstance(game, str) or not callable(describe):
            raise OptionError("OpenSpielGame takes the game's name, and a function describe(state, player).")
        if (short_name := game.partition("(")[0]) not in pyspiel.registered_names():
            raise OptionError(
                f"OpenSpiel has no game {quote(short_name)}.{suggest(short_name, pyspiel.registered_names())}"
            )
        try:
            self.game = pyspiel.load_game(game)
        except pyspiel.SpielError as error:
            raise OptionError(f"OpenSpiel cannot make {quote(game)}: {str(error).splitlines()[0]}") from None
        kind = self.game.get_type()
        for met, need in (
            (self.game.num_players() == 2, "two players"),
            (kind.dynamics.name == "SEQUENTIAL", "one move at a time"),
            (kind.information.name == "PERFECT_INFORMATION", "perfect information"),
            (kind.utility.name in ("ZERO_SUM", "CONSTANT_SUM"), "opposed aims"),
            (kind.chance_mode.name != "SAMPLED_STOCHASTIC", "chance outcomes that can be listed"),
        ):
            if not met:
                raise WorldError(f"relrl needs a game with {need}, which {short_name} does not have.")
        self.name, self.describe, self.relations = game, describe, relations or {}
        self.max_moves = max(self.max_moves, self.game.max_game_length())
        self.has_chance = kind.chance_mode.name != "DETERMINISTIC"

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return sampled_vocabulary(self)

    @cached_property
    def letters(self) -> set[tuple[int, str]]:
        """The characters of the moves' names in random games, each with its place in the name."""
        names = {match.name(move) for match in random_positions(self) for move in range(match.moves)}
        return {letter for name in names for letter in enumerate(_tidy(name))}

    def new_match(self, seed: int) -> Match:
        return OpenSpielMatch(self, seed)

    def views(self) -> Mapping[str, Callable[[], View]]:
        return {"atoms": partial(_DescribedView, relations_of(self))}

    def players(self) -> Mapping[str, Callable[[], Player]]:
        return Roster({}, mcts=_Mcts)

    def evaluate(self, state: Any, player: int) -> float:
        """How far `player` is ahead, as in material. Only the opponents `search-N` use it."""
        return 0.0

    def move_name(self, state: Any, action: int) -> str:
        return str(state.action_to_string(state.current_player(), action))

    def picture(self, state: Any, player: int) -> str:
        return str(state).rstrip()


class OpenSpielMatch:
    def __init__(self, game: OpenSpielGame, seed: int) -> None:
        self.game, self._seed = game, seed
        self._luck: Random | None = None  # Seeding takes longer than a move, and most branches never need it.
        self._enter(game.game.new_initial_state())

    def play(self, move: int) -> None:
        if not 0 <= move < self.moves:
            raise IllegalActionError(f"there is no move number {move} in this position.")
        self._enter(self.state.child(self.actions[move]))

    def branches(self, move: int) -> Sequence[tuple[float, Self]]:
        branches, pending = [], [(1.0, self.state.child(self.actions[move]))]
        for chance, state in pending:
            if state.is_chance_node():
                pending += [(chance * share, state.child(outcome)) for outcome, share in state.chance_outcomes()]
            else:
                branches.append((chance, branch := self.fork(0)))
                branch._enter(state)
        return branches

    def fork(self, seed: int) -> Self:
        fork = object.__new__(type(self))
        vars(fork).update(vars(self), _seed=seed, _luck=None)
        return fork

    def estimate(self, player: int) -> float:
        return self.game.evaluate(self.state, player)

    def atoms(self, player: int) -> State:
        atoms = self.game.describe(self.state, player)
        try:
            return frozenset(atoms)
        except TypeError:
            raise WorldError(f"describe must give atoms, each a tuple of strings, but gave {quote(atoms)}.") from None

    def name(self, move: int) -> str:
        return self.game.move_name(self.state, self.actions[move])

    def announce(self, move: int) -> str:
        return f"Your opponent plays {self.name(move)}."

    def find(self, text: str) -> int:
        """A letter may be in the wrong case, unless the game uses that too: in chess, `Bxc3` is never `bxc3`."""
        names, wanted = [_tidy(self.name(move)) for move in range(self.moves)], _tidy(text)
        if wanted in names:
            return names.index(wanted)
        alike = [name for name in names if name.lower() == wanted.lower()]
        if len(alike) == 1 and self.game.letters.isdisjoint(set(enumerate(wanted)) - set(enumerate(alike[0]))):
            return names.index(alike[0])
        raise IllegalActionError(f"{quote(text)} is not a move here.{suggest(wanted, names)}")

    def picture(self, player: int) -> str:
        return self.game.picture(self.state, player)

    def _enter(self, state: Any) -> None:
        while state.is_chance_node():
            self._luck = self._luck or stream(self._seed, "chance")
            state.apply_action(self._luck.choices(*zip(*state.chance_outcomes(), strict=True))[0])
        self.state, self.result = state, _result(state)
        self.mover: int = state.current_player()
        self.actions: list[int] = state.legal_actions()
        self.moves = len(self.actions)


def _tidy(name: str) -> str:
    return " ".join(name.split())


def _result(state: Any) -> float | None:
    if not state.is_terminal():
        return None
    first, second = state.returns()
    return WIN if first > second else LOSS if first < second else DRAW


class _DescribedView(AtomCoder, View):
    """An after-state is the state after the move and before any chance."""

    def after_states(self, match: Match) -> AfterStates:
        assert isinstance(match, OpenSpielMatch)
        states = [match.state.child(action) for action in match.actions]
        results = [
            GOES_ON if (result := _result(state)) is None else result_for(match.mover, result) for state in states
        ]
        return self.encode([match.game.describe(state, match.mover) for state in states], results)


class _Mcts:
    """OpenSpiel's own MCTS: UCT with the constant 2, one random rollout for a leaf, and solved positions backed up."""

    def __init__(self, simulations: int) -> None:
        require_range("the simulations of mcts-N", simulations, 2)  # The first only looks at the root.
        self._simulations = simulations

    def move(self, match: Match, rng: Random) -> int:
        assert isinstance(match, OpenSpielMatch)
        return match.actions.index(self._bot(match.game.game, rng).step(match.state))

    def _bot(self, game: Any, rng: Random) -> Any:
        import pyspiel

        search = {"uct_c": 2.0, "max_simulations": self._simulations, "solve": True, "verbose": False}
        if _is_all_compiled(game):  # On any other game, the C++ bot crashes the process.
            rollouts = pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=rng.getrandbits(31))
            return pyspiel.MCTSBot(game, rollouts, max_memory_mb=1000, seed=rng.getrandbits(31), **search)
        from open_spiel.python.algorithms import mcts

        if game.get_type().reward_model.name != "TERMINAL":
            raise OptionError(f"OpenSpiel's MCTS cannot play {game}, which has rewards before its end. Use random.")
        luck = np.random.RandomState(rng.getrandbits(31))
        return mcts.MCTSBot(game, evaluator=mcts.RandomRolloutEvaluator(1, luck), random_state=luck, **search)


def _is_all_compiled(game: Any) -> bool:
    """Whether it is written in C++, as is any game that it wraps, like that of `misere(game=...)`."""
    import pyspiel

    wrapped = [value for value in game.get_parameters().values() if isinstance(value, dict)]
    return type(game).__module__.partition(".")[0] == "pyspiel" and all(
        _is_all_compiled(pyspiel.load_game(pyspiel.game_parameters_to_string(each))) for each in wrapped
    )
