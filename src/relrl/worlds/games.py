"""What learners may ask of a game for two players, numbered 0 and 1. They need not take turns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple, Protocol, Self, cast, runtime_checkable

from relrl.base.errors import OptionError, quote, suggest
from relrl.base.seeds import stream
from relrl.logic.atoms import Atom, State
from relrl.logic.vocabulary import Vocabulary, symbols
from relrl.worlds.protocol import Episode, Outcome, Status, World, name_of
from relrl.worlds.situations import Situation
from relrl.worlds.views import AfterStates, AtomIndex, Playout

WIN, DRAW, LOSS = 1.0, 0.5, 0.0
SAMPLED_MATCHES = 3


class Match(Protocol):
    """One game in progress. Chance is resolved inside it, so a player is to move until it is over."""

    @property
    def mover(self) -> int: ...

    @property
    def moves(self) -> int:
        """The number of legal moves, which are numbered from 0. Passing is a move."""

    @property
    def result(self) -> float | None:
        """`WIN`, `DRAW` or `LOSS` for player 0, or None while the game goes on."""

    def play(self, move: int) -> None: ...

    def branches(self, move: int) -> Sequence[tuple[float, Self]]:
        """Each match that `move` and then chance can lead to, with its probability. This one stays as it is."""

    def fork(self, seed: int) -> Self:
        """A copy to play on in. Its luck comes from `seed`, and so tells nothing of this one's."""

    def estimate(self, player: int) -> float:
        """How far `player` is ahead by the game's rule of thumb, such as material; 0 if it has none."""

    def atoms(self, player: int) -> State:
        """The position as `player` sees it."""

    def name(self, move: int) -> str:
        """The move as a person writes it."""

    def announce(self, move: int) -> str:
        """A sentence that tells the other player of the move."""

    def find(self, text: str) -> int:
        """The move that a person wrote. Raises `IllegalActionError` with the reason."""

    def picture(self, player: int) -> str:
        """The position as text for `player`."""


@runtime_checkable
class Player(Protocol):
    def move(self, match: Match, rng: Random) -> int: ...


class ExplainingPlayer(Player, Protocol):
    def explain(self, match: Match, move: int) -> Iterator[str]:
        """Lines about why it takes that move, and not its nearest rivals."""


class Blame(NamedTuple):
    code: int
    losses: float


class View(AtomIndex, Protocol):
    """A way to describe after-states by atoms. Most have no fixed rule and blame nothing."""

    blames: bool = False
    """Whether `blame` ever names an atom."""

    @abstractmethod
    def after_states(self, match: Match) -> AfterStates:
        """One for each move, as its mover sees it. The arrays may be reused by the next call."""

    def playout(self, opponent: Player | None = None, seat: int = 0) -> Playout | None:
        """A quicker way through whole matches, if it has one: of self-play, or from a `seat` against an opponent."""
        return None

    def ruled_move(self, match: Match) -> int | None:
        """The move of a fixed rule, in positions that this view does not describe."""
        return None

    def blame(self, match: Match, move: int, codes: Sequence[int]) -> Sequence[Blame]:
        """Which atoms of the other player's last after-state, given by their `codes`, this move punishes."""
        return ()


class RandomPlayer:
    def move(self, match: Match, rng: Random) -> int:
        return rng.randrange(match.moves)


class Game(ABC):
    """As a world, a game is played from one side, chosen at random, against its default opponent."""

    has_chance = False
    default_opponent = "random"
    max_moves = 2000
    """A match this long is a draw. Two half-trained players can otherwise keep one going for hours."""

    @abstractmethod
    def new_match(self, seed: int) -> Match:
        """Matches with the same seed have the same luck."""

    @abstractmethod
    def views(self) -> Mapping[str, Callable[[], View]]:
        """The game's views by name. The first is the default. Saved models rely on a name keeping its meaning."""

    def players(self) -> Mapping[str, Callable[[], Player]]:
        """The built-in players by name."""
        return {"random": RandomPlayer}

    def view(self, name: str) -> View:
        if name not in self.views():
            raise OptionError(f"this game has no view {quote(name)}.{suggest(name, self.views())}")
        return self.views()[name]()

    def play_out(self, seats: tuple[Player, Player], seed: int, rng: Random) -> tuple[float, int]:
        """One whole match: the result for player 0, and the number of moves. A player may know a quicker way."""
        for seat, player in enumerate(seats):
            if hasattr(player, "play_out") and (played := player.play_out(self, seats[1 - seat], seat, seed, rng)):
                return cast(tuple[float, int], played)
        match, moves = self.new_match(seed), 0
        while match.result is None and moves < self.max_moves:
            match.play(seats[match.mover].move(match, rng))
            moves += 1
        return DRAW if match.result is None else match.result, moves

    def begin(self, rng: Random) -> Episode:
        return OneSide(self.new_match(rng.getrandbits(63)), self.players()[self.default_opponent](), rng)


def result_for(player: int, result: float) -> float:
    """A result for player 0 as one for `player`, or the other way round."""
    return WIN - result if player else result


def random_positions(game: Game) -> Iterator[Match]:
    rng = stream(0, "vocabulary")
    for seed in range(SAMPLED_MATCHES):
        match = game.new_match(seed)
        for _ in range(game.max_moves):
            if match.result is not None:
                break
            yield match
            match.play(rng.randrange(match.moves))


def sampled_vocabulary(game: Game) -> Vocabulary:
    """That of the after-states of random matches."""
    view = game.view("atoms")
    codes = {code for match in random_positions(game) for code in view.after_states(match).codes.tolist()}
    return Vocabulary(symbols(map(view.atom, codes)), frozenset({"play/1"}), complete=False)


def situation_in(match: Match, player: int) -> Situation:
    return Situation(match.atoms(player), [("play", match.name(move)) for move in range(match.moves)])


class OneSide:
    max_steps = 10_000

    def __init__(self, match: Match, opponent: Player, rng: Random) -> None:
        self._match, self._opponent, self._rng = match, opponent, rng
        self._seat = rng.randrange(2)
        self._wait()

    def step(self, action: Atom) -> Outcome:
        self.situation.require_legal(action)
        self._match.play(self.situation.actions.index(action))
        self._wait()
        result = self._match.result
        return Outcome(0.0 if result is None else result_for(self._seat, result), self.status)

    def _wait(self) -> None:
        match = self._match
        while match.result is None and match.mover != self._seat:
            match.play(self._opponent.move(match, self._rng))
        self.situation = situation_in(match, self._seat)
        self.status = Status.RUNNING
        if match.result is not None:
            self.status = Status.SUCCESS if result_for(self._seat, match.result) == WIN else Status.FAILURE


def require_game(world: World) -> Game:
    if not isinstance(world, Game):
        raise OptionError(f"{name_of(world)} is not a game for two players, such as backgammon.")
    return world
