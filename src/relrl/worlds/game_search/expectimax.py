"""Depth-limited search: alpha-beta where a move is certain, and the mean over outcomes where it is not."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from relrl.base.clock import checkpoint
from relrl.worlds.game_search.values import SURE, MoveValues, final_value, ranked
from relrl.worlds.games import Match

HASTE = 1e-6
"""What a win gains for each ply that it comes sooner. Without that, a player could put it off for ever."""


@dataclass(frozen=True)
class Expectimax:
    """Below the root, it tries only the `width` best moves by `values`, and none that is `margin` behind the best."""

    values: MoveValues
    width: int | None = None
    margin: float = math.inf

    def scores(
        self, match: Match, moves: Iterable[int], values: list[float], depth: int
    ) -> Iterator[tuple[int, float]]:
        """Each of `moves` with its value at that depth; or with a bound, if it is no better than an earlier one."""
        best = -math.inf
        for move in moves:
            yield move, (value := self._of_move(match, move, values[move], depth, best, math.inf))
            best = max(best, value)

    def _of_move(self, match: Match, move: int, estimate: float, depth: int, alpha: float, beta: float) -> float:
        if depth == 1 or abs(estimate) >= SURE:
            return estimate * (1 + HASTE * depth) if abs(estimate) >= SURE else estimate
        if len(branches := match.branches(move)) > 1:
            alpha, beta = -math.inf, math.inf
        total = 0.0
        for chance, branch in branches:
            if branch.result is not None:
                total += chance * final_value(branch.result, match.mover) * (1 + HASTE * depth)
            elif branch.mover == match.mover:
                total += chance * self._of_position(branch, estimate, depth - 1, alpha, beta)
            else:
                total -= chance * self._of_position(branch, -estimate, depth - 1, -beta, -alpha)
        return total

    def _of_position(self, match: Match, estimate: float, depth: int, alpha: float, beta: float) -> float:
        checkpoint()
        if (values := self.values(match)) is None:
            return estimate
        best, top = -math.inf, max(values)
        for move in ranked(values)[: self.width] if depth > 1 else [values.index(top)]:
            if best >= beta or values[move] < top - self.margin:
                break
            best = max(best, self._of_move(match, move, values[move], depth, max(alpha, best), beta))
        return best
