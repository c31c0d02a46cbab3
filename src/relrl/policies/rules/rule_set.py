"""What policy gradient has learned: a weight for each of a few features. This is what is saved and explained."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from string import ascii_lowercase
from typing import Any, Self

from relrl.base.options import Options
from relrl.features.expressions.feature import Weights, any_relaxed, factors_in
from relrl.features.expressions.storage import pack_rules, unpack_rules
from relrl.logic.atoms import Action, format_atom
from relrl.logic.vocabulary import Named
from relrl.regressors.protocol import Arrays, Configured, Packed
from relrl.worlds.protocol import World, tasks_of


@dataclass(frozen=True)
class RuleSettings:
    names: bool = False
    """Whether rules may name any object, and not only the world's constants."""


@dataclass
class RuleBook:
    """The best rules so far, while training goes on."""

    weights: Weights
    plain: Weights
    """The best of those that do without the relaxed plan."""
    names: bool

    @property
    def fallback(self) -> Weights:
        return self.plain if any_relaxed(self.weights) else {}

    def __len__(self) -> int:
        return len(self.weights) + len(self.fallback)

    def rules(self) -> "Rules":
        return Rules(weights=self.weights, fallback=self.fallback)


@dataclass(frozen=True)
class Rules(Configured):
    name = "rules"
    config: RuleSettings = field(default_factory=RuleSettings)
    weights: Weights = field(default_factory=dict, repr=False)
    fallback: Weights = field(default_factory=dict, repr=False)
    """If the rules ask about the relaxed plan: those for a problem that is too large to have one."""
    parameters: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)
    """What the domain calls each action's arguments."""
    unit = "rule"

    def __len__(self) -> int:
        return len(self.weights) + len(self.fallback)

    def regressor(self, world: World) -> RuleBook:
        return RuleBook(self.weights, self.fallback, self.config.names)

    def snapshot(self, regressor: RuleBook) -> Self:
        return replace(self, weights=regressor.weights, fallback=regressor.fallback)

    def adapted(self, world: World, options: Options, published: Options) -> Self:
        named = {each.name: each.variables for problem in tasks_of(world)[:1] for each in problem.task.operators}
        return replace(super().adapted(world, options, published), parameters={**self.parameters, **named})

    def names(self, action: Action) -> Sequence[str]:
        known = self.parameters.get(action.name, ())
        letters = [f"?{ascii_lowercase[index % 26]}{index // 26 or ''}" for index in range(action.arity)]
        return known if len(known) == action.arity else letters

    def symbols(self) -> Named:
        features = [*self.weights, *self.fallback]
        named = (relation for each in factors_in(features) for relation in each.relations())
        return [feature.action for feature in features], [(each.name, each.arity) for each in named]

    def explain(self) -> Iterator[str]:
        yield ""
        yield "An action scores the sum of its rules that apply, and the best one is taken."
        nodes = (node for each in factors_in([*self.weights, *self.fallback]) for node in each.nodes())
        yield from sorted({node.legend for node in nodes} - {""}, reverse=True)
        yield from self._lines(self.weights)
        if self.fallback:
            yield ""
            yield "Where a problem is too large to work out what is needed, these rules apply instead."
            yield from self._lines(self.fallback)

    def _lines(self, weights: Weights) -> Iterator[str]:
        """Each action's rules from the strongest down, the actions in the order of their strongest rule."""
        ranked = sorted(weights, key=lambda feature: -abs(weights[feature]))
        for action in dict.fromkeys(feature.action for feature in ranked):
            yield ""
            head = format_atom((action.name, *self.names(action)))
            for feature in ranked:
                if feature.action == action:
                    yield f"{head}: {feature.text(weights[feature], self.names(action))}"

    def pack(self) -> Packed:
        lists = {"rules": pack_rules(self.weights), "fallback": pack_rules(self.fallback)}
        return {"settings": self.settings, "parameters": dict(self.parameters), **lists}, {}

    @classmethod
    def unpack(cls, values: Mapping[str, Any], arrays: Arrays) -> Self:
        parameters = {action: tuple(map(str, names)) for action, names in values["parameters"].items()}
        settings = cls.configured(values["settings"])
        return cls(settings, unpack_rules(values["rules"]), unpack_rules(values["fallback"]), parameters)
