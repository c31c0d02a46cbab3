"""Searching a game with a learned value of moves. `thinking` does the like for one player."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Protocol, runtime_checkable

from relrl.base.clock import TimeLimit, now
from relrl.worlds.game_search.expectimax import Expectimax
from relrl.worlds.game_search.mcts import Node, TreeSearch
from relrl.worlds.game_search.values import MOST_PLIES, SURE
from relrl.worlds.games import ExplainingPlayer, Match

MOST_SECONDS = 3600
EXPLORATION, MINIMAX_WEIGHT = 0.3, 0.5
MOST_SIMULATIONS = 200_000
"""Each keeps a position in memory."""
CANDIDATES, MARGIN = 4, 0.1
"""With chance, the moves that are searched a ply deeper: how many, and how far behind the best."""
REPLIES, REPLY_MARGIN = 2, 0.04
"""The same below the root."""


@runtime_checkable
class ValuingPlayer(ExplainingPlayer, Protocol):
    def values(self, match: Match) -> list[float] | None:
        """See `MoveValues`."""


@dataclass(frozen=True)
class ThinkingPlayer:
    """Searches for `seconds` at each move, or if that is 0 to the depth `plies`."""

    player: ValuingPlayer
    has_chance: bool
    plies: int
    seconds: float

    def move(self, match: Match, rng: Random) -> int:
        limit = TimeLimit(self.seconds or None)
        if match.moves == 1 or (values := self.player.values(match)) is None:
            return self.player.move(match, rng)
        if self.seconds and not self.has_chance:
            return self._by_tree_search(match, values, limit, rng)
        return self._by_deepening(match, values, limit, rng)

    def explain(self, match: Match, move: int) -> Iterator[str]:
        return self.player.explain(match, move)

    def _by_tree_search(self, match: Match, values: list[float], limit: TimeLimit, rng: Random) -> int:
        search, root = TreeSearch(self._judge, EXPLORATION, MINIMAX_WEIGHT), Node(match, values)
        with limit:
            for _ in range(MOST_SIMULATIONS):
                if root.is_solved or sum(value > -SURE for value in root.minimax) == 1:
                    break
                search.simulate(root, rng)
        return search.choice(root, rng)

    def _judge(self, match: Match, rng: Random) -> tuple[float, list[float]] | None:
        return None if (values := self.player.values(match)) is None else (max(values), values)

    def _by_deepening(self, match: Match, values: list[float], limit: TimeLimit, rng: Random) -> int:
        """The best move so far is searched first, so that a depth is of use even if time runs out in it."""
        search = Expectimax(self.player.values, *((REPLIES, REPLY_MARGIN) if self.has_chance else ()))
        order = sorted(rng.sample(range(match.moves), match.moves), key=values.__getitem__, reverse=True)
        scores = dict(enumerate(values))
        with limit:
            for depth in range(2, 1 + (MOST_PLIES if self.seconds else self.plies)):
                if scores[order[0]] >= SURE or max(scores.values()) <= -SURE:
                    break
                started, earlier, deeper = now(), order, dict[int, float]()
                moves = _candidates(earlier, scores, deeper) if self.has_chance else earlier
                for move, score in search.scores(match, moves, values, depth):
                    deeper[move] = score
                    order = sorted(deeper, key=deeper.__getitem__, reverse=True)
                order += [move for move in earlier if move not in deeper]
                scores |= deeper
                # The next depth is of no use unless it compares two moves, and each grows by the outcomes of chance.
                if 2 * len(match.branches(order[0])) * (now() - started) / len(deeper) > limit.deadline - now():
                    break
        return order[0]


def _candidates(order: list[int], scores: dict[int, float], deeper: dict[int, float]) -> Iterator[int]:
    """The best few; and others, if the search has meanwhile found those to be much worse than they looked."""
    for rank, move in enumerate(order):
        is_close = rank < CANDIDATES and scores[move] >= scores[order[0]] - MARGIN
        if is_close or scores[move] > max(deeper.values()) + MARGIN:
            yield move
