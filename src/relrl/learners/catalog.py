"""The learners by name, and how their options are sorted out."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from types import MappingProxyType
from typing import Any, NamedTuple

from relrl.base.errors import OptionError, quote, suggest
from relrl.base.options import Options, configure, parse_spec
from relrl.learners.families import AfterStates, Family, Gradient, Lambda, StateValues
from relrl.learners.protocol import Learner
from relrl.learners.rules import RULES
from relrl.regressors.catalog import REGRESSORS
from relrl.regressors.protocol import Learned
from relrl.worlds.games import Game, Player
from relrl.worlds.protocol import HasPublishedSettings, World, has_goal, tasks_of


class System(NamedTuple):
    family: Family
    regressor: str
    options: Mapping[str, object] = MappingProxyType({})
    others: tuple[str, ...] = ()
    """The other regressors that it can use."""


_OTHERS = ("kbr", "tg", "tilde", "trendi")


LEARNERS = {rule: System(Family(rule), "rib", others=_OTHERS) for rule in RULES} | {
    "td-lambda": System(Lambda(), "rib", others=_OTHERS),
    "state-td": System(StateValues(), "rib", {"distance": "colours"}, _OTHERS),
    "policy-gradient": System(Gradient(), "rules"),
    "rib-s": System(Family("sarsa"), "rib"),
    "rib-q": System(Family("q"), "rib"),
    "rib-rl": System(Family("backward"), "rib"),
    "q-rrl": System(Family("backward"), "tilde", {"p_learning": True}),
    "svrrl": System(AfterStates(), "tables", {"fit": "bayes"}),
    "svrrl-td": System(AfterStates(), "tables", {"fit": "td"}),
}
_LEARNER_FOR = {"rules": "policy-gradient", "tables": "svrrl-td"}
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
        if self.regressor not in (system.regressor, *system.others):
            fitting = [name for name, other in LEARNERS.items() if self.regressor in (other.regressor, *other.others)]
            raise OptionError(
                f"{self.learner} cannot use the regressor {self.regressor}. These can: {', '.join(fitting)}."
            )
        options = _options_of(self.family) | REGRESSORS[self.regressor]().settings.keys()
        for key in sorted(self.options.keys() - options):
            raise OptionError(f"{self.learner} has no option {quote(key)}.{suggest(key, options, listed=30)}")

    @property
    def family(self) -> Family:
        return LEARNERS[self.learner].family

    def settle(
        self, world: World, learned: Learned[Any] | None = None, earlier: str | None = None
    ) -> tuple[Any, Learned[Any]]:
        """The learner's settings for `world`, and `learned` (or an empty regressor) with the regressor's.

        `earlier` names the world that `learned` comes from.
        """
        published = world.published_settings(self.learner, earlier) if isinstance(world, HasPublishedSettings) else {}
        system = LEARNERS[self.learner]
        own, regressor = self._split({**(system.options if self.regressor == system.regressor else {}), **self.options})
        published_own, published_regressor = self._split(published)
        if self.family.values == "states" and regressor.get("distance") == "world":
            raise OptionError(
                f"a world's own distance is between actions, and {self.learner} values states. Use colours."
            )
        start = REGRESSORS[self.regressor]() if learned is None else learned
        settings = {**self.family.defaults(world, own), **published_own, **own}
        return configure(self.family.settings, settings, self.learner), start.adapted(
            world, regressor, published_regressor
        )

    def build(
        self, world: World, regressor: Any, settings: Any, seed: int, episodes: int = 0, against: Player | None = None
    ) -> Learner:
        if against is None:
            return self.family.learner(world, regressor, settings, seed, episodes)
        return self.family.learner_against(against, regressor, settings, seed, episodes)

    def _split(self, options: Options) -> tuple[dict[str, Any], dict[str, Any]]:
        """The learner's options, and the regressor's."""
        own = {key: value for key, value in options.items() if key in _options_of(self.family)}
        return own, {key: value for key, value in options.items() if key not in own}


def choose_recipe(world: World, learner: str | None, regressor: str | None, earlier: Recipe | None = None) -> Recipe:
    """The recipe for `name:key=value` specifications. What they leave open comes from `earlier`, or suits `world`."""
    regressor_name, regressor_options = parse_spec(regressor or "")
    by_rules = tasks_of(world) or not has_goal(world)
    suited = regressor_name or ("tables" if isinstance(world, Game) else "rules" if by_rules else "rib")
    name, options = parse_spec(learner or (earlier.learner if earlier else _LEARNER_FOR.get(suited, "backward")))
    options = {"lam" if key == "lambda" else key: value for key, value in (options | regressor_options).items()}
    for key in sorted(options.keys() & _EXPLORATION_OF.keys() & _options_of(_system(name).family)):
        options.setdefault("exploration", _EXPLORATION_OF[key])
    kept_regressor = earlier.regressor if earlier and earlier.regressor in _system(name).others else None
    regressor_name = regressor_name or kept_regressor or _system(name).regressor
    if earlier and earlier.regressor != regressor_name:
        raise OptionError(f"a model with the regressor {earlier.regressor} cannot carry on with {regressor_name}.")
    family = _system(name).family
    if earlier and earlier.family.values != family.values:
        raise OptionError(f"this model values {earlier.family.values}, and {name} {family.values}: it cannot carry on.")
    unusable = _options_of(earlier.family) - _options_of(family) if earlier else set()
    kept = {key: value for key, value in earlier.options.items() if key not in unusable} if earlier else {}
    return Recipe(name, regressor_name, kept | options)


def _system(learner: str) -> System:
    if learner not in LEARNERS:
        raise OptionError(f"unknown learner {quote(learner)}.{suggest(learner, LEARNERS)}")
    return LEARNERS[learner]


def _options_of(family: Family) -> set[str]:
    return {field.name for field in fields(family.settings)}
