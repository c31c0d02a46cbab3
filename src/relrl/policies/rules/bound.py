"""Rules in one planning problem, compiled and over macro-actions."""

from collections.abc import Generator, Iterator, Sequence
from functools import cached_property
from random import Random

import numpy as np

from relrl.base.arrays import Ints
from relrl.base.errors import counted
from relrl.features.expressions.feature import Feature, Weights
from relrl.logic.atoms import Atom, format_atom
from relrl.logic.symbols import AtomList
from relrl.planning.macro_actions import MacroActions
from relrl.planning.successors import Successors, successors_by
from relrl.policies.bound import RIVALS, SOLVED_AT_START, STUCK_AT_START, BoundPolicy
from relrl.policies.protocol import Policy
from relrl.policies.rules.branch_and_bound import rank
from relrl.policies.rules.ranker import FIRST_ROOM
from relrl.policies.rules.runner import Runner
from relrl.policies.rules.runs import SOLVED, STUCK, restart
from relrl.policies.rules.scoring import score_rows
from relrl.policies.rules.top_k import SCORE, recall
from relrl.search.tree import ANY
from relrl.worlds.protocol import Status, World

VARIATIONS = 8
LOOKED_AT = FIRST_ROOM


class BoundRules(BoundPolicy):
    def __init__(self, policy: Policy, world: World, runner: Runner, weights: Weights) -> None:
        super().__init__(policy.choose, policy.values, world)
        self.runner, self._weights = runner, weights

    def run(self, luck: Random, ties: Random, max_steps: int | None) -> None:
        """Luck and rewards are left to the world."""
        task = self.runner.task
        if task.is_random or task.has_rewards:
            super().run(luck, ties, max_steps)
        else:
            for _ in self._go(ties, max_steps):
                self.reward = task.goal_reward * (self.status is Status.SUCCESS and self.steps > 0)

    def pursue(self, ties: Random, max_steps: int | None) -> Iterator[int | None]:
        self.runner.rewind(for_plan=True)
        return self._go(ties, max_steps)

    def _go(self, ties: Random, max_steps: int | None) -> Iterator[int]:
        """The problem's own step limit is a guess from its size, which a run that keeps closing goals outgrows."""
        run, self.max_steps = self.runner.run, max_steps or self.problem.max_steps
        for status in self.runner.go(self.max_steps, ties.getrandbits(60), 0 if max_steps else self.max_steps // 10):
            self.steps = min(run.steps, max_steps or run.steps)
            self.status = {SOLVED: Status.SUCCESS, STUCK: Status.FAILURE}.get(status, Status.RUNNING)
            yield run.fewest_open

    def plan(self) -> Sequence[Atom]:
        return self.runner.plan()

    def variations(self, rng: Random) -> Generator[None, None, None]:
        """Each action's score is shifted at random. Training leaves open the order of near equals."""
        runner, weights, scorer = self.runner, self._weights, self.runner.scorer
        try:
            for _ in range(VARIATIONS):
                biases = (Feature(operator.action) for operator in runner.task.operators)
                runner.use(runner.compile({**weights, **{bias: weights.get(bias, 0) + rng.gauss() for bias in biases}}))
                yield
        finally:
            runner.use(scorer)

    @cached_property
    def macros(self) -> MacroActions:
        return self.runner.ranker.macros

    def successors(self, wanted: int, seed: int, pins: Ints | None) -> Successors:
        runner, ranker = self.runner, self.runner.ranker
        runner.features.catch_up()
        ranker.make_room(wanted)
        ranker.seed, cut_short = seed, ranker.cut_short
        if pins is not None:
            ranker.domains.pins[:] = pins
        rank(ranker, runner.scorer, wanted, np.inf)
        if pins is not None:
            ranker.domains.pins[:] = ANY
        self.has_skipped |= ranker.cut_short > cut_short
        top, count = ranker.top, ranker.top.count
        return successors_by(ranker.macros, top.rows[:count], top.figures[:count, SCORE], complete=count < wanted)

    def explain(self, ties: Random) -> Iterator[str]:
        """With the rules that score each."""
        runner, open_goals = self.runner, self.runner.space.state.open_goals
        restart(runner.run, ties.getrandbits(60))
        if not open_goals or not runner.decide():
            yield STUCK_AT_START if open_goals else SOLVED_AT_START
            return
        top = runner.ranker.top
        best = top.figures[runner.run.chosen, SCORE].round(6)
        yield from self._reasons(runner.run.chosen, "Chosen")
        rank(runner.ranker, runner.scorer, LOOKED_AT, np.inf)
        scores = top.figures[: top.count, SCORE].round(6)
        if tied := int((scores == best).sum()) - 1:
            others = "at least " * (tied + 1 == LOOKED_AT) + counted(tied, "other candidate")
            yield f"  Tied with {others}: the seed decides."
        levels, places = np.unique(scores, return_index=True)
        for place in places[levels < best][::-1][:RIVALS].tolist():
            yield ""
            yield from self._reasons(place, "Passed over")

    def _reasons(self, place: int, title: str) -> Iterator[str]:
        runner, features, top = self.runner, self.runner.features, self.runner.ranker.top
        *way, action = AtomList(runner.space.actions, self.macros.steps_of(top.rows[place]))
        yield f"{title}: {format_atom(action)}, which scores {top.figures[place, SCORE]:.2f}"
        if way:
            more = f" and {counted(len(way) - 1, 'more step')}" if len(way) > 1 else ""
            yield f"  It travels first, by {format_atom(way[0])}{more}."
        recall(top, place, features.candidate)
        for feature, weight in sorted(self._weights.items(), key=lambda rule: -abs(rule[1])):
            score_rows(features, runner.compile({feature: weight}), top.rows[place : place + 1], score := np.zeros(1))
            if score[0]:
                yield f"  {feature.text(weight, action[1:])}" + f" (here {score[0]:+.2f})" * bool(score[0] != weight)
