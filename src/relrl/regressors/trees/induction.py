"""TILDE's top-down induction of a regression tree from all examples."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from relrl.base.arrays import Flags, Floats, Ints, with_room
from relrl.base.clock import checkpoint
from relrl.base.kernels import routine
from relrl.features.queries.language import Query
from relrl.logic.atoms import Action
from relrl.regressors.examples import Prototype
from relrl.regressors.trees.candidates import Candidates, stems
from relrl.regressors.trees.forest import MAX_DEPTH, Path, Split, Tree

STEMS_KEPT = 1000
LONGER_BY = 1e-3
"""A test with more literals must reduce the error by this share more to be chosen."""


class _Answers:
    def __init__(self, tests: Sequence[Query]) -> None:
        self.table, self.known = np.zeros((0, len(tests)), np.bool_), np.zeros(0, np.bool_)
        self.favour = np.array([1 - LONGER_BY * len(test) for test in tests])


class Inducer:
    """For a growing list of examples of one kind of action. Their answers are kept from one tree to the next."""

    def __init__(self, action: Action, candidates: Candidates, examples: list[Prototype]) -> None:
        self._action, self._candidates, self.examples = action, candidates, examples
        self._answers = lru_cache(STEMS_KEPT)(lambda stem: _Answers(candidates.batch(action, stem).tests))

    def induce(self, values: Floats, precision: float, least_leaf: int, significance: float = 0.0) -> Tree:
        """Split until a leaf's values lie within `precision`, or no test tells them apart with that F statistic."""

        def grow(rows: Ints, path: Path) -> Tree:
            checkpoint()
            here = values[rows]
            if np.ptp(here) > precision and len(path) < MAX_DEPTH:
                splits = [
                    self._best_split(stem, rows, here - here.mean(), least_leaf) for stem in stems(self._action, path)
                ]
                gain, test, yes = max(splits, key=lambda split: split[0])
                is_significant = gain * (len(rows) - 2) >= significance * (here.var() * len(rows) - gain)
                if gain > 1e-6 * precision**2 + 1e-24 and is_significant:
                    return Split(test, grow(rows[yes], (*path, (test, True))), grow(rows[~yes], (*path, (test, False))))
            return float(here.mean())

        return grow(np.arange(len(values)), ())

    def _best_split(self, stem: Query, rows: Ints, centred: Floats, least: int) -> tuple[float, Query, Flags]:
        """The fall in squared error, the test, and its answers."""
        batch, answers = self._candidates.batch(self._action, stem), self._answers(stem)
        if not batch.tests:
            return 0.0, (), np.zeros(0, np.bool_)
        answers.table, answers.known = (with_room(each, len(self.examples)) for each in (answers.table, answers.known))
        for row in rows[~answers.known[rows]].tolist():
            example = self.examples[row]
            answers.table[row] = batch.ask(example.situation, [example.action])
            answers.known[row] = True
        best, gain = _best_column(answers.table, rows, centred, answers.favour, least, np.zeros((2, len(batch.tests))))
        return gain, batch.tests[best], answers.table[rows, best]


@routine
def _best_column(
    table: Flags, rows: Ints, centred: Floats, favour: Floats, least: int, room: Floats
) -> tuple[int, float]:
    counts, sums, best, most = room[0], room[1], 0, 0.0
    for index in range(len(rows)):
        answers, value = table[rows[index]], centred[index]
        for column in range(len(answers)):
            counts[column] += answers[column]
            sums[column] += answers[column] * value
    for column in range(len(counts)):
        yes, no = counts[column], len(rows) - counts[column]
        if min(yes, no) >= least and favour[column] * sums[column] ** 2 * len(rows) / (yes * no) > most * (1 + 1e-9):
            best, most = column, favour[column] * sums[column] ** 2 * len(rows) / (yes * no)
    return best, most
