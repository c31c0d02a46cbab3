"""The learners by name, and how their options are sorted out."""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from relrl.base.errors import OptionError, quote, suggest
from relrl.base.options import Options, configure, parse_spec
from relrl.learners.rules import RULES
from relrl.learners.td import TdSettings
from relrl.regressors.catalog import DEFAULT_REGRESSOR, REGRESSORS
from relrl.regressors.protocol import Learned
from relrl.worlds.protocol import HasPublishedSettings, World


class System(NamedTuple):
    rule: str
    regressor: str | None = None
    """A published system fixes its regressor."""


LEARNERS = {rule: System(rule) for rule in RULES} | {
    "rib-s": System("sarsa", "rib"),
    "rib-q": System("q", "rib"),
    "rib-rl": System("backward", "rib"),
}
DEFAULT_LEARNER = "backward"
_TD_OPTIONS = frozenset(field.name for field in fields(TdSettings))
_EXPLORATION_OF = {
    "epsilon": "epsilon",
    "min_epsilon": "epsilon",
    "temperature": "boltzmann",
    "min_temperature": "boltzmann",
}


@dataclass(frozen=True)
class Recipe:
    """What the user asked for. Defaults are not part of it, because they depend on the world."""

    learner: str
    regressor: str
    options: Options

    def __post_init__(self) -> None:
        for kind, name, known in (
            ("learner", self.learner, LEARNERS),
            ("regressor", self.regressor, REGRESSORS),
        ):
            if name not in known:
                raise OptionError(f"unknown {kind} {quote(name)}.{suggest(name, known)}")
        if LEARNERS[self.learner].regressor not in (None, self.regressor):
            raise OptionError(f"{self.learner} has its own regressor. Use the rule {self.rule} with another one.")
        options = _TD_OPTIONS | REGRESSORS[self.regressor]().settings.keys()
        for key in self.options.keys() - options:
            raise OptionError(f"{self.learner} has no option {quote(key)}.{suggest(key, options, listed=30)}")

    @property
    def rule(self) -> str:
        return LEARNERS[self.learner].rule

    def amended(self, learner: str | None, regressor: str | None) -> "Recipe":
        """This recipe with `name:key=value` specifications laid over it."""
        learner_name, options = parse_spec(learner or self.learner)
        regressor_name, regressor_options = parse_spec(regressor or self.regressor)
        options |= regressor_options
        for key in sorted(options.keys() & _EXPLORATION_OF):
            options.setdefault("exploration", _EXPLORATION_OF[key])
        return Recipe(learner_name, regressor_name, dict(self.options) | options)

    def settle(self, world: World, learned: Learned | None = None) -> tuple[TdSettings, Learned]:
        """The learner's settings for `world`, and `learned` (or an empty regressor) with the regressor's."""
        published = world.published_settings(self.learner) if isinstance(world, HasPublishedSettings) else {}
        td, regressor = _split(self.options)
        published_td, published_regressor = _split(published)
        start = REGRESSORS[self.regressor]() if learned is None else learned
        return configure(TdSettings, published_td | td, self.learner), start.adapted(
            world, regressor, published_regressor
        )


DEFAULT_RECIPE = Recipe(DEFAULT_LEARNER, DEFAULT_REGRESSOR, {})


def _split(options: Options) -> tuple[dict[str, Any], dict[str, Any]]:
    """The learner's options, and the regressor's."""
    td = {key: value for key, value in options.items() if key in _TD_OPTIONS}
    return td, {key: value for key, value in options.items() if key not in td}
