"""Why a model chooses what it does at some step, and how much each of its rules matters."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from relrl.base.errors import IllegalActionError, OptionError, counted, quote
from relrl.base.files import PathLike
from relrl.base.options import require_range
from relrl.base.seeds import stream
from relrl.learners.gradient.learner import importance_in
from relrl.models.model import Model, as_model
from relrl.policies.rules.rule_set import Rules
from relrl.worlds.arguments import as_world
from relrl.worlds.checker import check_users_world
from relrl.worlds.games import Game, Match
from relrl.worlds.pddl.problem_world import ProblemWorld
from relrl.worlds.protocol import HasProblems, World


def explain_choice(
    model: Model | PathLike,
    world: World | PathLike,
    *,
    step: int = 1,
    seed: int = 0,
    position: Match | Sequence[str] | None = None,
) -> str:
    """The choice at that step of the run that `solve` or `evaluate` begins with, its reasons, and its nearest rivals.

    In a game, the model plays both sides up to that step. It begins at a `position`: a match, or the moves to it.
    """
    require_range("step", step, 1)
    model, world = as_model(model), as_world(world)
    if isinstance(world, Game):
        return "\n".join(_in_game(model, world, step, seed, position or ()))
    if position is not None:
        raise OptionError("moves and positions are for games. Give a step instead.")
    if isinstance(world, HasProblems):
        if len(world.problems) != 1:
            raise OptionError("a choice is explained in one problem. For several, ask for the rules' importance.")
        [world] = world.problems.values()
    check_users_world(world)
    policy, luck = model.policy(world), stream(seed, "test", 0)
    start = world.drawn(luck) if isinstance(world, ProblemWorld) else world
    return "\n".join(policy.bind(start).explain(luck, stream(seed, "ties", 0), step))


def _in_game(model: Model, game: Game, step: int, seed: int, position: Match | Sequence[str]) -> Iterator[str]:
    """The seed gives the luck that it does in `relrl play`."""
    player, rng = model.player(game), stream(seed, "play")
    match = game.new_match(rng.getrandbits(63)) if isinstance(position, Sequence) else position
    if isinstance(position, str) or (match is position and step > 1):
        raise OptionError("position takes a list of moves; or a match, which is explained as it stands.")
    for number, text in enumerate(position if isinstance(position, Sequence) else (), start=1):
        if match.result is not None:
            raise OptionError(f"the game is over after {counted(number - 1, 'move')}.")
        try:
            match.play(match.find(text))
        except IllegalActionError as error:
            raise OptionError(f"move {number}, {quote(text)}, is not legal: {error}") from None
    for _ in range(step - 1):
        if match.result is None:
            match.play(player.move(match, rng))
    yield match.picture(match.mover)
    yield ""
    yield from player.explain(match, player.move(match, rng)) if match.result is None else ["The game is over."]


def weigh_rules(model: Model | PathLike, world: World | PathLike, *, seed: int = 0) -> Model:
    """The same model, whose `explain` says how much each rule matters in this world."""
    model, world = as_model(model), as_world(world)
    if not isinstance(rules := model.learned, Rules):
        raise OptionError(f"only rules have an importance, and this model is of {model.recipe.learner}.")
    check_users_world(world)
    model.require_fit(world)
    return replace(model, learned=replace(rules, importance=importance_in(world, rules, model.learning, seed)))
