"""Running rules in a state space: taking the best macro-action that the run admits, again and again."""

from dataclasses import dataclass, field

import numpy as np

from relrl.base.arrays import Ints
from relrl.base.bits import mix
from relrl.base.bundles import Bundle
from relrl.base.kernels import kernel, routine
from relrl.features.expressions.state import update
from relrl.planning.costs import cost_of
from relrl.planning.lifted_state import change
from relrl.planning.macro_actions import attempt_macro
from relrl.planning.state_space import StateSpace, has_room, reset
from relrl.policies.rules.branch_and_bound import rank
from relrl.policies.rules.circles import FIRST_PATIENCE, Circles, note_progress, note_step, penalty_of
from relrl.policies.rules.owner_bounds import NONE
from relrl.policies.rules.ranker import Ranker, note_action
from relrl.policies.rules.scoring import Scorer
from relrl.policies.rules.top_k import SCORE

GOING, SOLVED, STUCK, OUT_OF_STEPS, CRAMPED = range(5)
"""CRAMPED asks the caller for more room, and leaves the run as it was."""
NEW_STATES, CHANGES, ANYTHING = range(3)
"""What an action must offer: for a plan, a new state; under chance, a possible change; for a reward, nothing."""
EMPTY = -1
WORK_PER_CALL = 1_000_000  # Some tens of milliseconds, so that Ctrl-C and time limits are heard.


@dataclass(eq=False)
class Run(Bundle):
    space: StateSpace
    ranker: Ranker
    plan: Ints  # The first `steps` rows are the actions taken.
    admits: int  # NEW_STATES, CHANGES or ANYTHING
    visited: Ints = field(default_factory=lambda: np.full(4, EMPTY))  # Keys, in a hash table that is at most half full.
    circles: Circles = field(default_factory=Circles)
    breaks_circles: int = 0
    steps: int = 0
    decisions: int = 0
    cost: float = 0.0
    reward: float = 0.0
    chosen: int = 0  # The place in the ranker's `top` of the action last decided on.
    wanted: int = 0  # The room that `top` lacks.
    seed: int = 0
    fewest_open: int = 0
    turned_down: int = 0  # The decisions whose best macro-action did not lead on.


@routine
def restart(run: Run, seed: int) -> None:
    reset(run.space)
    update(run.ranker.features)
    begin_here(run, seed)


@routine
def begin_here(run: Run, seed: int) -> None:
    for slot in range(len(run.visited)):
        run.visited[slot] = EMPTY
    run.steps, run.decisions, run.cost, run.reward, run.seed = 0, 0, 0.0, 0.0, seed
    run.fewest_open, run.ranker.last_operator, run.ranker.last_owner = run.space.state.open_goals + 1, NONE, NONE
    arrive(run)
    run.circles.patience, run.turned_down = FIRST_PATIENCE, 0


@routine
def arrive(run: Run) -> None:
    state = run.space.state
    if state.open_goals < run.fewest_open:
        run.fewest_open = state.open_goals
        note_progress(run.circles)
    if run.admits == NEW_STATES:
        run.visited[_slot(run, state.key)] = state.key


@kernel
def _slot(run: Run, key: int) -> int:
    last = len(run.visited) - 1  # The length is a power of two.
    slot = key & last
    while run.visited[slot] != EMPTY and run.visited[slot] != key:
        slot = (slot + 1) & last
    return slot


@routine
def visit_all(run: Run, keys: Ints) -> None:
    for key in keys:
        run.visited[_slot(run, key)] = key


@kernel
def is_visited_full(run: Run) -> bool:
    return run.admits == NEW_STATES and 2 * run.decisions + 4 > len(run.visited)


@kernel
def status_of(run: Run, max_steps: int) -> int:
    if run.space.state.open_goals == 0 and run.steps <= max_steps:
        return SOLVED
    if run.steps >= max_steps:
        return OUT_OF_STEPS
    is_full = run.steps + len(run.space.tried) > len(run.plan) or is_visited_full(run)
    return CRAMPED if is_full or not has_room(run.space) else GOING


@kernel
def work_of(run: Run) -> int:
    return run.ranker.tries + run.space.dynamics.machine.work // 8


@kernel
def luck_of(run: Run) -> int:
    return int(np.int64(mix(np.uint64(run.seed), run.decisions) >> np.uint64(1)))


@kernel
def seed_decision(run: Run) -> None:
    """Each attempt of one decision has the same luck."""
    run.ranker.seed = luck_of(run)
    run.space.seed = run.ranker.seed >> 1


@kernel
def leads_on(run: Run, action: Ints) -> bool:
    """Whether the macro-action can be carried out, and the run admits it."""
    if not attempt_macro(run.ranker.macros, action):
        return False
    if run.admits == NEW_STATES:
        return bool(run.visited[_slot(run, run.space.next_key)] == EMPTY)
    return run.admits == ANYTHING or run.space.dynamics.may_change != 0


@routine
def commit(run: Run) -> None:
    """Take the macro-action last tried."""
    space, features, costs = run.space, run.ranker.features, run.ranker.macros.costs
    for step in range(space.length):
        run.cost += cost_of(costs, features.store, space.tried[step, 0], space.tried[step, 1:])
        for column in range(run.plan.shape[1]):
            run.plan[run.steps + step, column] = space.tried[step, column]
    run.cost += space.dynamics.cost / costs.unit
    run.reward += space.dynamics.reward
    delta = space.delta[: space.changes]
    if run.breaks_circles:
        note_step(run.circles, features.store, space.dynamics.machine, space.tried[space.length - 1], delta)
        if run.admits == ANYTHING and space.dynamics.reward > 0:
            note_progress(run.circles)
    note_action(run.ranker, space.tried[space.length - 1])
    change(space.state, delta)
    update(features)
    run.steps, run.decisions = run.steps + space.length, run.decisions + 1
    run.ranker.tries += features.store.objects + len(features.relaxed.needs)  # The work outside the join.
    arrive(run)


@routine
def decide(run: Run, scorer: Scorer) -> int:
    """Try the best macro-action that leads on. Returns the run's status."""
    top, wanted = run.ranker.top, 1
    seed_decision(run)
    while wanted <= len(top.rows):
        rank(run.ranker, scorer, wanted, np.inf)
        best_score, least, last_tried = -np.inf, np.inf, 0
        for place in range(top.count):
            if not has_room(run.space):
                return CRAMPED
            least = min(least, top.figures[place, SCORE])
            score = top.figures[place, SCORE] - penalty_of(run.circles, top.rows[place])
            if score > best_score:
                last_tried = place
                if leads_on(run, top.rows[place]):
                    run.chosen, best_score = place, score
        if run.space.dynamics.machine.lacks:
            return CRAMPED
        if best_score > -np.inf and (best_score >= least or top.count < wanted):
            run.turned_down += wanted > 1
            is_ready = last_tried == run.chosen or attempt_macro(run.ranker.macros, top.rows[run.chosen])
            return GOING if is_ready else CRAMPED
        if top.count < wanted:
            return STUCK
        wanted *= 8
    run.wanted = wanted
    return CRAMPED


@routine
def run_greedily(run: Run, scorer: Scorer, max_steps: int) -> int:
    """Go on until the run is over, or for a while. Returns its status."""
    pause = work_of(run) + WORK_PER_CALL
    while status_of(run, max_steps) == GOING and work_of(run) < pause:
        status = decide(run, scorer)
        if status != GOING:
            return status
        commit(run)
    return status_of(run, max_steps)
