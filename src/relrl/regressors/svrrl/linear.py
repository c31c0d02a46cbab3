"""Weights that are fitted by TD(lambda) or by Winnow. A join adds a table of zeros, and disturbs nothing."""

import math

import numpy as np

from relrl.base.arrays import Floats, Ints, with_room
from relrl.base.kernels import kernel
from relrl.base.logistic import probability
from relrl.regressors.protocol import Arrays
from relrl.regressors.svrrl.experience import ON_POLICY, Trajectory
from relrl.regressors.svrrl.layout import Group, Layout, Relation, group_of
from relrl.regressors.svrrl.patterns.matching import add_weights
from relrl.regressors.svrrl.patterns.weighted import WeightedPatterns, descend
from relrl.regressors.svrrl.scoring import Scorer, active_cells
from relrl.regressors.svrrl.settings import TableSettings

STATE, PACE = 0, 1
BIAS_PACE = 0.1  # Every atom of a relation shares its bias, so it would otherwise swamp the tables.
PATTERN_PACE = 1.5
WINNOW_PACE = 0.08
WINNOW_MARGIN = 1.0
MAX_EXPONENT = 20.0


class LinearFit:
    def __init__(self, layout: Layout, settings: TableSettings, patterns: WeightedPatterns) -> None:
        self._layout, self._settings, self._patterns = layout, settings, patterns
        self._cells: Floats = np.zeros((1, 2))  # [cell, STATE or PACE]
        self._known = 1
        self._state_name = "squared_errors" if settings.fit == "td" else "exponents"

    def __len__(self) -> int:
        return int(np.count_nonzero(self._layout.scorer.weights)) + len(self._patterns)

    def first_tables(self, groups: list[Group]) -> dict[Group, int]:
        return dict.fromkeys([(), *groups], 1)

    def join(self, relation: Relation, first: Group, second: Group) -> None:
        relation.tables[tuple(sorted(first + second))] = 1
        self._layout.rearrange(relation)

    def conjoin(self, counts: Floats) -> None:
        """Its weight starts at 0."""

    def catch_up(self) -> None:
        patterns = self._layout.patterns
        self._cells = with_room(self._cells, len(patterns))
        for cell in range(self._known, len(patterns)):
            self._cells[cell, PACE] = BIAS_PACE if len(patterns[cell]) > 1 and not group_of(patterns[cell]) else 1
        self._known = len(patterns)

    def learn(self, trajectory: Trajectory, blames: list[tuple[int, float]], trace: float) -> None:
        scorer, settings, patterns = self._layout.scorer, self._settings, self._patterns
        atoms, starts = trajectory.atoms, trajectory.starts
        room = np.empty(len(atoms) * scorer.cells.shape[1] + len(scorer.pairs) + 1, np.int32)
        if settings.fit == "td":
            errors = np.zeros(len(trajectory.players))
            if patterns.patterns:
                add_weights(patterns.matcher.boards, patterns.weights, atoms, starts, errors)
            _td_sweep(scorer, self._cells, trajectory, settings.rate, trace, room, errors)
            if patterns.patterns:
                rate, sums = PATTERN_PACE * settings.rate, np.zeros(patterns.numbers.shape)
                scorer.weights[0] += descend(
                    patterns.matcher.boards, patterns.numbers, atoms, starts, errors, rate, settings.scale, sums
                )
        else:
            _winnow_sweep(scorer, self._cells, trajectory, settings.rate, room)
        self._layout.weights_changed()

    def arrays(self) -> Arrays:
        return {self._state_name: self._cells[: self._known, STATE].copy()}

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {self._state_name: (len(self._layout.patterns),)}

    def restore(self, arrays: Arrays) -> None:
        self.catch_up()
        self._cells[: self._known, STATE] = arrays[self._state_name]


@kernel
def _total(weights: Floats, cells: Ints) -> float:
    total = 0.0
    for cell in cells:
        total += weights[cell]
    return total


@kernel
def _td_sweep(
    scorer: Scorer, cells: Floats, episode: Trajectory, rate: float, trace: float, room: Ints, errors: Floats
) -> None:
    """From the last after-state to the first, towards lambda-returns. A cell's state is its sum of squared errors.

    `errors` comes with what the patterns add to each after-state, and leaves with its TD error.
    """
    target = episode.last_target
    for step in range(len(episode.players) - 1, -1, -1):
        active = room[: active_cells(scorer, episode.atoms[episode.starts[step] : episode.starts[step + 1]], room)]
        target *= episode.discount
        rest = errors[step] + scorer.weights[0]
        errors[step] = error = target - probability(rest + _total(scorer.weights, active))
        change = rate * error / math.sqrt(max(len(active), 1))
        for cell in active:
            cells[cell, STATE] += error * error
            scorer.weights[cell] += cells[cell, PACE] * change / math.sqrt(cells[cell, STATE] + 1)
        value = probability(rest + _total(scorer.weights, active))
        target = _target_before(episode, step, trace * target + (1 - trace) * value)


@kernel
def _target_before(episode: Trajectory, step: int, lambda_return: float) -> float:
    # What came of exploring says nothing about the move before.
    target = lambda_return if episode.passed_over[step] == ON_POLICY else episode.passed_over[step]
    return 1 - target if step and episode.players[step - 1] != episode.players[step] else target


@kernel
def td_errors(episode: Trajectory, trace: float, values: Floats) -> None:
    """Turn the log-odds of an episode's after-states into their errors."""
    target = episode.last_target
    for step in range(len(episode.players) - 1, -1, -1):
        target, value = target * episode.discount, probability(values[step])
        values[step] = target - value
        target = _target_before(episode, step, trace * target + (1 - trace) * value)


@kernel
def _winnow_sweep(scorer: Scorer, cells: Floats, episode: Trajectory, rate: float, room: Ints) -> None:
    """Balanced Winnow with a margin. A weight is `exp(s) - exp(-s)` for the state s: each mistake scales both parts.

    After a draw, any sum but 0 is a mistake. Two players who never finish would otherwise never change.
    """
    for step in range(len(episode.players) - 1, -1, -1):
        active = room[: active_cells(scorer, episode.atoms[episode.starts[step] : episode.starts[step + 1]], room)]
        sign, total = 2 * episode.outcomes[step] - 1, _total(scorer.weights, active)
        if not sign and abs(total) > 1e-9:
            sign = -1.0 if total > 0 else 1.0
        if sign * total < WINNOW_MARGIN:
            change = sign * rate * WINNOW_PACE / max(len(active), 1)
            for cell in active:
                state = min(max(cells[cell, STATE] + cells[cell, PACE] * change, -MAX_EXPONENT), MAX_EXPONENT)
                cells[cell, STATE], scorer.weights[cell] = state, 2 * math.sinh(state)
