"""The blocks world for many trials of RIB. What they share changes their speed only.

RIB sees a state only up to the names of its blocks, and exploration goes by the order of the actions. So one situation
stands for all states that have the same stacks in the same order, and an episode keeps the true names to itself.
"""

from bisect import bisect_left
from random import Random
from string import ascii_lowercase
from typing import NamedTuple

from relrl.base.arrays import Ints
from relrl.logic.atoms import Atom
from relrl.worlds.blocks import Blocks
from relrl.worlds.blocks.distance import EditDistance
from relrl.worlds.blocks.stacks import FLOOR, to_stacks, to_state
from relrl.worlds.protocol import Distance, Episode, Outcome, Status
from relrl.worlds.situations import Situation

AFTER_FLOOR = min(letter for letter in ascii_lowercase if letter > FLOOR)


class _Shape(NamedTuple):
    situation: Situation
    outcome: Outcome
    """Of a step that ends here."""
    moves: dict[Atom, tuple[int, int]]
    """For each action, the stacks that it takes from and puts on. The floor comes after the last."""


class SharedBlocks(Blocks):
    """For up to 26 blocks, which have one letter each. A stack is a string from the top down."""

    _is_the_papers = True

    def __init__(self, size: int, goal: str) -> None:
        super().__init__(size, goal)
        self._anonymous = str.maketrans(dict.fromkeys(ascii_lowercase[2 if goal == "on" else 0 :], "o"))
        self._shapes: dict[tuple[str, int], _Shape] = {}
        self._distance = _SharedDistance()

    def begin(self, rng: Random) -> Episode:
        state = self.start(rng)
        return _Episode(self, sorted("".join(reversed(each)) for each in to_stacks(state)), self.step_limit(state))

    def distance(self) -> Distance:
        return self._distance

    def shape(self, stacks: list[str]) -> _Shape:
        """Of sorted stacks. Actions are sorted by name, so it matters where the floor comes among the tops."""
        key = " ".join(stacks).translate(self._anonymous), bisect_left(stacks, AFTER_FLOOR)
        if (shape := self._shapes.get(key)) is None:
            state, tops = to_state(each[::-1] for each in stacks), [*(each[0] for each in stacks), FLOOR]
            outcome = Outcome(1.0, Status.SUCCESS) if self.is_goal(state) else Outcome(0.0, Status.RUNNING)
            actions = sorted(self.actions(state)) if outcome.status is Status.RUNNING else []
            moves = {action: (tops.index(action[1]), tops.index(action[2])) for action in actions}
            shape = self._shapes[key] = _Shape(Situation(state, actions, frozenset(self.goal(state))), outcome, moves)
        return shape


class _Episode:
    def __init__(self, world: SharedBlocks, stacks: list[str], max_steps: int) -> None:
        self._world, self._stacks, self.max_steps, self.status = world, stacks, max_steps, Status.RUNNING
        self.situation, _, self._moves = world.shape(stacks)

    def step(self, action: Atom) -> Outcome:
        stacks, (source, target) = [*self._stacks, ""], self._moves[action]
        stacks[source], stacks[target] = stacks[source][1:], stacks[source][0] + stacks[target]
        self._stacks = sorted(filter(None, stacks))
        self.situation, outcome, self._moves = self._world.shape(self._stacks)
        self.status = outcome.status
        return outcome


class _SharedDistance(EditDistance):
    def __init__(self) -> None:
        super().__init__()
        self._known: dict[tuple[object, ...], Ints] = {}

    def points(self, situation: Situation) -> Ints:
        if (points := self._known.get(key := (situation.state, situation.goal, *situation.actions))) is None:
            points = self._known[key] = super().points(situation)
        return points
