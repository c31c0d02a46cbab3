"""TILDE's top-down induction of a regression tree from all examples."""

from functools import lru_cache, partial

import numpy as np

from relrl.base.arrays import Flags, Floats, Ints, with_room
from relrl.base.clock import checkpoint
from relrl.base.kernels import routine
from relrl.features.queries.asking import Batch
from relrl.logic.atoms import Action
from relrl.regressors.examples import Prototype
from relrl.regressors.trees.candidates import Candidates, stems
from relrl.regressors.trees.forest import MAX_DEPTH, Path, Split, Tree

STEMS_KEPT = 1000
LONGER_BY = 1e-3
"""A test with more literals must reduce the error by this share more to be chosen."""
UNANSWERED = -1
FEW_ROWS = 30
"""Most nodes have no more, and their whole subtree is made in a moment."""


class _Answers:
    """Those of a growing list of examples to one batch of tests."""

    def __init__(self, batch: Batch, examples: list[Prototype]) -> None:
        self.batch, self._examples = batch, examples
        self.table, self._known = np.zeros((0, len(batch.tests)), np.bool_), np.zeros(0, np.bool_)
        self._favour, self._room = 1 - LONGER_BY * batch.lengths, np.zeros((2, len(batch.tests)))

    def best(self, rows: Ints, centred: Floats, least: int) -> tuple[int, float]:
        """The best test, and the fall in squared error."""
        while (found := _best_column(self.table, self._known, rows, centred, self._favour, least, self._room))[0] < 0:
            self.table, self._known = with_room(self.table, rows[-1] + 1), with_room(self._known, rows[-1] + 1)
            new = rows[~self._known[rows]]
            self.table[new], self._known[new] = self.batch.ask_each(map(self._examples.__getitem__, new.tolist())), True
        return found


class Inducer:
    """For a growing list of examples of one kind of action. Their answers are kept from one tree to the next."""

    def __init__(self, action: Action, candidates: Candidates, examples: list[Prototype]) -> None:
        self.examples = examples
        self._answers = lru_cache(STEMS_KEPT)(lambda stem: _Answers(candidates.batch(action, stem), examples))
        self._stems = lru_cache(STEMS_KEPT)(partial(stems, action))

    def induce(self, values: Floats, precision: float, least_leaf: int, significance: float = 0.0) -> Tree:
        """Split until a leaf's values lie within `precision`, or no test tells them apart with that F statistic."""
        spare, least_gain = np.empty(len(values), np.int64), float(1e-6 * precision**2 + 1e-24)

        def grow(rows: Ints, depth: int, held: Path, choices: list[_Answers] | None) -> Tree:
            if len(rows) == 1:
                return values.item(rows[0])
            centred = values[rows]
            spread, squares = _centre(centred, mean := float(np.add.reduce(centred)) / len(rows))
            if spread <= precision or depth >= MAX_DEPTH:
                return mean
            if len(rows) > FEW_ROWS:
                checkpoint()
            choices = choices or [self._answers(stem) for stem in self._stems(held)]
            chosen, column, gain = choices[0], 0, 0.0
            for answers in choices:
                if (found := answers.best(rows, centred, least_leaf))[1] > gain:
                    chosen, (column, gain) = answers, found
            if gain <= least_gain or gain * (len(rows) - 2) < significance * (squares - gain):
                return mean
            test, middle = chosen.batch.tests[column], _partition(chosen.table, column, rows, spare)
            yes = grow(rows[:middle], depth + 1, (*held, (test, True)), None)
            return Split(test, yes, grow(rows[middle:], depth + 1, held, choices))

        return grow(np.arange(len(values)), 0, (), None)


@routine
def _centre(values: Floats, mean: float) -> tuple[float, float]:
    """Take the mean from the values. Returns their range, and the sum of their squares."""
    squares, lowest, highest = 0.0, values[0], values[0]
    for index in range(len(values)):
        lowest, highest = min(lowest, values[index]), max(highest, values[index])
        values[index] -= mean
        squares += values[index] ** 2
    return highest - lowest, squares


@routine
def _partition(table: Flags, column: int, rows: Ints, spare: Ints) -> int:
    """Put first the rows for which the test holds, keeping their order. Returns how many they are."""
    yes = no = 0
    for row in rows:
        if table[row, column]:
            rows[yes], yes = row, yes + 1
        else:
            spare[no], no = row, no + 1
    for index in range(no):
        rows[yes + index] = spare[index]
    return yes


@routine
def _best_column(
    table: Flags, known: Flags, rows: Ints, centred: Floats, favour: Floats, least: int, room: Floats
) -> tuple[int, float]:
    counts, sums, best, most = room[0], room[1], 0, 0.0
    for row in rows:
        if row >= len(known) or not known[row]:
            return UNANSWERED, most
    for column in range(len(counts)):
        counts[column] = sums[column] = 0
    for index in range(len(rows)):
        answers, value = table[rows[index]], centred[index]
        for column in range(len(answers)):
            counts[column] += answers[column]
            sums[column] += answers[column] * value
    for column in range(len(counts)):
        yes, no = counts[column], len(rows) - counts[column]
        if min(yes, no) >= least and favour[column] * sums[column] ** 2 * len(rows) > most * (1 + 1e-9) * yes * no:
            best, most = column, favour[column] * sums[column] ** 2 * len(rows) / (yes * no)
    return best, most
