"""Training a model."""

import math
import os
import signal
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from statistics import fmean

from relrl.base.clock import TimeLimit, now, seconds_left
from relrl.base.errors import RelrlError, counted, warn
from relrl.base.files import PathLike, check_output, has_content, unused_name
from relrl.base.kinds import RULES, kind_for
from relrl.base.options import as_list, require_range
from relrl.base.signals import deferring_signals
from relrl.learners.catalog import Recipe, choose_recipe
from relrl.learners.td.curriculum import Curriculum, require_stages
from relrl.models.model import Model, Run, as_model, require_savable
from relrl.running.contest import FEW_EPISODES, Contest, Entrant
from relrl.running.duels import Contestant, player_for
from relrl.worlds.arguments import as_world
from relrl.worlds.checker import check_users_world, shows_numbers
from relrl.worlds.game_search.opponents import players_of
from relrl.worlds.games import Game, require_game
from relrl.worlds.protocol import World, is_built_in, name_of, tasks_of
from relrl.worlds.walks import vocabulary_of, walking_once

DEFAULT_SECONDS = 60.0
_COUNTS = [attrgetter(f"agent.{name}") for name in ("steps", "successes", "rewards")]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped training. `model` is what had been learned, and `path` its file, if it was saved."""

    def __init__(self, model: Model, number: int, path: PathLike | None = None) -> None:
        super().__init__("training was interrupted; what it learned is in this exception's `model`")
        self.model = model
        self.signal = number
        self.path = path


@walking_once()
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

    `policy-gradient` has no default number of episodes, and stops early when it has finished. Where no learner is
    named and the world is a user's own, it may be tried against `backward`, and the better one is kept.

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
    recipes = recipes_for(world, learner, regressor, earlier, bool(smaller), episodes)
    most_episodes, most_seconds = budget(recipes[0], episodes, seconds)
    if output is not None:
        require_savable(recipes[0], output)
        check_output(output, kind_for(output), _opponents_file(world, against, earlier))
        recipes = recipes[:1] if kind_for(output) == RULES else recipes
    started = now()
    starts = (starting_model(world, recipe, seed, earlier, smaller) for recipe in recipes)
    contest, finished = Contest([_begin(start, world, against, smaller) for start in starts]), False

    def run(of: Entrant) -> Run:
        steps, successes, rewards = (sum(map(count, contest.entrants)) for count in _COUNTS)
        mean_return = fmean(of.agent.returns) if of.agent.returns else None
        counts = contest.episodes, steps, now() - started, successes, rewards, len(of.live)
        return Run(*counts, finished=finished, most_objects=of.agent.most_objects, mean_return=mean_return)

    def snapshot() -> Model:
        return replace(contest.leader.model(), run=run(contest.leader))

    limit = TimeLimit(most_seconds - (now() - started))
    with deferring_signals(limit.expire) as signals:
        try:
            with limit:
                with TimeLimit((1 - contest.leader.agent.closing_share) * seconds_left()):
                    for _ in contest.learn(world, most_episodes):
                        if progress:
                            progress(run(contest.active))
                    finished = contest.episodes < most_episodes
                contest.leader.agent.close()
        except KeyboardInterrupt:
            signals.append(signal.SIGINT)
        except Exception:
            if output is not None and contest.leader.agent.rewards and len(contest.leader.live):
                _rescue(snapshot(), unused_name(f"{output}.partial"))
            raise
        model, path = snapshot(), output
        if not (episodes == 0 or (finished and contest.leader.agent.successes > 0) or _has_learned(model)):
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


def recipes_for(
    world: World,
    learner: str | None,
    regressor: str | None,
    earlier: Model | None,
    has_curriculum: bool,
    episodes: int | None,
) -> list[Recipe]:
    """One, or two for a contest. A curriculum is for the TD learners, so it makes one of them the default."""
    is_open = not (learner or regressor or earlier)
    if is_open and has_curriculum:
        return [choose_recipe(world, None, "rib")]
    is_own = not (is_built_in(world) or isinstance(world, Game) or tasks_of(world))
    if is_open and is_own and (episodes is None or episodes > FEW_EPISODES) and not shows_numbers(world):
        return [choose_recipe(world, None, each) for each in ("rules", "rib")]
    return [choose_recipe(world, learner, regressor, earlier.recipe if earlier else None)]


def _begin(start: Model, world: World, against: "Contestant | None", curriculum: list[World]) -> Entrant:
    opponent = None if against is None else player_for(require_game(world), against)
    if curriculum:
        course = Curriculum(curriculum, start.recipe.family, start.learning, start.learned, start.seed, start.episodes)
        return Entrant(start, course, course, course.knowledge)
    live = start.learned.regressor(world)
    agent = start.recipe.build(world, live, start.learning, start.seed, start.episodes, opponent)
    return Entrant(start, agent, live, partial(start.learned.snapshot, live))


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
