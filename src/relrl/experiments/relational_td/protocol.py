"""The paper's experiments: section 5.1."""

from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from relrl.base.seeds import stream
from relrl.experiments.relational_td.world import SharedBlocks
from relrl.learners.catalog import Recipe
from relrl.policies.protocol import GreedyPolicy
from relrl.running.evaluation import Evaluation, evaluate

LEARNERS = ("rib-rl", "rib-q", "rib-s")
GOALS = {"stack": "stacking", "on": "on(a,b)"}
SIZES = (5, 6, 7, 9)
TRIALS = 20
EPISODES = 1000
TESTS = 10


class Task(NamedTuple):
    goal: str
    size: int
    goal_hidden: bool = False

    def __str__(self) -> str:
        return f"{GOALS[self.goal]} with {self.size} blocks"


TASKS = tuple(Task(goal, size) for goal in GOALS for size in SIZES)
HIDDEN = Task("on", 5, goal_hidden=True)


class Trial(NamedTuple):
    task: Task
    learner: str
    number: int
    episodes: int
    seed: int


class Checkpoint(NamedTuple):
    """Ten greedy tests after `episode` episodes of training."""

    episode: int
    mean_steps: float
    solved: float
    optimal: float
    fewest_steps: float
    prototypes: int


def plan(trials: int, episodes: int, seed: int) -> list[Trial]:
    """A task's trials are adjacent, so that a worker can keep that task's distances."""
    tasks = (*TASKS, HIDDEN)
    return [
        Trial(task, name, number, episodes, seed) for task in tasks for name in LEARNERS for number in range(trials)
    ]


def test_times(episodes: int) -> list[int]:
    """As in the paper, tests are closer together early on."""
    step = max(50, episodes // 20)
    times = (*range(0, 50, 5), *range(50, 100, 10), *range(100, episodes, step))
    return [time for time in times if time < episodes] + [episodes]


def run_trial(trial: Trial) -> list[Checkpoint]:
    """Trials with the same number have the same starts, in training and in tests, whichever the learner."""
    world = _world(trial.task)
    recipe = Recipe(trial.learner, "rib", {"goal": not trial.task.goal_hidden})
    settings, learned = recipe.settle(world)
    q = learned.regressor(world)
    seeds = stream(trial.seed, "trial", trial.task.goal, trial.task.size, trial.number)
    learner = recipe.build(world, q, settings, seeds.getrandbits(64))
    checkpoints = []
    for time in test_times(trial.episodes):
        for _ in learner.learn(world, time - learner.episodes):
            pass
        result = evaluate(GreedyPolicy(q), world, episodes=TESTS, seed=seeds.getrandbits(64))
        assert isinstance(result, Evaluation)
        fewest = fmean(test.fewest_steps or 0 for test in result.tests)
        checkpoints.append(Checkpoint(time, result.mean_steps, result.solved, result.optimal or 0.0, fewest, len(q)))
    return checkpoints


@lru_cache(maxsize=1)
def _world(task: Task) -> SharedBlocks:
    return SharedBlocks(task.size, task.goal)
