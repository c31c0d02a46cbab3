"""Draws the docs' plots: `python -m benchmarks.plots coverage OUT.json` and `python -m benchmarks.plots curves DIR`.

OUT.json is from `benchmarks.coverage`. DIR is from `relrl reproduce relational-td`, and any missing trials are run.
"""

import json
import sys
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

from relrl.experiments.plots import STYLES, curves_svg
from relrl.experiments.relational_td import protocol
from relrl.experiments.relational_td.page import steps_panel
from relrl.experiments.results import Results
from relrl.experiments.trials import TrialRunner

DOCS, LAMA = Path(__file__).parents[1] / "docs", Path(__file__).with_name("lama-first.json")
SECONDS = 60


@mpl.rc_context({"svg.hashsalt": "relrl"})
def coverage(path):
    ours, theirs = (json.loads(each.read_text())["results"] for each in (path, LAMA))
    figure = Figure(figsize=(6.4, 3), layout="constrained")
    axes = figure.add_subplot(xlabel="seconds on one core", ylabel=f"solved, of {len(ours)}", xscale="log")
    planners = {"relrl, with no model": ours, "LAMA-first": theirs}
    for (label, results), (colour, dashes) in zip(planners.items(), STYLES, strict=False):
        times = sorted(each["seconds"] for name, each in results.items() if name in ours and each["cost"] is not None)
        counts = [0, *range(1, len(times) + 1), len(times)]
        axes.step([0.01, *times, SECONDS], counts, where="post", color=colour, linestyle=dashes)
        axes.annotate(f"{label}: {len(times)}", (SECONDS, len(times) + 6), color=colour, ha="right")
    axes.set(xlim=(0.1, SECONDS), ylim=(0, len(ours)))
    axes.set_xticks(ticks := [0.1, 0.3, 1, 3, 10, 30, SECONDS], map(str, ticks))
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "coverage.svg", metadata={"Date": None, "Creator": None})
    return figure


def curves(folder):
    trials = protocol.plan(protocol.TRIALS, protocol.EPISODES, seed=0)
    results = Results(TrialRunner(folder).run(protocol.run_trial, trials), protocol.Checkpoint._fields)
    tasks = [protocol.Task(goal, 9) for goal in protocol.GOALS]
    panels = [steps_panel(results, task)._replace(title=str(task)) for task in tasks]
    (DOCS / "learning-curves.svg").write_bytes(curves_svg(panels, "steps to the goal"))


if __name__ == "__main__":
    {"coverage": coverage, "curves": curves}[sys.argv[1]](Path(sys.argv[2]))
