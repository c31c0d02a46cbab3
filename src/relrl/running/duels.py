"""Matches between two players, in pairs that share their luck with the sides swapped."""

import inspect
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral
from random import Random
from statistics import fmean, variance
from typing import Any, NamedTuple, TypeAlias, cast

from relrl.base.clock import checkpoint, now
from relrl.base.errors import IllegalActionError, OptionError, quote, suggest
from relrl.base.files import PathLike
from relrl.base.intervals import Interval, share_interval
from relrl.base.notebook import as_html
from relrl.base.seeds import stream
from relrl.models.model import Model, as_model
from relrl.policies.protocol import Chooser, PolicyPlayer
from relrl.running.baseline import is_named
from relrl.running.figures import duel_figures
from relrl.worlds.catalog import from_script, script_in
from relrl.worlds.game_search.opponents import players_of
from relrl.worlds.games import DRAW, WIN, Game, Match, Player, result_for
from relrl.worlds.protocol import name_of

Contestant: TypeAlias = "Model | Player | PathLike"
DEFAULT_GAMES = 1000


class Played(NamedTuple):
    """One game."""

    result: float
    """For the player who is measured."""
    moves: int


@dataclass(frozen=True)
class Duel:
    episodes: int
    win_rate: float
    """A draw is not a win."""
    win_rate_interval: Interval
    draws: float
    mean_steps: float
    """The moves of both players."""

    @property
    def solved(self) -> float:
        return self.win_rate

    def summary(self) -> dict[str, Any]:
        return vars(self) | {"solved": self.win_rate, "solved_interval": self.win_rate_interval}

    def _repr_html_(self) -> str:
        return as_html(duel_figures(self.summary()))


def player_for(game: Game, contestant: "Contestant | Chooser", plies: int = 1, think: float = 0) -> Player:
    """A model or its file, a built-in player's name, a player or policy, or its `file.py:Class`, as a player."""
    players = players_of(game)
    if isinstance(contestant, str) and script_in(contestant):
        contestant = cast(Player, from_script(contestant, "policy"))
    if isinstance(contestant, type):
        raise OptionError(f"{contestant.__name__} is a class. Pass an instance of it: {contestant.__name__}().")
    is_built_in = is_named(contestant, players)
    if isinstance(contestant, Model | str | os.PathLike) and not is_built_in:
        if isinstance(contestant, str) and not os.path.lexists(contestant):
            raise OptionError(
                f"{quote(contestant)} is not a model file, file.py:Class or a player of {name_of(game)}."
                + suggest(contestant, players)
            )
        return as_model(contestant).player(game, plies, think)
    if plies != 1 or think:
        raise OptionError("only a model can search by think or plies.")
    if is_built_in:
        return players[str(contestant)]()
    if isinstance(contestant, Chooser):
        return PolicyPlayer(contestant)
    if not isinstance(contestant, Player):
        raise OptionError(f"{quote(type(contestant).__name__)} is not a player. One needs a method move(match, rng).")
    return contestant if type(contestant).__module__.startswith("relrl.") else _UsersPlayer(contestant)


class _UsersPlayer:
    """It gets a fork, so that it can neither change the match nor see its luck."""

    def __init__(self, player: Player) -> None:
        self._player, self._title = player, f"{type(player).__name__}.move"
        try:
            inspect.signature(player.move).bind("match", "rng")
        except TypeError:
            raise OptionError(f"{self._title} must be a method, move(self, match, rng).") from None

    def move(self, match: Match, rng: Random) -> int:
        move: object = self._player.move(match.fork(0), rng)
        if not isinstance(move, Integral) or not 0 <= int(move) < match.moves:
            raise IllegalActionError(
                f"{self._title} must give the number of a move, here from 0 to {match.moves - 1}, but it gave "
                f"{move!r:.80}. match.find(name) gives a move's number."
            )
        return int(move)


class _AfterOpening:
    """Stands in both seats. It plays the first `moves` at random, and then hands over to the players."""

    def __init__(self, seats: tuple[Player, Player], moves: int, rng: Random) -> None:
        self._seats, self._left, self._rng = seats, moves, rng

    def move(self, match: Match, rng: Random) -> int:
        self._left -= 1
        return self._rng.randrange(match.moves) if self._left >= 0 else self._seats[match.mover].move(match, rng)


def duel(game: Game, player: Player, opponent: Player, games: int, seed: int = 0) -> Duel:
    return summarise_games(list(play_games(game, player, opponent, 0, range(games), seed, None)))


def play_games(
    game: Game, player: Player, opponent: Player, opening: int, numbers: Iterable[int], seed: int, seconds: float | None
) -> Iterator[Played]:
    """A game depends only on the seed and its number. A time limit ends the duel after a whole pair of games."""
    started = now()
    for number in numbers:
        pair, seat = divmod(number, 2)
        if pair and not seat and seconds is not None and now() - started >= seconds:
            return
        checkpoint()
        seats = (opponent, player) if seat else (player, opponent)
        if opening:
            seats = (both := _AfterOpening(seats, opening, stream(seed, "opening", pair)), both)
        result, moves = game.play_out(seats, stream(seed, "duel", pair).getrandbits(63), stream(seed, "moves", number))
        yield Played(result_for(seat, result), moves)


def summarise_games(played: list[Played]) -> Duel:
    wins = [float(each.result == WIN) for each in played]
    draws = fmean(each.result == DRAW for each in played)
    return Duel(len(wins), fmean(wins), _paired_interval(wins), draws, fmean(each.moves for each in played))


def _paired_interval(wins: list[float]) -> Interval:
    """Wilson's interval, for the number of independent games that would be as precise as these pairs."""
    pairs = [fmean(wins[first : first + 2]) for first in range(0, len(wins) - 1, 2)]
    rate, games = fmean(wins), float(len(wins))
    if len(pairs) >= 30 and (spread := variance(pairs)):
        games = len(pairs) * rate * (1 - rate) / spread
    return share_interval(rate * games, games)
