"""Matches between two players, in pairs that share their luck with the sides swapped."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, variance
from typing import Any, TypeAlias

from relrl.base.clock import TimeLimit, checkpoint, uninterrupted
from relrl.base.errors import OptionError, quote, suggest
from relrl.base.files import PathLike
from relrl.base.intervals import Interval, share_interval
from relrl.base.options import require_range
from relrl.base.seeds import stream
from relrl.models.model import Model, load
from relrl.worlds.games import DRAW, WIN, Game, Player, result_for
from relrl.worlds.protocol import World, name_of

Contestant: TypeAlias = "Model | Player | PathLike"
DEFAULT_GAMES = 1000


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


def require_game(world: World) -> Game:
    if not isinstance(world, Game):
        raise OptionError(f"{name_of(world)} is not a game for two players, such as backgammon.")
    return world


def player_for(game: Game, contestant: Contestant, plies: int = 1) -> Player:
    """A model, a player, the name of one of the game's own players, or a model's file, as a player."""
    require_range("plies", plies, 1, 2)
    if isinstance(contestant, Model):
        return contestant.player(game, plies)
    if not isinstance(contestant, Player) and contestant not in game.players():
        if not Path(contestant).exists():
            raise OptionError(
                f"{quote(contestant)} is neither a model file nor a player of {name_of(game)}."
                + suggest(str(contestant), game.players())
            )
        return load(contestant).player(game, plies)
    if plies > 1:
        raise OptionError("only a model can play with two plies.")
    return contestant if isinstance(contestant, Player) else game.players()[str(contestant)]()


def duel(
    game: Game,
    player: Player,
    opponent: Player,
    games: int,
    seed: int = 0,
    seconds: float | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Duel:
    """A time limit ends the duel after a whole pair of games."""
    results: list[float] = []
    moves = 0
    with TimeLimit(seconds):
        for number in range(games):
            pair, seat = divmod(number, 2)
            if pair and not seat:
                checkpoint()
            rng = stream(seed, "duel", pair)
            with uninterrupted():
                seats = (opponent, player) if seat else (player, opponent)
                result, length = game.play_out(seats, rng.getrandbits(63), stream(seed, "moves", number))
            results.append(result_for(seat, result))
            moves += length
            if progress:
                progress(len(results), games)
    wins = [float(result == WIN) for result in results]
    return Duel(len(wins), fmean(wins), _paired_interval(wins), results.count(DRAW) / len(wins), moves / len(wins))


def _paired_interval(wins: list[float]) -> Interval:
    """Wilson's interval, for the number of independent games that would be as precise as these pairs."""
    pairs = [fmean(wins[first : first + 2]) for first in range(0, len(wins) - 1, 2)]
    rate, games = fmean(wins), float(len(wins))
    if len(pairs) >= 30 and (spread := variance(pairs)):
        games = len(pairs) * rate * (1 - rate) / spread
    return share_interval(rate * games, games)
