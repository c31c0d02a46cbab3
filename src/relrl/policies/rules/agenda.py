"""Showing rules a problem's goals one at a time.

Rules that were learned on few goals may turn from one to another for ever where there are many: each block that they
put aside buries another that they want.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from random import Random

import numpy as np

from relrl.features.expressions.feature import Weights
from relrl.features.expressions.state import flip_open
from relrl.logic.store import ARITY
from relrl.planning.lifted_state import WANTED, LiftedState, change
from relrl.planning.state_space import ROOM_PER_CHANGE
from relrl.policies.rules.runner import Runner
from relrl.policies.rules.runs import begin_here, restart

TRIES, KEPT = 200, 4
LEAST_PATIENCE, PATIENCE = 60, 3
"""A try for one goal has that many steps, plus so many times what the goals so far took each."""


def agendas_of(state: LiftedState) -> list[list[int]]:
    """Orders of the wanted atoms. Goals that form a chain, as a tower's do, go from its one end, or from the other."""
    store, atoms = state.store, np.flatnonzero(state.goals == WANTED).tolist()
    goals = {atom: store.rows[atom, 1 : 1 + store.predicates[store.rows[atom, 0], ARITY]].tolist() for atom in atoms}
    upwards, downwards = _in_order(goals), _in_order({atom: objects[::-1] for atom, objects in goals.items()})
    firsts, lasts = ({objects[end] for objects in goals.values() if len(objects) > 1} for end in (0, -1))
    return [] if len(goals) < 2 else [upwards, downwards] if firsts & lasts else [upwards]


def _in_order(goals: dict[int, list[int]]) -> list[int]:
    """Depth first: `on(x, y)` is followed by the goals that end in `x`. Last come those that link no objects."""
    links, resting_on = (
        {atom: objects for atom, objects in goals.items() if objects[1:]},
        defaultdict[int, list[int]](list),
    )
    for atom, objects in links.items():
        resting_on[objects[-1]].append(atom)
    placed, order = {objects[0] for objects in links.values()}, list[int]()
    for bottom in sorted(resting_on, key=placed.__contains__):
        waiting = resting_on.pop(bottom, [])
        while waiting:
            order.append(atom := waiting.pop())
            waiting += resting_on.pop(links[atom][0], [])
    return order + [atom for atom in goals if atom not in links]


def follow_agenda(
    runner: Runner, agenda: Sequence[int], weights: Weights, rng: Random, max_steps: int
) -> Iterator[int]:
    """Yields how many goals are left. If that comes to 0, the run has the plan. Goals that are not reached stay hidden.

    A try that takes long is undone, and the next has noise on the weights. Those that worked go first from then on.
    """
    run, state, scorers = runner.run, runner.space.state, [runner.scorer]
    set_wanted(runner, agenda, False)
    restart(run, 0)
    parts, steps = [run.plan[:0]], 0
    for number, goal in enumerate(agenda):
        set_wanted(runner, [goal], True)
        before = runner.mark()
        for tries in range(TRIES):
            if tries < len(scorers):
                runner.use(scorers[tries])
            else:
                noisy = {rule: weight * rng.lognormvariate(0, 1) for rule, weight in weights.items()}
                runner.use(runner.compile(noisy))
            begin_here(run, rng.getrandbits(60))
            patience = LEAST_PATIENCE + tries + PATIENCE * steps // (1 + number)
            for _ in runner.go_on(min(patience, max_steps - steps)):
                yield len(agenda) - number
            if not state.open_goals:
                break
            runner.go_back(before)
        else:
            return
        scorers = list(dict.fromkeys([runner.scorer, *scorers]))[:KEPT]
        parts.append(run.plan[: run.steps].copy())
        steps += run.steps
    run.plan, run.steps = np.concatenate(parts), steps
    yield 0


def set_wanted(runner: Runner, atoms: Iterable[int], is_wanted: bool) -> None:
    """Make them goals, or cease to be."""
    state, features = runner.space.state, runner.features
    changed = np.array([atom for atom in atoms if (state.goals[atom] == WANTED) != is_wanted], np.int32)
    true, opened = changed[state.store.true[changed]], 1 if is_wanted else -1
    change(state, true)  # Only a false atom's statuses can be changed.
    features.catch_up()
    state.goals[changed] = WANTED * is_wanted
    state.open_goals += opened * len(changed)
    state.reserve(ROOM_PER_CHANGE * len(changed))
    flip_open(features, changed, opened)
    change(state, true)
    features.catch_up()
