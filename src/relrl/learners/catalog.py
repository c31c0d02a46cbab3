"""The learners by name, and how their options are sorted out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from types import MappingProxyType
from typing import Any, NamedTuple

from relrl.base.errors import OptionError, quote, suggest
from relrl.base.options import Options, configure, parse_spec
from relrl.learners.families import AfterStates, Family, Gradient, Lambda, Qlarc, StateValues
from relrl.learners.protocol import Learner
from relrl.learners.representations import regressor_named
from relrl.learners.td.rules import RULES
from relrl.regressors.protocol import Learned
from relrl.worlds.checker import is_about_rewards, shows_numbers
from relrl.worlds.games import Game, Player
from relrl.worlds.protocol import HasPublishedSettings, World, declares_chance, name_of, tasks_of


class System(NamedTuple):
    family: Family
    regressor: str
    options: Mapping[str, object] = MappingProxyType({})
    general: bool = False
    """Whether it can use any regressor that learns from targets."""

    def can_use(self, regressor: str) -> bool:
        return regressor == self.regressor or (self.general and regressor not in _LEARNER_FOR)


LEARNERS = {rule: System(Family(rule), "rib", general=True) for rule in RULES} | {
    "td-lambda": System(Lambda(), "rib", general=True),
    "state-td": System(StateValues(), "rib", {"distance": "colours"}, general=True),
    "qlarc": System(Qlarc(), "rib", {"distance": "colours"}, general=True),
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
        settings = regressor_named(self.regressor)().settings
        if not system.can_use(self.regressor):
            fitting = [name for name, other in LEARNERS.items() if other.can_use(self.regressor)]
            raise OptionError(
                f"{self.learner} cannot use the regressor {self.regressor}. These can: {', '.join(fitting)}."
            )
        for key in sorted(_options_of(self.family) & settings.keys()):
            raise OptionError(f"{self.regressor} and {self.learner} both have an option {quote(key)}. Rename it.")
        options = _options_of(self.family) | settings.keys()
        for key in sorted(self.options.keys() - options):
            raise OptionError(f"{self.learner} has no option {quote(key)}.{suggest(key, options, listed=30)}")

    @property
    def family(self) -> Family:
        return LEARNERS[self.learner].family

    def untrained(self) -> Learned[Any]:
        learned: Learned[Any] = self.family.untrained(regressor_named(self.regressor)())
        return learned

    def settle(
        self, world: World, learned: Learned[Any] | None = None, earlier: str | None = None, also: Sequence[World] = ()
    ) -> tuple[Any, Learned[Any]]:
        """The learner's settings for `world`, and `learned` (or an empty regressor) with the regressor's.

        `earlier` names the world that `learned` comes from. The settings must `also` be sound in some other worlds.
        """
        published = self._published(world, earlier)
        if any(self._published(other, name_of(world)) != published for other in also):
            published = {}
        system = LEARNERS[self.learner]
        own, regressor = self._split({**(system.options if self.regressor == system.regressor else {}), **self.options})
        published_own, published_regressor = self._split(published)
        for each in (world, *also):
            self.family.require_fit(each, regressor)
            self._require_use_of_numbers(each)
        start = self.untrained() if learned is None else learned
        discount = getattr(world, "declared_discount", 1)
        declared = {"discount": discount} if discount < 1 else {}
        settings = {**self.family.defaults(world, own), **declared, **published_own, **own}
        return configure(self.family.settings, settings, self.learner), start.adapted(
            world, regressor, published_regressor
        )

    def _require_use_of_numbers(self, world: World) -> None:
        if not getattr(regressor_named(self.regressor), "uses_numbers", False) and shows_numbers(world):
            raise OptionError(
                f"{name_of(world)} has numbers, and the regressor {self.regressor} cannot use them: it would take 3 "
                "and 4 for unrelated names. Use the learner policy-gradient, or describe the numbers by atoms."
            )

    def require_curriculum(self, world: World) -> None:
        if isinstance(world, Game):
            raise OptionError(
                f"a curriculum is over the sizes of a world, and {name_of(world)} is a game. Leave it out."
            )
        if not self.family.takes_curriculum:
            raise OptionError(
                f"{self.learner} takes no curriculum. Leave it out, or use a TD learner such as backward, q or q-rrl. "
                "policy-gradient goes from small problems to large ones by itself."
            )

    def build(
        self, world: World, regressor: Any, settings: Any, seed: int, episodes: int = 0, against: Player | None = None
    ) -> Learner:
        if against is None:
            return self.family.learner(world, regressor, settings, seed, episodes)
        return self.family.learner_against(against, regressor, settings, seed, episodes)

    def _published(self, world: World, earlier: str | None) -> Options:
        """A paper's settings may keep the best that has happened, so the world's own class must vouch for them.

        A wrapper that only hands attributes on to such a world may have added chance to it.
        """
        vouches = hasattr(type(world), "published_settings") and not declares_chance(world)
        if vouches and isinstance(world, HasPublishedSettings):
            return world.published_settings(self.learner, earlier)
        return {}

    def _split(self, options: Options) -> tuple[dict[str, Any], dict[str, Any]]:
        """The learner's options, and the regressor's."""
        own = {key: value for key, value in options.items() if key in _options_of(self.family)}
        return own, {key: value for key, value in options.items() if key not in own}


def choose_recipe(world: World, learner: str | None, regressor: str | None, earlier: Recipe | None = None) -> Recipe:
    """The recipe for `name:key=value` specifications. What they leave open comes from `earlier`, or suits `world`."""
    regressor_name, regressor_options = parse_spec(regressor or "")
    is_open = not (learner or regressor or earlier)
    by_rules = is_open and (tasks_of(world) or is_about_rewards(world) or shows_numbers(world))
    suited = regressor_name or ("tables" if isinstance(world, Game) else "rules" if by_rules else "rib")
    name, options = parse_spec(learner or (earlier.learner if earlier else _LEARNER_FOR.get(suited, "backward")))
    options |= regressor_options
    if "lambda" in options and "lam" in _options_of(_system(name).family):
        options["lam"] = options.pop("lambda")
    for key in sorted(options.keys() & _EXPLORATION_OF.keys() & _options_of(_system(name).family)):
        options.setdefault("exploration", _EXPLORATION_OF[key])
    kept_regressor = earlier.regressor if earlier and _system(name).can_use(earlier.regressor) else None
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
