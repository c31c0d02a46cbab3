"""The scale of all searches: from -1 for a sure loss to 1 for a sure win. An estimate lies strictly between."""

from collections.abc import Callable
from typing import TypeAlias

from relrl.worlds.games import Match, result_for

SURE = 1 - 1e-9  # The probabilities of chance may add up to a little less than 1.
BEST_ESTIMATE = 0.999
MOST_PLIES = 100

MoveValues: TypeAlias = Callable[[Match], list[float] | None]
"""An estimate for each move, from its mover's side; or None in a position that it cannot judge."""


def final_value(result: float, player: int) -> float:
    return 2 * result_for(player, result) - 1


def ranked(values: list[float]) -> list[int]:
    """The moves from the best down."""
    return sorted(range(len(values)), key=values.__getitem__, reverse=True)
