from random import Random

import numpy as np
import pytest

import relrl
from relrl.learners.gradient import training_problems
from relrl.learners.gradient.collectors import Case
from relrl.learners.gradient.compiled_collector import CompiledCollector
from relrl.learners.gradient.imitation import macro_plan
from relrl.learners.gradient.training_problems import TrainingProblem, TrainingProblems
from relrl.learners.gradient.trials import Trials
from relrl.planning.macro_actions import MacroActions
from relrl.planning.moves import moves_of
from relrl.planning.state_space import StateSpace
from relrl.policies.rules.rule_set import Rules
from relrl.search.brief_search import Searched
from tests import rule_twins
from tests.tasks_for_tests import SAFES, from_text, safes

ERRAND = """(define (problem p) (:domain courier) (:objects a b c - town v - van p - parcel)
  (:init (road a b) (road b a) (road b c) (road c b) (parked v a) (at p c)) (:goal (and (at p b) (parked v a))))"""
PLAN = [
    ("drive", "v", "a", "b"), ("drive", "v", "b", "c"), ("load", "p", "v", "c"),
    ("drive", "v", "c", "b"), ("unload", "p", "v", "b"), ("drive", "v", "b", "a"),
]  # fmt: skip


@pytest.fixture
def errand(examples):
    return relrl.make(examples / "courier/domain.pddl", ERRAND).members[0].task


def test_a_plan_keeps_only_the_moves_that_no_macro_action_makes(errand):
    space = StateSpace(errand)
    rows = macro_plan(MacroActions(space, moves_of(errand)), PLAN)
    assert [space.actions.atom(row) for row in rows.tolist()] == [PLAN[2], PLAN[4], PLAN[5]]


def test_a_taught_choice_has_the_plain_gradient(errand):
    collector = CompiledCollector([errand], (), 0, relaxed=False)
    collector.use([TrainingProblem(errand, 50, PLAN)])
    pool, rng = collector.pool(), Random(0)
    weights = {feature: rng.uniform(-1, 1) for feature in rng.sample(pool.singles, 20)}
    scorer, columns, practice = pool.scorer(weights), pool.columns([])[0], collector._practices[0]
    first_steps = [practice.follow_plan(scorer, columns, seed)[0] for seed in range(1000)]
    plain, options = rule_twins.Plain(errand.init, errand.goal, errand), list(rule_twins.options(errand, errand.init))
    chances = np.exp([plain.score(weights, *option) for option in options])
    features = np.array([[plain.score({feature: 1}, *option) for feature in pool.singles] for option in options])
    taught = features[[option[0] for option in options].index(PLAN[2])]
    assert np.mean(first_steps, axis=0) == pytest.approx(taught - chances @ features / chances.sum(), abs=0.04)


def test_a_problem_whose_episodes_keep_failing_is_searched_and_taught(tmp_path):
    task = from_text(tmp_path, SAFES, safes(1, 12)).members[0].task
    collector = CompiledCollector([task], (), 0, relaxed=False)
    collector.use([TrainingProblem(task, 50)])
    scorer, columns = collector.pool().scorer({}), collector.pool().columns([])[0]
    assert [len(collector.collect(Case(0, seed), scorer, columns, 8).taught) for seed in range(3)] == [0, 13, 13]


def test_what_random_play_never_solves_is_learned_from_one_problem(tmp_path, monkeypatch):
    world = from_text(tmp_path, SAFES, safes(6, 14))
    model = relrl.train(world, episodes=1000)
    assert relrl.solve(model, from_text(tmp_path, SAFES, safes(40, 12)), search=False).steps == 40 * 13
    monkeypatch.setattr(TrainingProblems, "begin_smaller", lambda *_: iter(()))
    monkeypatch.setattr(training_problems, "search_briefly", lambda *_: Searched(None, False))
    assert relrl.train(world, episodes=1000).run.successes == 0


def test_a_failed_trial_gives_the_states_where_goals_were_last_closed(tmp_path):
    [problem] = from_text(tmp_path, SAFES, safes(8, 1)).members
    trials = Trials(seed=0)
    list(trials.run(Rules(), [problem], 1))
    opened = sum(action[0] == "pull" for action in trials.failures[problem])
    assert (0 < opened < 8, trials.passed, trials.plans) == (True, None, {})
    assert [sum(atom[0] == "open" for atom in task.init) for task in trials.stuck()] == [*range(opened, 0, -3)][:2]


def test_growth_adds_what_the_policy_fails(examples):
    [large] = relrl.make(examples / "courier/domain.pddl", examples / "courier/large/p1.pddl").members
    list((problems := TrainingProblems([large], Random(0))).begin_smaller(1))
    before = set(problems.subproblems)
    list(problems.grow([large], [], fails=lambda problem: len(problem.task.goal) == 2))
    added = [len(problem.task.goal) for problem in problems.subproblems if problem not in before]
    assert 2 in added
    assert 1 not in added
    assert max(added) > max(len(problem.task.goal) for problem in before)
