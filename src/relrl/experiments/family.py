"""The relational TD family side by side, on the three goals of the blocks world."""

import math
from itertools import product
from statistics import fmean

from relrl.base.errors import counted
from relrl.experiments.comparison_trial import Trial, curves_by_world, measure
from relrl.experiments.curves import Curves, end_table, learning_curves
from relrl.experiments.report import PAGE, Claim, Report
from relrl.experiments.trials import TrialRunner
from relrl.worlds.blocks.world import GOALS

REGRESSORS = ("rib", "tg", "tilde", "trendi", "kbr", "sampled")
LEARNERS = (*(f"q/{regressor}" for regressor in REGRESSORS), "q-rrl", "td-lambda", "state-td", "qlarc")
TRIALS, EPISODES, SECONDS, TESTS = 10, 1000, 60.0, 20
ENOUGH = 0.9


def reproduce(runner: TrialRunner, trials: int | None, episodes: int | None, seed: int) -> Report:
    trials, episodes = trials or TRIALS, episodes or EPISODES
    planned = [
        Trial((f"blocks:size=5,goal={goal}",), "", learner, number, episodes, SECONDS, TESTS, seed)
        for goal, number, learner in product(GOALS, range(trials), LEARNERS)
    ]
    by_goal = dict(zip(GOALS, curves_by_world(measure(runner, planned)).values(), strict=True))
    introduction = (
        f"The systems among which Rodrigues, Gérard and Rouveirol place RIB, and our readings of the two that "
        "Sanner names, each with its defaults, on 5 blocks: "
        f"{counted(trials, 'trial')} of {counted(episodes, 'episode')} or {SECONDS:g} s, from seed {seed}. At each "
        f"test time a trial plays {TESTS} greedy episodes. The paper has no such experiment, so the claims are ours.",
        "q/tg is Q-learning with the regressor TG. All measurements are in curves.csv, beside this page.",
    )
    claims = [_claim(regressor, by_goal, episodes >= EPISODES) for regressor in REGRESSORS]
    claims.append(_claim_of_qlarc(by_goal["on"], episodes >= EPISODES))
    figures = [learning_curves(f"The goal {goal}", curves) for goal, curves in by_goal.items()]
    tables = [end_table(f"At the end, for {goal}", curves) for goal, curves in by_goal.items()]
    return Report(runner.folder / PAGE, "The relational TD family", introduction, claims, figures, tables)


def _claim(regressor: str, by_goal: dict[str, Curves], is_full: bool) -> Claim:
    def share(goal: str, figure: str) -> float:
        return fmean(getattr(trial[-1], figure) for trial in by_goal[goal][f"q/{regressor}"])

    shares = share("stack", "optimal"), share("unstack", "solved"), share("on", "solved")
    return Claim(
        f"Q-learning with {regressor} learns all three goals.",
        f"Of the last tests, at least {ENOUGH:.0%} are optimal for stack, and solved for unstack and on.",
        min(shares) >= ENOUGH if is_full else None,
        "stack {:.1%}, unstack {:.1%}, on {:.1%}.".format(*shares),
    )


def _claim_of_qlarc(curves: Curves, is_full: bool) -> Claim:
    def first_good(learner: str) -> float:
        tests = zip(*curves[learner], strict=True)
        good = (each[0].episode for each in tests if fmean(trial.optimal or 0 for trial in each) >= ENOUGH)
        return next(good, math.inf)

    ours, theirs = first_good("qlarc"), first_good("q/rib")
    return Claim(
        "Looking ahead through a learned model saves episodes.",
        f"For on, qlarc is {ENOUGH:.0%} optimal at a test time that is at most a third of q/rib's first such.",
        ours < math.inf and 3 * ours <= theirs if is_full else None,
        f"After {ours:g} episodes, against {theirs:g}.",
    )
