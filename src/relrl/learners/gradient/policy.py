"""Weighted rules as a policy."""

from collections import deque
from random import Random

from relrl.base.arrays import Floats
from relrl.features.centred.conditions import Weights, conditions_in
from relrl.features.centred.lexicon import Lexicon
from relrl.learners.exploration import greedy
from relrl.logic.atoms import Atom, Situation, State
from relrl.logic.operators import Task
from relrl.regressors.rules import Rules
from relrl.regressors.rules.listed import Stage
from relrl.regressors.rules.runner import Runner, actions_of, lexicon_for
from relrl.regressors.rules.scoring import compile_rules


class RulePolicy:
    """Takes the best action, with ties broken at random.

    Where the situation has a task, it takes the best option instead, one step at a time, and avoids the states that
    it has led to. Shown a state other than the one that it led to, it starts afresh from there.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        listed = rules.reserve or rules.weights
        actions, lexicon = sorted({feature.action for feature in listed}), Lexicon([], conditions_in(listed))
        self._scorer = compile_rules(listed, actions, lexicon)
        self._stage = Stage(lexicon, actions, len(self._scorer.conditions))
        self._runner: Runner | None = None
        self._expected: State | None = None
        self._pending: deque[Atom] = deque()

    def take_runner(self, task: Task) -> Runner:
        """The rules on `task`, compiled. The policy forgets the run that it was on."""
        if self._runner is None or self._runner.task is not task:
            lexicon = lexicon_for(task, conditions_in([*self.rules.weights, *self.rules.reserve]))
            runner = Runner(task, lexicon)
            runner.use(compile_rules(self.weights_for(runner), actions_of(task), lexicon))
            self._runner = runner
        self._expected = None
        return self._runner

    def weights_for(self, runner: Runner) -> Weights:
        return self.rules.reserve if self.rules.reserve and not runner.relax() else self.rules.weights

    def values(self, situation: Situation) -> Floats:
        """A score for each of the situation's actions, taken by itself."""
        return self._stage.scores(self._scorer, self._stage.show(situation))

    def choose(self, situation: Situation, rng: Random) -> Atom:
        if situation.task is None:
            return situation.actions[greedy(self.values(situation).tolist(), rng)]
        task, runner = situation.task(), self._runner
        if runner is None or runner.task is not task or situation.state != self._expected:
            runner = self.take_runner(task)
            self._pending.clear()
            runner.start_from(situation.state, rng.getrandbits(60))
        if not self._pending:
            self._pending.extend(runner.step())
        if not self._pending:  # Every way on has been taken before.
            self._expected = None
            return rng.choice(situation.actions)
        action = self._pending.popleft()
        self._expected = task.successor(situation.state, action)
        return action
