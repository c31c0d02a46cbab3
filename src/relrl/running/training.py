"""Training a model."""

import math
import os
import signal
from collections.abc import Callable, Sequence, Sized
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any

from relrl.base.clock import TimeLimit, now, seconds_left
from relrl.base.errors import RelrlError, counted, warn
from relrl.base.files import PathLike, check_output, has_content, unused_name
from relrl.base.kinds import kind_for
from relrl.base.options import as_list, require_range
from relrl.base.signals import deferring_signals
from relrl.learners.catalog import Recipe, choose_recipe
from relrl.learners.protocol import Learner
from relrl.learners.td.curriculum import Curriculum, require_stages
from relrl.models.model import Model, Run, as_model, require_savable
from relrl.regressors.protocol import Learned
from relrl.running.duels import Contestant, player_for
from relrl.worlds.arguments import as_world
from relrl.worlds.checker import check_users_world
from relrl.worlds.game_search.opponents import players_of
from relrl.worlds.games import require_game
from relrl.worlds.protocol import World, name_of
from relrl.worlds.walks import vocabulary_of

DEFAULT_SECONDS = 60.0


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped training. `model` is what had been learned, and `path` its file, if it was saved."""

    def __init__(self, model: Model, number: int, path: PathLike | None = None) -> None:
        super().__init__("training was interrupted; what it learned is in this exception's `model`")
        self.model = model
        self.signal = number
        self.path = path


def train(
    world: World | PathLike,
    learner: str | None = None,
    regressor: str | None = None,
    *,
    episodes: int | None = None,
    seconds: float | None = None,
    seed: int | None = None,
    start_from: Model | PathLike | None = None,
    against: "Contestant | None" = None,
    output: PathLike | None = None,
    progress: Callable[[Run], None] | None = None,
    curriculum: Sequence[World | PathLike] = (),
) -> Model:
    """Learn from reward until `episodes` or `seconds` are used up; with neither, 1000 episodes or 60 seconds.

    `policy-gradient` has no default number of episodes, and stops early when it has finished.

    `learner` and `regressor` are names with options, as in `rib-q:discount=0.9`. `start_from` is a model to
    carry on from, with its learner, options and seed unless others are given. A game is learned by self-play, or
    `against` an opponent. The model is saved to `output`, unless nothing was learned. An interrupted run
    replaces no file: if `output` exists, it saves to `output.partial`. `progress`
    is called after each episode, or each round of them. `curriculum` lists smaller worlds that a TD learner takes
    first, in their order. The budget is shared evenly, and what a larger world would undo is not kept.
    """
    world, smaller = as_world(world), [as_world(each) for each in as_list(curriculum)]
    earlier = None if start_from is None else as_model(start_from)
    if earlier is not None:
        world, *smaller = (_in_spellings_of(earlier, each) for each in (world, *smaller))
    recipe = recipe_for(world, learner, regressor, earlier, bool(smaller))
    most_episodes, most_seconds = budget(recipe, episodes, seconds)
    if output is not None:
        require_savable(recipe, output)
        check_output(output, kind_for(output), _opponents_file(world, against, earlier))
    started = now()
    start = starting_model(world, recipe, seed, earlier, smaller)
    agent, live, knowledge = _begin(start, world, against, smaller)

    finished = False

    def run() -> Run:
        counts = agent.episodes - start.episodes, agent.steps, now() - started, agent.successes, agent.rewards
        mean_return = fmean(agent.returns) if agent.returns else None
        return Run(*counts, len(live), finished=finished, most_objects=agent.most_objects, mean_return=mean_return)

    def snapshot() -> Model:
        return replace(start, learned=knowledge(), episodes=agent.episodes, steps=start.steps + agent.steps, run=run())

    limit = TimeLimit(most_seconds - run().seconds)
    with deferring_signals(limit.expire) as signals:
        try:
            with limit:
                with TimeLimit((1 - agent.closing_share) * seconds_left()):
                    for _ in agent.learn(world, most_episodes):
                        if progress:
                            progress(run())
                    finished = run().episodes < most_episodes
                agent.close()
        except KeyboardInterrupt:
            signals.append(signal.SIGINT)
        except Exception:
            if output is not None and agent.rewards and len(live):
                _rescue(snapshot(), unused_name(f"{output}.partial"))
            raise
        model, path = snapshot(), output
        if not (episodes == 0 or (finished and agent.successes > 0) or _has_learned(model)):
            path = None
        elif signals and output is not None and has_content(output):
            path = unused_name(f"{output}.partial")
        if path is not None:
            model.save(path)
            assert model.run is not None
            model = replace(model, run=model.run._replace(saved=path is output))
    if signals:
        raise Interrupted(model, signals[0], path)
    return model


def _in_spellings_of(model: Model, world: World) -> World:
    """The goals that the model has learned as written stay so. Any other is there to be learned."""
    if model.vocabulary.spellings and (read_by := getattr(world, "read_by", None)):
        world = read_by(model.vocabulary | vocabulary_of(world))
    return world


def recipe_for(
    world: World, learner: str | None, regressor: str | None, earlier: Model | None, has_curriculum: bool
) -> Recipe:
    """A curriculum is for the TD learners, so it makes one of them the default."""
    if has_curriculum and not (learner or regressor or earlier):
        regressor = "rib"
    return choose_recipe(world, learner, regressor, earlier.recipe if earlier else None)


def _begin(
    start: Model, world: World, against: "Contestant | None", curriculum: list[World]
) -> tuple[Learner, Sized, Callable[[], Learned[Any]]]:
    """The learner, what grows as it learns, and a way to get what it knows."""
    opponent = None if against is None else player_for(require_game(world), against)
    if curriculum:
        course = Curriculum(curriculum, start.recipe.family, start.learning, start.learned, start.seed, start.episodes)
        return course, course, course.knowledge
    live = start.learned.regressor(world)
    agent = start.recipe.build(world, live, start.learning, start.seed, start.episodes, opponent)
    return agent, live, partial(start.learned.snapshot, live)


def _opponents_file(world: World, against: "Contestant | None", earlier: Model | None) -> list[PathLike]:
    """Empty where the opponent is the model that is carried on, since that may be done in place."""
    if not isinstance(against, str | os.PathLike) or against in players_of(require_game(world)):
        return []
    return [against] if has_content(against) and as_model(against) != earlier else []


def _rescue(model: Model, path: str) -> None:
    """A failure here must not hide the one that ended training."""
    try:
        model.save(path)
    except RelrlError as error:
        warn(f"Training failed, and what it had learned could not be saved: {error}")
    else:
        warn(f"Training failed. What it had learned is in {path}")


def _has_learned(model: Model) -> bool:
    """If its run learned nothing, a warning says why."""
    run = model.run
    assert run is not None
    if not run.steps:
        warn("Training never saw a reward: it took no step. Time ran out, or each episode was over at once.")
    elif not run.rewards:
        warn(
            f"Training never saw a {model.recipe.family.learns_from} in {counted(run.steps, 'step')}, "
            "so it learned nothing. Start on smaller problems, allow more steps or time, "
            "and check that the goal can be reached."
        )
    elif not run.size:
        warn("Training stopped before it had learned anything.")
    return bool(run.rewards and run.size)


def budget(recipe: Recipe, episodes: int | None, seconds: float | None) -> tuple[float, float]:
    """The most episodes and seconds that training may take."""
    require_range("episodes", episodes, 0)
    require_range("seconds", seconds, 0)
    if episodes is None and seconds is None:
        return recipe.family.default_episodes, DEFAULT_SECONDS
    return math.inf if episodes is None else episodes, math.inf if seconds is None else seconds


def starting_model(
    world: World, recipe: Recipe, seed: int | None, earlier: Model | None, curriculum: Sequence[World] = ()
) -> Model:
    """The model before this run's first episode."""
    check_users_world(world)
    vocabulary = vocabulary_of(world)
    if curriculum:
        recipe.require_curriculum(world)
        require_stages(curriculum, world)
    if earlier is None:
        settled = recipe.settle(world, also=curriculum)
        return Model(recipe, *settled, name_of(world), vocabulary, seed or 0, episodes=0, steps=0)
    earlier.require_fit(world)
    learning, learned = recipe.settle(world, earlier.learned, earlier.world, curriculum)
    if "discount" not in recipe.options and not earlier.source:
        learning = replace(learning, discount=earlier.learning.discount)  # The values mean nothing under another.
    vocabulary = earlier.vocabulary | vocabulary
    seed = earlier.seed if seed is None else seed
    return Model(recipe, learning, learned, name_of(world), vocabulary, seed, earlier.episodes, earlier.steps)
