"""The opponents that any game has, and a game's players by name."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from random import Random

from relrl.base.options import require_range
from relrl.worlds.game_search.expectimax import Expectimax
from relrl.worlds.game_search.mcts import Node, TreeSearch
from relrl.worlds.game_search.values import BEST_ESTIMATE, MOST_PLIES, final_value
from relrl.worlds.games import Game, Match, Player, RandomPlayer

FAR_AHEAD = 1e4
"""Evaluations are squeezed into the scale of search. Those well below this keep their proportions, as a mean needs."""


@dataclass(frozen=True)
class SearchPlayer:
    """Looks `depth` moves ahead, and goes by the game's evaluation there. Ties are broken at random."""

    depth: int

    def __post_init__(self) -> None:
        require_range("the depth of search-N", self.depth, 1, MOST_PLIES)

    def move(self, match: Match, rng: Random) -> int:
        if match.moves == 1:
            return 0
        moves, values = rng.sample(range(match.moves), match.moves), _evaluations(match)
        return max(Expectimax(_evaluations).scores(match, moves, values, self.depth), key=lambda each: each[1])[0]


def _evaluations(match: Match) -> list[float]:
    """A match may have `estimates`, as a quicker way to each move's mean estimate. That of a win is infinite."""
    if estimates := getattr(match, "estimates", None):
        return list(map(_squeezed, estimates()))
    return [
        sum(chance * _evaluation(branch, match.mover) for chance, branch in match.branches(move))
        for move in range(match.moves)
    ]


def _evaluation(match: Match, player: int) -> float:
    return _squeezed(match.estimate(player)) if match.result is None else final_value(match.result, player)


def _squeezed(lead: float) -> float:
    return 1.0 if lead == math.inf else BEST_ESTIMATE * lead / (FAR_AHEAD + abs(lead))


@dataclass(frozen=True)
class MctsPlayer:
    """Judges a new position by one random match from there."""

    simulations: int

    def __post_init__(self) -> None:
        require_range("the simulations of mcts-N", self.simulations, 1)

    def move(self, match: Match, rng: Random) -> int:
        search, root = TreeSearch(_random_match, exploration=2.0, minimax_weight=0.0), Node(match, [0.0] * match.moves)
        for _ in range(self.simulations):
            if match.moves == 1 or root.is_solved:
                break
            search.simulate(root, rng)
        return search.choice(root, rng)


def _random_match(match: Match, rng: Random) -> tuple[float, list[float]]:
    fork = match.fork(rng.getrandbits(63))
    for _ in range(Game.max_moves):
        fork.play(rng.randrange(fork.moves))
        if fork.result is not None:
            return final_value(fork.result, match.mover), [0.0] * match.moves
    return 0.0, [0.0] * match.moves


class Roster(Mapping[str, Callable[[], Player]]):
    """A game's own players, and those of any game. `mcts-N` and `search-N` take any number; a few are listed."""

    def __init__(self, own: Mapping[str, Callable[[], Player]], mcts: Callable[[int], Player] = MctsPlayer) -> None:
        self._named = {"random": RandomPlayer, **own}
        self._numbered: dict[str, Callable[[int], Player]] = {"mcts": mcts, "search": SearchPlayer}

    def __getitem__(self, name: str) -> Callable[[], Player]:
        numbered = isinstance(name, str) and re.fullmatch(r"(mcts|search)-([0-9]{1,9})", name)
        if numbered and name not in self._named:
            return partial(self._numbered[numbered[1]], int(numbered[2]))
        return self._named[name]

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self._named, "mcts-1000", "search-3"]))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def players_of(game: Game) -> Roster:
    return players if isinstance(players := game.players(), Roster) else Roster(players)
