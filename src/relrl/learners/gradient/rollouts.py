"""Episodes under the softmax policy, with the gradient of their log-probability for every expression of the pool."""

from dataclasses import dataclass

import numpy as np

from relrl.base.arrays import Floats, Ints, Singles
from relrl.base.bits import draw
from relrl.base.bundles import Bundle
from relrl.base.kernels import kernel, routine
from relrl.learners.gradient.columns import Columns, add_features
from relrl.planning.macro_actions import attempt_macro
from relrl.planning.state_space import has_room
from relrl.policies.rules.branch_and_bound import rank
from relrl.policies.rules.ranker import FIRST_ROOM
from relrl.policies.rules.runs import (
    CRAMPED,
    GOING,
    STUCK,
    WORK_PER_CALL,
    Run,
    begin_here,
    commit,
    decide,
    leads_on,
    restart,
    seed_decision,
    status_of,
    work_of,
)
from relrl.policies.rules.scoring import Scorer
from relrl.policies.rules.top_k import SCORE, TopK, recall
from relrl.policies.rules.variable_domains import forget_scores

REFERENCES = 4
"""The policy's mean features are estimated from this many more draws, which all agree where it is sure."""
MOST_CANDIDATES = FIRST_ROOM
MARGIN = 12.0
OPEN_GOALS, TOTAL_COST, STEPS, REWARD = range(4)
PRECISION = 2**30
UNRANKED = -1


@dataclass(eq=False, init=False)
class Group(Bundle):
    """Some episodes of one problem."""

    gradients: Singles  # [episode, column]
    results: Floats  # [episode, OPEN_GOALS, TOTAL_COST, STEPS or REWARD]
    chances: Floats  # [place]
    drawn: Ints  # [the choice, then the references]
    blank: Scorer  # It has no rules.
    taught: Ints  # If there are any, the macro-actions that the one episode takes. Each has a row of `gradients`.
    detour: int  # Each episode starts where this many random candidates lead from the problem's start.
    way: Ints  # The first `way_length` rows are those, once the first episode has drawn them.
    seed: int
    max_steps: int
    way_length: int = 0
    finished: int = 0
    started: int = 0
    detour_left: int = 0

    def __init__(self, episodes: int, columns: int, blank: Scorer, way: Ints, seed: int, max_steps: int) -> None:
        """With no columns, the episodes are greedy. `way` is the room for the detour, and has its length."""
        self.gradients, self.results = np.zeros((episodes, columns), np.float32), np.zeros((episodes, REWARD + 1))
        self.chances, self.drawn = np.empty(MOST_CANDIDATES), np.zeros(1 + REFERENCES, np.int64)
        self.blank, self.way, self.detour, self.seed, self.max_steps = blank, way, len(way), seed, max_steps
        self.taught = way[:0]
        self.__post_init__()

    def follow(self, plan: Ints) -> None:
        self.taught, self.gradients = plan, np.zeros((len(plan), self.gradients.shape[1]), np.float32)


@routine
def collect(run: Run, scorer: Scorer, columns: Columns, group: Group) -> None:
    """Go on until the group is finished or the run is cramped, or for a while."""
    ranker = run.ranker
    pause = work_of(run) + WORK_PER_CALL
    while group.finished < len(group.results) and work_of(run) < pause:
        if group.started == group.finished:
            restart(run, group.seed + (0 if group.detour else 1 + group.started))
            group.started, group.detour_left = group.started + 1, group.detour
            if group.detour:
                forget_scores(ranker.features)
        status = status_of(run, group.max_steps)
        if status == GOING:
            status = _step(run, group.blank if group.detour_left else scorer, columns, group)
        if status == CRAMPED:
            return
        if group.detour_left:
            group.detour_left = group.detour_left - 1 if status == GOING else 0
            if not group.detour_left:
                forget_scores(ranker.features)
                begin_here(run, group.seed + group.started)
        elif status != GOING:
            result = group.results[group.finished]
            result[OPEN_GOALS], result[TOTAL_COST], result[STEPS] = run.space.state.open_goals, run.cost, run.steps
            result[REWARD] = run.reward
            group.finished += 1


@kernel
def _step(run: Run, scorer: Scorer, columns: Columns, group: Group) -> int:
    if group.gradients.shape[1] == 0 and not group.detour_left:
        status = decide(run, scorer)
    elif group.detour_left and run.decisions < group.way_length:
        seed_decision(run)
        status = GOING
        if not attempt_macro(run.ranker.macros, group.way[run.decisions]):
            status, group.way_length = CRAMPED, run.decisions  # Luck may have led elsewhere, so the rest is drawn anew.
    else:
        status = _draw(run, scorer, group)
        action, row = run.ranker.top.rows[group.drawn[0]], group.finished
        if status == GOING and len(group.taught):
            action, row = group.taught[run.decisions], run.decisions
            group.drawn[0] = _place_of(run.ranker.top, action)
        if status == GOING and not attempt_macro(run.ranker.macros, action):
            status = CRAMPED
        if status == GOING and group.detour_left:
            for column in range(len(action)):
                group.way[group.way_length, column] = action[column]
            group.way_length += 1
        elif status == GOING and group.drawn[0] != UNRANKED:
            _add_step(run, columns, group, row)
    if status == GOING:
        commit(run)
    return status


@kernel
def _draw(run: Run, scorer: Scorer, group: Group) -> int:
    """Draw the choice and the references from the candidates that lead on. One that does not is struck off."""
    ranker, top, chances = run.ranker, run.ranker.top, group.chances
    seed_decision(run)
    stream, draws = ~ranker.seed, 0  # Another stream than that of the ties.
    for margin in (np.inf if len(group.taught) else MARGIN, np.inf):
        rank(ranker, scorer, MOST_CANDIDATES, margin)
        best, total, drawn = -np.inf, 0.0, 0
        for index in range(top.count):
            best = max(best, top.figures[index, SCORE])
        for index in range(top.count):
            score = top.figures[index, SCORE]
            chances[index] = np.exp(max(score - best, -500.0)) if score >= best - margin else 0.0
            total += chances[index]
        while total > 0 and drawn < len(group.drawn):
            if not has_room(run.space):
                return CRAMPED
            draws += 1
            index = _pick(chances, top.count, total * draw(stream, draws, PRECISION) / PRECISION)
            if _times_drawn(group, index, 0, drawn) or leads_on(run, top.rows[index]):
                group.drawn[drawn] = index
                drawn += 1
            elif run.space.dynamics.machine.lacks:
                return CRAMPED
            else:
                chances[index], total = 0.0, 0.0
                for other in range(top.count):
                    total += chances[other]
        if drawn:
            return GOING
    return STUCK


@kernel
def _pick(chances: Floats, count: int, point: float) -> int:
    picked = 0
    for index in range(count):
        if chances[index] > 0:
            picked, point = index, point - chances[index]
            if point < 0:
                break
    return picked


@kernel
def _place_of(top: TopK, action: Ints) -> int:
    for place in range(top.count):
        column = 0
        while column < len(action) and top.rows[place, column] == action[column]:
            column += 1
        if column == len(action):
            return place
    return UNRANKED


@kernel
def _times_drawn(group: Group, place: int, first: int, last: int) -> int:
    times = 0
    for index in range(first, last):
        times += group.drawn[index] == place
    return times


@kernel
def _add_step(run: Run, columns: Columns, group: Group, row: int) -> None:
    """Add the features of the choice, less the mean of those of the references."""
    top, candidate = run.ranker.top, run.ranker.features.candidate
    for index in range(len(group.drawn)):
        place = group.drawn[index]
        share = (index == 0) - _times_drawn(group, place, 1, len(group.drawn)) / REFERENCES
        if share and not _times_drawn(group, place, 0, index):
            recall(top, place, candidate)
            add_features(run.ranker.features, columns, top.rows[place, 0], share, group.gradients[row])
