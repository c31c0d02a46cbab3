"""Rules in one planning problem, compiled and over macro-actions."""

from collections.abc import Callable, Generator, Iterator, Sequence
from functools import cached_property
from itertools import islice
from random import Random

import numpy as np

from relrl.base.arrays import Floats, Ints
from relrl.base.clock import checkpoint
from relrl.base.errors import counted
from relrl.features.expressions.feature import Feature, Weights
from relrl.logic.atoms import Atom, State, format_atom
from relrl.logic.symbols import AtomList
from relrl.planning.macro_actions import MacroActions
from relrl.planning.successors import Successors, successors_by
from relrl.policies.bound import BoundPolicy, no_choice
from relrl.policies.protocol import RIVALS, Policy
from relrl.policies.rules.agenda import agendas_of, follow_agenda, set_wanted
from relrl.policies.rules.branch_and_bound import rank
from relrl.policies.rules.ranker import FIRST_ROOM
from relrl.policies.rules.runner import Runner
from relrl.policies.rules.runs import SOLVED, STUCK, commit, restart
from relrl.policies.rules.scoring import Scorer
from relrl.policies.rules.top_k import SCORE
from relrl.search.tree import ANY
from relrl.worlds.protocol import Status, World

VARIATIONS = 8
WANDERING = 0.02


class BoundRules(BoundPolicy):
    def __init__(
        self, policy: Policy, world: World, runner: Runner, weights: Weights, return_to: Callable[[State, int], None]
    ) -> None:
        super().__init__(policy.choose, policy.values, policy.account, world)
        self.runner, self._weights, self._return_to = runner, weights, return_to
        self._agenda: Sequence[int] = ()

    def run(self, luck: Random, ties: Random, max_steps: int | None) -> None:
        """Luck and rewards are left to the world."""
        task = self.runner.task
        if task.has_luck or task.has_rewards:
            super().run(luck, ties, max_steps)
        else:
            for _ in self._go(ties, max_steps):
                self.reward = task.goal_reward * (self.status is Status.SUCCESS and self.steps > 0)

    def pursue(self, ties: Random, max_steps: int | None) -> Iterator[int | None]:
        self.runner.rewind(for_plan=True)
        return self._go_by_agenda(ties, max_steps) if self._agenda else self._go(ties, max_steps)

    def _go(self, ties: Random, max_steps: int | None) -> Iterator[int]:
        """The problem's own step limit is a guess from its size, which a run that keeps closing goals outgrows."""
        run, self.max_steps = self.runner.run, max_steps or self.problem.max_steps
        for status in self.runner.go(self.max_steps, ties.getrandbits(60), 0 if max_steps else self.max_steps // 10):
            self.steps = min(run.steps, max_steps or run.steps)
            self.status = {SOLVED: Status.SUCCESS, STUCK: Status.FAILURE}.get(status, Status.RUNNING)
            yield run.fewest_open

    def _go_by_agenda(self, ties: Random, max_steps: int | None) -> Iterator[int]:
        for left in follow_agenda(self.runner, self._agenda, self._weights, ties, max_steps or 2**62):
            self.steps, self.status = self.runner.run.steps, Status.RUNNING if left else Status.SUCCESS
            yield left

    def plan(self) -> Sequence[Atom]:
        return self.runner.plan()

    @property
    def has_wandered(self) -> bool:
        return self.runner.run.turned_down > WANDERING * self.runner.run.decisions

    def variations(self, rng: Random) -> Generator[None, None, None]:
        """Each action's score is shifted at random: training leaves open the order of near equals.

        Or the goals are shown one at a time. That makes longer plans, so it comes first only where they form chains.
        """
        runner, weights, scorer = self.runner, self._weights, self.runner.scorer
        agendas, without = agendas_of(runner.space.state), [list[int]()] * VARIATIONS
        try:
            for agenda in agendas + without if len(agendas) > 1 else without + agendas:
                biases = () if agenda else (Feature(operator.action) for operator in runner.task.operators)
                runner.use(runner.compile({**weights, **{bias: weights.get(bias, 0) + rng.gauss() for bias in biases}}))
                set_wanted(runner, self._agenda, True)
                self._agenda = agenda
                yield
        finally:
            runner.use(scorer)
            set_wanted(runner, self._agenda, True)
            self._agenda = ()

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

    def explain(self, luck: Random, ties: Random, step: int) -> Iterator[str]:
        """The macro-action that the step belongs to, with the rules that score it. Under chance, it is chosen anew."""
        runner, run = self.runner, self.runner.run
        if runner.task.has_luck:
            if not (rollout := (yield from self._walk(luck, ties, step))):
                return
            self._return_to(rollout.episode.situation.state, ties.getrandbits(60))
        else:
            runner.rewind(for_plan=not runner.task.has_rewards)
            restart(run, ties.getrandbits(60))
        while (is_open := runner.space.state.open_goals) and runner.decide():
            if runner.task.has_luck or run.steps + runner.space.length >= step:
                if run.steps:
                    yield f"After {counted(run.steps, 'step')}, with {counted(is_open, 'goal')} open:"
                yield from self._rivals()
                return
            checkpoint()
            commit(run)
        yield no_choice(run.steps, not is_open)

    def _rivals(self) -> Iterator[str]:
        parts, chosen = self.runner.contributions()
        scores = parts.sum(axis=1).round(6)
        yield from self._reasons(chosen, parts, "Chosen")
        if tied := int((scores == scores[chosen]).sum()) - 1:
            others = "at least " * (tied + 1 == FIRST_ROOM) + counted(tied, "other candidate")
            yield f"  Tied with {others}: the seed decides."
        if higher := int((scores > scores[chosen]).sum()):
            yield f"  {counted(higher, 'candidate')} scored more, but cannot be done or would lead back."
        levels, places = np.unique(scores, return_index=True)
        lower = places[levels < scores[chosen]][::-1].tolist()
        for place in islice((each for each in lower if self.macros.attempt(self.runner.ranker.top.rows[each])), RIVALS):
            yield ""
            yield from self._reasons(place, parts, "Passed over")

    def _reasons(self, place: int, parts: Floats, title: str) -> Iterator[str]:
        runner = self.runner
        *way, action = AtomList(runner.space.actions, self.macros.steps_of(runner.ranker.top.rows[place]))
        yield f"{title}: {format_atom(action)}, which scores {parts[place].sum():.2f}"
        if way:
            more = f" and {counted(len(way) - 1, 'more step')}" if len(way) > 1 else ""
            yield f"  It travels first, by {format_atom(way[0])}{more}."
        yield from reasons_for(action, runner.scorer, self._weights, parts[place])


def reasons_for(action: Atom, scorer: Scorer, weights: Weights, parts: Floats) -> Iterator[str]:
    """The rules that add to the action's score, the strongest first, with its objects for their variables."""
    for feature, part in sorted(zip(scorer.rules, parts, strict=True), key=lambda pair: -abs(weights[pair[0]])):
        if part:
            yield f"  {feature.text(weights[feature], action[1:])}" + f" (here {part:+.2f})" * bool(
                part != weights[feature]
            )
