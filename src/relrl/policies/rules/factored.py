"""Rules in a factored MDP: the compiled twin of an `EpisodeTrail`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from relrl.base.arrays import Flags, Floats, Ints, as_int
from relrl.base.bits import draw
from relrl.base.bundles import Bundle
from relrl.base.clock import checkpoint
from relrl.base.kernels import kernel, routine
from relrl.features.expressions.index import FeatureIndex
from relrl.features.expressions.state import FeatureState, update
from relrl.logic.atoms import Action, Atom, with_value
from relrl.planning.factored.mdp import FactoredMdp
from relrl.planning.factored.simulation import (
    NO_CHOICE,
    RUNNING,
    TERMINATED,
    Simulation,
    choose,
    forecast,
    is_candidate,
    load,
    steps_left,
)
from relrl.planning.lifted_state import change
from relrl.policies.rules.listed import ListedActions
from relrl.policies.rules.scoring import Scorer, score_rows
from relrl.policies.trails import Fork, Trail
from relrl.worlds.situations import Situation

GREEDY = 1e-9
"""Noise that only breaks ties."""
RIVAL_NOISE = 2.0
MOST_KEPT = 2_000_000
"""A run keeps the variables at its first decisions, up to so many numbers."""
WORK_PER_CALL = 5_000_000
CHOSEN, RIVAL = 0, 1
_GUMBEL = -np.log(-np.log((np.arange(4096) + 0.5) / 4096))
_ENDED = -1
OWN = -1
"""In place of a choice: the policy's own."""


@dataclass(eq=False)
class _Walk(Bundle):
    simulation: Simulation
    features: FeatureState
    rows: Ints  # [choice]: its action's number and arguments
    firsts: Ints  # [variable, and then forecast]: its first entry in `atoms`
    atoms: Ints  # For each value of each variable, or 0. A number has one, whose value is overwritten.
    is_number: Flags  # [variable]
    shown: Floats  # [variable]: as the features have it
    changed: Ints  # Room for two atoms of each variable.
    candidates: Ints  # Room for all choices,
    listed: Ints  # their rows,
    scores: Floats  # and their scores.
    kept: Floats  # [decision, variable]
    picks: Ints  # [decision, CHOSEN or RIVAL]
    rewards: Floats  # [step of the run]
    keys: Ints  # [step of the run]: of the state after it, or _ENDED
    noise: float = GREEDY
    detour: int = 0
    seed: int = 0
    left: int = 0  # The steps that were left at the start of the run.
    length: int = 0
    decisions: int = 0
    steps: int = 0
    rival: int = 0
    total: float = 0.0
    weight: float = 1.0


class FactoredTrail(Trail):
    """Call `use` first. Use an instance from one thread at a time."""

    def __init__(self, mdp: FactoredMdp, index: FeatureIndex, actions: Sequence[Action]) -> None:
        options = [each.atoms or [with_value(each.term or (), 0.0)] for each in mdp.variables]
        options += ([None, each] for each in mdp.forecasts)
        atoms, listed = [atom for some in options for atom in some], ListedActions(index, actions)
        rows = listed.show(Situation(mdp.numbers.union(filter(None, atoms)), mdp.choices, facts=mdp.facts))
        numbers = np.array([listed.number_of(atom) if atom else 0 for atom in atoms], np.int32)
        firsts = np.array([*accumulate(map(len, options), initial=0)])
        is_number = np.array([not each.atoms for each in mdp.variables] + [False] * len(mdp.forecasts))
        others = np.delete(numbers, firsts[:-1])
        change(listed.features.state, others[others != 0])
        listed.features.catch_up()
        decisions = min(mdp.horizon * max(mdp.simulation.most_taken, 1), 1 + MOST_KEPT // len(options))
        self.mdp, self.features = mdp, listed.features
        self._walk = _Walk(
            simulation=mdp.simulation.copy(),
            features=listed.features,
            rows=rows,
            firsts=firsts,
            atoms=numbers,
            is_number=is_number,
            shown=np.zeros(len(options)),
            changed=np.zeros(2 * len(options), np.int32),
            candidates=np.zeros(len(rows), np.int32),
            listed=rows.copy(),
            scores=np.zeros(len(rows)),
            kept=np.zeros((decisions, len(mdp.variables))),
            picks=np.zeros((decisions, 2), np.int32),
            rewards=np.zeros(0),
            keys=np.zeros(0, np.int64),
        )

    def use(self, start: Floats, scorer: Scorer, noise: float) -> None:
        """With a `noise` of 1, the policy is the softmax of the scores."""
        self._start, self._scorer, self._walk.noise = start, scorer, noise
        self.features.make_slots(scorer.program)

    def follow(self, seed: int, depth: int, discount: float, first: Atom | None = None, detour: int = 0) -> float:
        walk = self._walk
        if len(walk.keys) < (depth := min(depth, self.mdp.horizon, MOST_KEPT)):
            walk.rewards, walk.keys = np.zeros(depth), np.zeros(depth, np.int64)
        walk.seed, walk.left, walk.length, walk.decisions = seed, int(self._start[-1]), 0, 0
        walk.detour = detour
        self._depth = min(depth, max(walk.left, 1))
        total = self._play(self._start, self.mdp.choice_of[first] if first else OWN, self._depth, discount, False)
        self.rewards += int(np.count_nonzero(walk.rewards[: walk.length]))
        return total

    def forks(self) -> Sequence[Fork]:
        picks, actions = self._walk.picks[: self._walk.decisions].tolist(), self.mdp.choices
        return [Fork(at, actions[chosen], actions[rival]) for at, (chosen, rival) in enumerate(picks)]

    def rows_at(self, fork: Fork) -> Ints:
        """Bring the features to that decision. Returns the rows of its two choices."""
        _begin(self._walk, self._walk.kept[fork.decision])
        _show(self._walk)
        return self._walk.rows[[self.mdp.choice_of[fork.chosen], self.mdp.choice_of[fork.rival]]]

    def branch(self, decision: int, action: Atom, depth: int, discount: float) -> float:
        choice = self.mdp.choice_of[action]
        start = self._walk.kept[decision]
        return self._play(start, choice, min(self._walk.left - int(start[-1]) + depth, self._depth), discount, True)

    def _play(self, start: Floats, choice: int, end: int, discount: float, is_branch: bool) -> float:
        _begin(walk := self._walk, start)
        while not _go_on(walk, self._scorer, choice, end, discount, is_branch):
            choice = OWN
            checkpoint()
        if (status := walk.simulation.status) > TERMINATED and (status > NO_CHOICE or steps_left(walk.simulation) > 0):
            raise self.mdp.fault(walk.simulation)
        self.steps += walk.steps
        return walk.total


@routine
def _begin(walk: _Walk, start: Floats) -> None:
    walk.total, walk.weight, walk.steps = 0.0, 1.0, 0
    load(walk.simulation, start)


@routine
def _go_on(walk: _Walk, scorer: Scorer, choice: int, end: int, discount: float, is_branch: bool) -> bool:
    """For a while, or up to that step of the run. Returns whether it is over."""
    simulation = walk.simulation
    for _ in range(1 + WORK_PER_CALL // (len(simulation.values) + len(walk.rows) * len(scorer.weights))):
        step = walk.left - steps_left(simulation)
        if step >= end or simulation.status != RUNNING:
            for later in range(step, min(end, walk.length) if is_branch else 0):
                walk.total, walk.weight = walk.total - walk.weight * walk.rewards[later], walk.weight * discount
            return True
        walk.rival = choice
        if choice == OWN:
            choice = _pick(walk, scorer, step)
        if not is_branch and walk.decisions < len(walk.kept):
            for variable in range(walk.kept.shape[1]):
                walk.kept[walk.decisions, variable] = simulation.values[variable]
            walk.picks[walk.decisions, CHOSEN], walk.picks[walk.decisions, RIVAL] = choice, walk.rival
            walk.decisions += 1
        if choose(simulation, choice, walk.seed):
            key, is_beside = simulation.key if simulation.status == RUNNING else _ENDED, step < walk.length
            walk.total += walk.weight * (simulation.earned - (walk.rewards[step] if is_branch and is_beside else 0.0))
            walk.weight, walk.steps = walk.weight * discount, walk.steps + 1
            if not is_branch:
                walk.rewards[step], walk.keys[step], walk.length = simulation.earned, key, step + 1
            elif is_beside and key == walk.keys[step]:
                return True
        choice = OWN
    return False


@kernel
def _pick(walk: _Walk, scorer: Scorer, step: int) -> int:
    simulation, count = walk.simulation, 0
    for choice in simulation.choices[: simulation.legal]:
        if is_candidate(simulation, as_int(choice)):
            for column in range(walk.rows.shape[1]):
                walk.listed[count, column] = walk.rows[choice, column]
            walk.candidates[count], count = choice, count + 1
    chosen = rival = 0
    if step < walk.detour:
        chosen = draw(~walk.seed, walk.decisions, count)
        for place in range(count if walk.seed % 2 and 0 < walk.decisions <= len(walk.picks) else 0):
            chosen = place if walk.candidates[place] == walk.picks[walk.decisions - 1, CHOSEN] else chosen
        rival = chosen
    elif count > 1:
        _show(walk)
        score_rows(walk.features, scorer, walk.listed[:count], walk.scores)
        chosen, rival = pick(walk.scores[:count], walk.candidates, walk.seed + step, walk.noise)
    walk.rival = walk.candidates[rival]
    return int(walk.candidates[chosen])


@routine
def pick(scores: Floats, keys: Ints, seed: int, noise: float) -> tuple[int, int]:
    """The places of a choice and of a rival, each the best after Gumbel noise. An action's noise goes by its key."""
    chosen, rival, best, second = 0, 0, -np.inf, -np.inf
    for place in range(len(scores)):
        one, other = divmod(draw(~seed, as_int(keys[place]), len(_GUMBEL) ** 2), len(_GUMBEL))
        if scores[place] + noise * _GUMBEL[one] > best:
            chosen, best = place, scores[place] + noise * _GUMBEL[one]
        if scores[place] + RIVAL_NOISE * _GUMBEL[other] > second:
            rival, second = place, scores[place] + RIVAL_NOISE * _GUMBEL[other]
    return chosen, rival


@routine
def _show(walk: _Walk) -> None:
    state, simulation, own, count = walk.features.state, walk.simulation, walk.kept.shape[1], 0
    forecast(simulation)
    for variable in range(len(walk.shown)):
        now = simulation.values[variable] if variable < own else simulation.results[variable - own]
        if now != walk.shown[variable]:
            first = walk.firsts[variable]
            if not walk.is_number[variable]:
                for value in (walk.shown[variable], now):
                    walk.changed[count] = walk.atoms[first + int(value)]
                    count += walk.changed[count] != 0
            elif walk.atoms[first]:
                state.store.values[walk.atoms[first]] = now
                state.changed_at[state.store.rows[walk.atoms[first], 0]] = state.clock
                state.clock += 1
            walk.shown[variable] = now
    change(state, walk.changed[:count])
    update(walk.features)
