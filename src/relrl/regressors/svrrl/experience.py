"""What a value learns from, and the ways in which it can."""

from typing import NamedTuple, Protocol

from relrl.base.arrays import Floats, Ints
from relrl.regressors.protocol import Arrays
from relrl.regressors.svrrl.layout import Group, Relation

ON_POLICY = -1.0


class Trajectory(NamedTuple):
    """The after-states of one episode, in order."""

    atoms: Ints
    starts: Ints  # [after-state]: its first atom. One more entry closes the last.
    players: Ints  # [after-state]: who moved into it
    outcomes: Floats  # [after-state]: that player's result, 1 for success and 0 for failure
    passed_over: Floats  # [after-state]: the value of the greedy move if this one explored, or else ON_POLICY
    last_target: float  # What the last after-state led to for its player: the outcome, unless the steps ran out.
    discount: float

    def before_the_end(self) -> "Trajectory":
        """Without the last after-state, which ended the game. Its value is known, and so needs no weights."""
        target = self.last_target if self.passed_over[-1] == ON_POLICY else float(self.passed_over[-1])
        return Trajectory(
            self.atoms[: self.starts[-2]],
            self.starts[:-1],
            self.players[:-1],
            self.outcomes[:-1],
            self.passed_over[:-1],
            target if self.players[-2] == self.players[-1] else 1 - target,
            self.discount,
        )


class Fit(Protocol):
    """Keeps the weights of a layout up to date."""

    def first_tables(self, groups: list[Group]) -> dict[Group, int]: ...

    def join(self, relation: Relation, first: Group, second: Group) -> None:
        """Give the relation a table over both groups."""

    def conjoin(self, counts: Floats) -> None:
        """Take on the newest conjunction. `counts` is its history, by [outcome, first is true, second is true]."""

    def catch_up(self) -> None:
        """Give weights to the cells that are new."""

    def learn(self, trajectory: Trajectory, blames: list[tuple[int, float]], trace: float) -> None: ...

    def __len__(self) -> int:
        """The number of prototypes or weights."""

    def arrays(self) -> Arrays:
        """A copy of its state."""

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The shapes that those arrays have for the present layout."""

    def restore(self, arrays: Arrays) -> None: ...
