"""A person against a player, a line at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from relrl.base.errors import IllegalActionError
from relrl.learners.self_play.after_states import ValuePlayer
from relrl.worlds.games import DRAW, WIN, Match, Player, result_for

HINTS = 3
HELP = "Type a move, or: hint, moves, board, help, quit."


@dataclass(frozen=True)
class Table:
    """`ask` shows a prompt and returns the answer, or raises `EOFError`."""

    match: Match
    seat: int
    opponent: Player
    rng: Random
    ask: Callable[[str], str]
    say: Callable[[str], None]

    def play(self) -> None:
        match = self.match
        self.say(HELP)
        while match.result is None:
            move = self._own_move() if match.mover == self.seat else self._opponents_move()
            if move is None:
                self.say("You left the game.")
                return
            match.play(move)
        result = result_for(self.seat, match.result)
        self.say(f"\n{match.picture(self.seat)}")
        self.say("You win." if result == WIN else "It is a draw." if result == DRAW else "You lose.")

    def _opponents_move(self) -> int:
        move = self.opponent.move(self.match, self.rng)
        self.say(self.match.announce(move))
        return move

    def _own_move(self) -> int | None:
        match = self.match
        self.say(f"\n{match.picture(self.seat)}")
        if match.moves == 1:
            self.say(f"Your only move: {match.name(0)}")
            return 0
        while True:
            try:
                text = self.ask("Your move: ").strip()
            except EOFError:
                return None
            if text in (names := [match.name(move) for move in range(match.moves)]):  # Even if it is h or q.
                return names.index(text)
            if text.lower() in ("quit", "q", "exit"):
                return None
            if (answer := self._answer(text.lower())) is not None:
                self.say(answer)
                continue
            try:
                return match.find(text)
            except IllegalActionError as error:
                self.say(f"Not legal: {error} Try again, or type moves.")

    def _answer(self, command: str) -> str | None:
        match = self.match
        if command in ("hint", "h"):
            return self._hint()
        if command == "moves":
            return "\n".join(f"  {match.name(move)}" for move in range(match.moves))
        if command == "board":
            return match.picture(self.seat)
        return HELP if command in ("help", "?", "") else None

    def _hint(self) -> str:
        """What the opponent would play in the person's place."""
        match = self.match
        chances = self.opponent.chances(match) if isinstance(self.opponent, ValuePlayer) else None
        if chances is None:
            return f"  {match.name(self.opponent.move(match, Random(0)))}"
        return "\n".join(f"  {match.name(move):28} {chance:.0%} to win" for move, chance in chances[:HINTS])
