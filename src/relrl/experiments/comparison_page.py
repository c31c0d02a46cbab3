"""The page of a comparison."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, TypeAlias

import numpy as np

from relrl.base.errors import counted
from relrl.base.intervals import mean_interval
from relrl.experiments.plots import Panel, curves_svg
from relrl.experiments.report import Figure, Report, Table


class Checkpoint(NamedTuple):
    """Greedy tests at a test time. In a game, `solved` is the win rate and there is no reward."""

    episode: int
    trained: int
    """The episodes really learned from: fewer if the trial has ended, more if the learner takes them in rounds."""
    seconds: float
    size: int
    solved: float
    optimal: float | None
    mean_steps: float
    mean_reward: float | None


Curves: TypeAlias = Mapping[str, Sequence[Sequence[Checkpoint]]]
"""For each learner, each trial's checkpoints."""

_MEASURES = {
    "solved": ("solved or won", ".1%"),
    "optimal": ("optimal", ".1%"),
    "mean_steps": ("steps", ".1f"),
    "mean_reward": ("reward", ".3g"),
    "size": ("model size", ",.0f"),
    "seconds": ("training seconds", ".1f"),
}


def build_report(world: str, curves: Curves, seconds: float, tests: int, seed: int, page: Path) -> Report:
    trials = next(iter(curves.values()))
    times = [checkpoint.episode for checkpoint in trials[0]]
    known = [measure for measure in _MEASURES if all(getattr(each, measure) is not None for each in trials[0])]
    introduction = (
        f"Each learner has {counted(len(trials), 'trial')} on {world}, from seed {seed}. A trial ends after "
        f"{counted(times[-1], 'episode')}, after {seconds:g} s of training, or when its learner has finished; its "
        f"last model then stands for the later test times. "
        f"At each test time it plays {counted(tests, 'greedy episode')}.",
        "Trials with the same number share their seeds. All measurements are in curves.csv, beside this page.",
    )
    values = {
        measure: {
            name: np.array([[getattr(each, measure) for each in trial] for trial in some], float)
            for name, some in curves.items()
        }
        for measure in known
    }
    panels = [Panel(_MEASURES[measure][0], times, values[measure], {}) for measure in known]
    caption = (
        "Lines are means over trials, and bands their 95% confidence intervals. Size counts each model's own unit."
    )
    rows = [
        [
            name,
            *(_cell(values[measure][name][:, -1].tolist(), _MEASURES[measure][1]) for measure in known),
            _cell([trial[-1].trained for trial in some], ",.0f"),
        ]
        for name, some in curves.items()
    ]
    header = ["learner", *(_MEASURES[measure][0] for measure in known), "episodes"]
    table = Table("At the end", "Means over trials, with the half-widths of their 95% intervals.", header, rows)
    return Report(
        page,
        f"Learners compared on {world}",
        introduction,
        [],
        [Figure("Learning curves", caption, curves_svg(panels, ""))],
        [table],
    )


def _cell(samples: Sequence[float], style: str) -> str:
    mean = fmean(samples)
    margin = mean_interval(samples)[1] - mean if len(set(samples)) > 1 else 0
    return f"{mean:{style}}" + f" ± {margin:{style}}" * bool(margin)
