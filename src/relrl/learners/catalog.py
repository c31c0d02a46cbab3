"""The learners by name, and how their options are sorted out."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from relrl.base.errors import OptionError, quote, suggest
from relrl.base.options import Options, configure, parse_spec
from relrl.learners.episodic import EpisodeLearner
from relrl.learners.rules import RULES
from relrl.learners.self_play import GameLearner
from relrl.learners.td import TdLearner, TdSettings
from relrl.regressors.catalog import REGRESSORS
from relrl.regressors.protocol import Learned
from relrl.worlds.games import Game, Player
from relrl.worlds.protocol import HasPublishedSettings, World

AFTER_STATES = "after-states"


class Learner(Protocol):
    episodes: int
    steps: int
    successes: int
    rewards: int

    def run_episode(self, world: Any) -> None: ...


class System(NamedTuple):
    rule: str
    regressor: str
    options: Mapping[str, object] = MappingProxyType({})


LEARNERS = {rule: System(rule, "rib") for rule in RULES} | {
    "rib-s": System("sarsa", "rib"),
    "rib-q": System("q", "rib"),
    "rib-rl": System("backward", "rib"),
    "svrrl": System(AFTER_STATES, "tables", {"fit": "bayes"}),
    "svrrl-td": System(AFTER_STATES, "tables", {"fit": "td"}),
}
_TD_OPTIONS = frozenset(field.name for field in fields(TdSettings))
_EXPLORATION_OF = dict.fromkeys(("epsilon", "min_epsilon"), "epsilon") | dict.fromkeys(
    ("temperature", "min_temperature"), "boltzmann"
)


@dataclass(frozen=True)
class Recipe:
    """What the user asked for. Defaults are not part of it, because they depend on the world."""

    learner: str
    regressor: str
    options: Options

    def __post_init__(self) -> None:
        system = _system(self.learner)
        if self.regressor not in REGRESSORS:
            raise OptionError(f"unknown regressor {quote(self.regressor)}.{suggest(self.regressor, REGRESSORS)}")
        if self.regressor != system.regressor:
            fitting = [name for name, other in LEARNERS.items() if other.regressor == self.regressor]
            raise OptionError(
                f"{self.learner} cannot use the regressor {self.regressor}. These can: {', '.join(fitting)}."
            )
        options = _TD_OPTIONS | REGRESSORS[self.regressor]().settings.keys()
        for key in sorted(self.options.keys() - options):
            raise OptionError(f"{self.learner} has no option {quote(key)}.{suggest(key, options, listed=30)}")

    def settle(
        self, world: World, learned: Learned[Any] | None = None, earlier: str | None = None
    ) -> tuple[TdSettings, Learned[Any]]:
        """The learner's settings for `world`, and `learned` (or an empty regressor) with the regressor's.

        `earlier` names the world that `learned` comes from.
        """
        system = LEARNERS[self.learner]
        published = world.published_settings(self.learner, earlier) if isinstance(world, HasPublishedSettings) else {}
        td, regressor = _split({**system.options, **self.options})
        published_td, published_regressor = _split(published)
        defaults = _after_state_defaults(world, td) if system.rule == AFTER_STATES else {}
        start = REGRESSORS[self.regressor]() if learned is None else learned
        settings = configure(TdSettings, defaults | published_td | td, self.learner)
        return settings, start.adapted(world, regressor, published_regressor)

    def build(
        self,
        world: World,
        regressor: Any,
        settings: TdSettings,
        seed: int,
        episodes: int = 0,
        against: Player | None = None,
    ) -> Learner:
        rule = LEARNERS[self.learner].rule
        if rule == AFTER_STATES and isinstance(world, Game):
            return GameLearner(regressor, settings, against, seed, episodes)
        if against is not None:
            raise OptionError("training against an opponent needs a game, and the learner svrrl or svrrl-td.")
        if rule == AFTER_STATES:
            return EpisodeLearner(regressor, settings, seed, episodes)
        return TdLearner(rule, regressor, settings, seed, episodes)


def choose_recipe(world: World, learner: str | None, regressor: str | None, earlier: Recipe | None = None) -> Recipe:
    """The recipe for `name:key=value` specifications. What they leave open comes from `earlier`, or suits `world`."""
    regressor_name, regressor_options = parse_spec(regressor or "")
    for_games = regressor_name == "tables" if regressor else isinstance(world, Game)
    name, options = parse_spec(learner or (earlier.learner if earlier else "svrrl-td" if for_games else "backward"))
    options |= regressor_options
    for key in sorted(options.keys() & _EXPLORATION_OF):
        options.setdefault("exploration", _EXPLORATION_OF[key])
    regressor_name = regressor_name or _system(name).regressor
    if earlier and earlier.regressor != regressor_name:
        raise OptionError(f"a model with the regressor {earlier.regressor} cannot carry on with {regressor_name}.")
    return Recipe(name, regressor_name, dict(earlier.options if earlier else {}) | options)


def _system(learner: str) -> System:
    if learner not in LEARNERS:
        raise OptionError(f"unknown learner {quote(learner)}.{suggest(learner, LEARNERS)}")
    return LEARNERS[learner]


def _after_state_defaults(world: World, given: Options) -> dict[str, Any]:
    """Where chance varies the positions, greedy play explores enough."""
    if not isinstance(world, Game):
        return {"min_epsilon": 0.1}
    if given.get("discount", 1) != 1 or given.get("max_steps"):
        raise OptionError("a game is played to its end and not discounted: leave out discount and max_steps.")
    if world.has_chance and "exploration" not in given:
        return {"discount": 1.0, "epsilon": 0.0, "min_epsilon": 0.0}
    return {"discount": 1.0, "min_epsilon": 0.1}


def _split(options: Options) -> tuple[dict[str, Any], dict[str, Any]]:
    """The learner's options, and the regressor's."""
    td = {key: value for key, value in options.items() if key in _TD_OPTIONS}
    return td, {key: value for key, value in options.items() if key not in td}
