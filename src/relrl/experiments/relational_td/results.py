"""The measurements of all trials, as arrays."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from relrl.base.arrays import Floats
from relrl.experiments.relational_td.protocol import Checkpoint, Task, Trial, test_times


class Results:
    def __init__(self, measured: Mapping[Trial, Sequence[Sequence[float]]]) -> None:
        groups = defaultdict(list)
        for trial, checkpoints in measured.items():
            groups[trial.task, trial.learner].append(checkpoints)
        self._arrays = {key: np.array(trials, np.float64) for key, trials in groups.items()}
        last = next(reversed(list(measured)))
        self.trials, self.episodes, self.seed = last.number + 1, last.episodes, last.seed
        self.times = test_times(self.episodes)

    def curves(self, task: Task, learner: str, measure: str) -> Floats:
        """A row for each trial and a column for each test time. `measure` is a field of `Checkpoint`."""
        return self._arrays[task, learner][:, :, Checkpoint._fields.index(measure)]

    def at(self, episode: int, task: Task, learner: str, measure: str) -> Floats:
        """An entry for each trial."""
        return self.curves(task, learner, measure)[:, self.times.index(episode)]
