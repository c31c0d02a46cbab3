"""Monte Carlo tree search by UCB1, with implicit minimax backups (Lanctot et al., 2014), which also prove wins."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from relrl.base.clock import checkpoint
from relrl.worlds.game_search.values import SURE, final_value
from relrl.worlds.games import Match


class Node:
    """A position. Each move's estimate counts as its first visit."""

    def __init__(self, match: Match, estimates: list[float]) -> None:
        self.match = match
        self.visits, self.totals, self.minimax = [1] * len(estimates), estimates[:], estimates[:]
        self.outcomes: dict[int, list[_Outcome]] = {}

    @property
    def is_solved(self) -> bool:
        return abs(max(self.minimax)) >= SURE


@dataclass(slots=True)
class _Outcome:
    chance: float
    match: Match
    minimax: float
    """For the player whose move led here."""
    node: Node | None = None


@dataclass(frozen=True)
class TreeSearch:
    """`judge` gives a new position's value for its mover, and an estimate for each move. It may give none."""

    judge: Callable[[Match, Random], tuple[float, list[float]] | None]
    exploration: float
    minimax_weight: float
    """The rest goes to the mean of the simulations."""

    def simulate(self, root: Node, rng: Random) -> None:
        """Go down to a position that is not in the tree, add it, and back its value up."""
        checkpoint()
        path, node = [], root
        while True:
            move = self._select(node)
            if move not in node.outcomes:
                branches = node.match.branches(move)
                node.outcomes[move] = [_Outcome(chance, each, node.minimax[move]) for chance, each in branches]
            outcomes = node.outcomes[move]
            outcome = (
                outcomes[0] if len(outcomes) == 1 else rng.choices(outcomes, [each.chance for each in outcomes])[0]
            )
            path.append((node, move, outcome))
            if outcome.node is None or outcome.node.is_solved:
                break
            node = outcome.node
        player, value = node.match.mover, self._leaf_value(outcome, node.match.mover, rng)
        for node, move, outcome in reversed(path):
            if below := outcome.node:
                outcome.minimax = max(below.minimax) * (1 if below.match.mover == node.match.mover else -1)
            node.visits[move] += 1
            node.totals[move] += value if node.match.mover == player else -value
            node.minimax[move] = sum(each.chance * each.minimax for each in node.outcomes[move])

    def choice(self, root: Node, rng: Random) -> int:
        """A sure win; or else the most visited move that is no sure loss, if there is one."""
        merits = [
            (math.trunc(minimax / SURE), visits, minimax, rng.random())
            for minimax, visits in zip(root.minimax, root.visits, strict=True)
        ]
        return merits.index(max(merits))

    def _select(self, node: Node) -> int:
        weight, bonus = self.minimax_weight, self.exploration * math.sqrt(math.log(sum(node.visits)))
        bounds = [
            -math.inf if minimax <= -SURE else weight * minimax + (1 - weight) * total / visits + bonus / visits**0.5
            for minimax, total, visits in zip(node.minimax, node.totals, node.visits, strict=True)
        ]
        return bounds.index(max(bounds))

    def _leaf_value(self, outcome: _Outcome, player: int, rng: Random) -> float:
        match = outcome.match
        if match.result is not None:
            outcome.minimax = final_value(match.result, player)
        elif outcome.node is None and (judged := self.judge(match, rng)):
            outcome.node = Node(match, judged[1])
            return judged[0] if match.mover == player else -judged[0]
        return outcome.minimax
