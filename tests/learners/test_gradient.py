from random import Random

import numpy as np
import pytest

import relrl
from benchmarks.domains import domain_file, write_problems
from relrl.features.expressions.feature import any_relaxed
from relrl.learners.gradient import compiled_collector
from relrl.learners.gradient.collectors import Case
from relrl.learners.gradient.episode_collector import EpisodeCollector
from relrl.learners.gradient.training_problems import TrainingProblem
from relrl.logic.queries import Literal
from relrl.planning.state_space import StateSpace
from relrl.policies.rules.scoring import Scorer
from tests import rule_twins
from tests.tasks_for_tests import from_text, small_problem
from tests.worlds_for_tests import Corridor, Gamble, NamedArms, NamedCells, Shortcut


def courier(examples, problems):
    return relrl.make(examples / "courier/domain.pddl", examples / "courier" / problems)


def check_first_step(collector, plain, options):
    """With one step an episode, the gradients' covariance is that of the features under the softmax policy."""
    pool, rng = collector.pool(), Random(0)
    weights = {feature: rng.uniform(-1, 1) for feature in rng.sample(pool.singles, 20)}
    columns, scorer = pool.columns([])[0], Scorer(weights, pool.actions, pool.index)
    gradients = collector.collect(Case(0, seed=1), scorer, columns, 3000).gradients
    chances = np.exp([plain.score(weights, *option) for option in options])
    features = np.array([[plain.score({feature: 1}, *option) for feature in pool.singles] for option in options])
    return gradients, (features - (chances := chances / chances.sum()) @ features), chances


def test_compiled_episodes_give_the_plain_gradient_plus_the_noise_of_their_references(tmp_path):
    problem = small_problem("orchard", tmp_path)
    task, collector = problem.task, compiled_collector.CompiledCollector([problem.task], (), max_steps=1, relaxed=False)
    collector.use([TrainingProblem(task, 1)])
    options = list(rule_twins.options(task, task.init))
    gradients, centred, chances = check_first_step(collector, rule_twins.Plain(task.init, task.goal, task), options)
    assert np.abs(gradients.mean(axis=0)).max() < 0.04
    assert (gradients**2).mean(axis=0) == pytest.approx(1.25 * chances @ centred**2, abs=0.04)


def test_episodes_of_any_world_give_the_plain_gradient():
    class Midway(Corridor):
        def start(self, rng):
            return super().start(rng) - {("at", "c0")} | {("at", "c1")}

    situation = (world := Midway(3)).begin(Random(0)).situation
    collector = EpisodeCollector(world, (), max_steps=1, discount=1, names=False, seed=0)
    plain = rule_twins.Plain(situation.state, [*map(Literal, situation.goal)])
    gradients, centred, chances = check_first_step(collector, plain, [(action,) for action in situation.actions])
    taken = np.array([np.abs(gradients - row).max(axis=1) < 1e-5 for row in centred])
    assert taken.any(axis=0).all()
    assert taken.mean(axis=1) == pytest.approx(chances, abs=0.04)


def test_rules_learned_on_eight_parcels_deliver_a_thousand(courier_model, examples):
    assert (courier_model.recipe.learner, courier_model.size <= 15) == ("policy-gradient", True)
    solution = relrl.solve(courier_model, courier(examples, "large/p2.pddl"), search=False)
    assert 2000 < solution.cost < 5000


def test_the_number_of_threads_changes_nothing(examples, monkeypatch):
    def weights(threads):
        monkeypatch.setattr(compiled_collector, "cores", lambda: threads)
        return relrl.train(courier(examples, "small"), episodes=1501, seed=4)

    assert weights(1) == (model := weights(3))
    assert (model.episodes, model.size > 2) == (1501, True)


def test_carrying_on_never_loses_what_was_learned(courier_model, examples):
    model = relrl.train(courier(examples, "small"), start_from=courier_model, episodes=50)
    assert model.episodes == courier_model.episodes + 50
    assert relrl.evaluate(model, courier(examples, "large/p1.pddl")).solved == 1


def test_a_policy_can_be_driven_step_by_step_and_interrupted(courier_model, examples):
    world, rng = courier(examples, "large/p1.pddl"), Random(0)
    policy, episode, steps = courier_model.policy(world), world.begin(rng), 0
    while episode.status is relrl.Status.RUNNING and steps < 1000:
        steps += 1
        situation = episode.situation
        episode.step(policy.choose(situation, rng) if steps % 25 else rng.choice(situation.actions))
    assert episode.status is relrl.Status.SUCCESS


def test_a_far_larger_problem_waits_until_the_policy_fails_it(examples):
    problems = [examples / "courier" / name for name in ("small", "large/p2.pddl")]
    model = relrl.train(relrl.make(examples / "courier/domain.pddl", *problems), episodes=500)
    assert model.learned == relrl.train(courier(examples, "small"), episodes=500).learned
    assert model.run.most_objects < 30


@pytest.mark.parametrize(
    "actions", ["", "(:action go :parameters (?a ?b) :precondition (at ?a) :effect (and (not (at ?a)) (at ?b)))"]
)
def test_a_problem_without_objects_or_actions_is_merely_unsolvable(actions, tmp_path):
    domain = f"(define (domain d) (:predicates (at ?a) (done)) {actions})"
    world = from_text(tmp_path, domain, "(define (problem p) (:domain d) (:init) (:goal (done)))")
    assert relrl.solve(relrl.train(world, episodes=200), world).failure.startswith("none exists")


def test_a_model_without_rules_is_saved_if_none_are_needed(tmp_path):
    domain = "(define (domain d) (:predicates (done)) (:action finish :effect (done)))"
    world = from_text(tmp_path, domain, "(define (problem p) (:domain d) (:init) (:goal (done)))")
    assert relrl.train(world, output=tmp_path / "model").run.saved


def test_the_relaxed_plan_is_used_where_neighbours_do_not_tell_and_has_a_fallback(tmp_path, monkeypatch):
    domain = domain_file("foundry")
    small = write_problems("foundry", tmp_path / "small", sorted([*range(1, 11)] * 5))
    model = relrl.train(relrl.make(domain, small), "policy-gradient:attempts=2", episodes=30_000)
    assert any_relaxed(model.learned.weights)
    assert "these rules apply instead" in model.explain()
    assert relrl.evaluate(model, relrl.make(domain, write_problems("foundry", tmp_path / "large", [40]))).solved == 1
    monkeypatch.setattr(StateSpace, "relaxed_plan", lambda *_: None)
    assert relrl.evaluate(model, relrl.make(domain, small)).solved > 0.8


@pytest.mark.parametrize(
    ("world", "least"),
    [(Gamble(100, -500), -450), (Shortcut(), 1), (Shortcut(0.05, -30), 1), (NamedCells(), -1.6), (NamedArms(), 0.45)],
)
def test_it_finds_the_best_expected_reward_in_a_python_world(world, least):
    model = relrl.train(world, "policy-gradient", episodes=10_000 if isinstance(world, NamedArms) else 4000)
    assert relrl.evaluate(model, world, episodes=1000).mean_reward >= least


def test_a_direction_learned_in_a_python_world_carries_over():
    model = relrl.train(Corridor(6), "policy-gradient", episodes=1000)
    assert relrl.evaluate(model, Corridor(200), episodes=2).mean_steps == 199


def test_rules_learned_on_five_blocks_are_optimal_on_twenty():
    model = relrl.train(relrl.make("blocks", size=5, goal="unstack"), "policy-gradient", episodes=2000)
    assert relrl.evaluate(model, relrl.make("blocks", size=20, goal="unstack"), episodes=20).optimal == 1


def test_a_domain_may_be_written_out_in_over_a_thousand_actions(tmp_path):
    actions = " ".join(f"(:action a{number} :effect (done))" for number in range(1001))
    world = from_text(
        tmp_path, f"(define (domain d) (:predicates (done)) {actions})", "(define (problem p) (:goal (done)))"
    )
    assert relrl.solve(relrl.train(world, episodes=16), world, search=False).steps == 1
