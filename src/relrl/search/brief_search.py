"""A plan for a small task, if the ground search finds one with little work."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from relrl.base.clock import checkpoint
from relrl.base.errors import LimitError
from relrl.logic.atoms import Atom
from relrl.planning.state_space import StateSpace
from relrl.planning.task import Task
from relrl.search.action_elimination import eliminate_actions
from relrl.search.ground.portfolio import Portfolio
from relrl.search.replay_elimination import eliminate_by_replay

SIZE_PER_TURN = 150_000


class Searched(NamedTuple):
    plan: Sequence[Atom] | None
    unsolvable: bool


def search_briefly(task: Task, seed: int, turns: int, improves: bool = True) -> Searched:
    portfolio = Portfolio(task, seed, improves=improves, most_size=SIZE_PER_TURN * turns)
    try:
        while portfolio.turns < turns and not portfolio.run():
            checkpoint()
    except LimitError:
        return Searched(None, False)
    if not portfolio.plan:
        return Searched(portfolio.plan, portfolio.unsolvable)
    eliminate = eliminate_actions if task.is_strips else eliminate_by_replay
    return Searched(list(eliminate(StateSpace(task), portfolio.plan, math.inf)), False)
