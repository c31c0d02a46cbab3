"""What policy gradient has learned: a weight for each of a few features. This is what is saved and explained."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from string import ascii_lowercase
from typing import Any, Self

from relrl.base.options import Options
from relrl.features.expressions.feature import Feature, Weights, any_relaxed, factors_in
from relrl.features.expressions.storage import pack_rules, unpack_rules, unpacked
from relrl.features.expressions.tree import VARIABLE
from relrl.logic.atoms import Action
from relrl.logic.vocabulary import Named
from relrl.policies.rules.importance import Importance
from relrl.regressors.protocol import Arrays, Configured, Packed
from relrl.worlds.protocol import World, tasks_of

FALLBACK, FREE_TRAVEL, PERSISTS = "fallback:", "free travel only", "persist through bad luck"
_VARIABLE = re.compile(VARIABLE)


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
    parameters: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Names for the actions' arguments, where the world has none of its own."""
    importance: Mapping[Feature, Importance] = field(default_factory=dict)

    @property
    def fallback(self) -> Weights:
        return self.plain if any_relaxed(self.weights) else {}

    def __len__(self) -> int:
        return len(self.weights) + len(self.fallback)

    def rules(self) -> "Rules":
        return Rules(weights=self.weights, fallback=self.fallback, knows_luck=True)


@dataclass(frozen=True)
class Rules(Configured):
    name = "rules"
    config: RuleSettings = field(default_factory=RuleSettings)
    weights: Weights = field(default_factory=dict, repr=False)
    fallback: Weights = field(default_factory=dict, repr=False)
    """If the rules ask about the relaxed plan: those for a problem that is too large to have one."""
    parameters: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)
    """What the domain calls each action's arguments."""
    importance: Mapping[Feature, Importance] = field(default_factory=dict, repr=False, compare=False)
    """Of the `weights`, as far as it has been measured."""
    knows_resources: bool = True
    """Whether it was learned with macro-actions that use a resource. Its rules mean little with other ones."""
    knows_luck: bool = False
    """Whether it was learned with macro-actions that try until they work, or travel by moves that may slip."""
    unit = "rule"
    uses_numbers = True

    def __len__(self) -> int:
        return len(self.weights) + len(self.fallback)

    def regressor(self, world: World) -> RuleBook:
        return RuleBook(self.weights, self.fallback, self.config.names)

    def snapshot(self, regressor: RuleBook) -> Self:
        rules = replace(self, weights=regressor.weights, fallback=regressor.fallback)
        parameters = {**regressor.parameters, **self.parameters}
        importance = regressor.importance or (self.importance if rules.weights == self.weights else {})
        return replace(rules, parameters=parameters, importance=importance, knows_resources=True)

    def adapted(self, world: World, options: Options, published: Options) -> Self:
        tasks, rules = [problem.task for problem in tasks_of(world)[:1]], super().adapted(world, options, published)
        named = {each.name: each.variables for task in tasks for each in task.operators}
        knows_luck = self.knows_luck or any(task.with_all_luck for task in tasks)
        return replace(rules, parameters={**self.parameters, **named}, knows_luck=knows_luck)

    def names(self, action: Action) -> Sequence[str]:
        known = self.parameters.get(action.name, ())
        letters = [f"?{ascii_lowercase[index % 26]}{index // 26 or ''}" for index in range(action.arity)]
        return known if len(known) == len({*filter(_VARIABLE.fullmatch, known)}) == action.arity else letters

    def symbols(self) -> Named:
        features = [*self.weights, *self.fallback]
        named = (relation for each in factors_in(features) for relation in each.relations())
        return [feature.action for feature in features], [(each.name, each.arity) for each in named]

    def explain(self) -> Iterator[str]:
        from relrl.policies.rules.text.writer import lines_of  # Its parser is slow to import, and seldom needed.

        yield "# An action scores the sum of its rules that apply, and the best one is taken."
        nodes = (node for each in factors_in([*self.weights, *self.fallback]) for node in each.nodes())
        yield from (f"# {legend}" for legend in sorted({node.legend for node in nodes} - {""}, reverse=True))
        if not self.knows_resources:
            yield f"{FREE_TRAVEL}  # It was learned without macro-actions that use a resource."
        if self.knows_luck:
            yield f"{PERSISTS}  # An action that fails is tried again, and travel may slip."
        yield from lines_of(self.weights, self.names, self.importance)
        if self.fallback:
            yield ""
            yield f"{FALLBACK}  # Where a problem is too large to work out what is needed, these rules apply instead."
            yield from lines_of(self.fallback, self.names, {})

    def pack(self) -> Packed:
        lists = {"rules": pack_rules(self.weights), "fallback": pack_rules(self.fallback)}
        importance = [self.importance.get(feature) for feature in self.weights]
        others = {"parameters": dict(self.parameters), "importance": importance}
        macros = {"resources": self.knows_resources, "luck": self.knows_luck}
        return {"settings": self.settings, **lists, **others, **macros}, {}

    @classmethod
    def unpack(cls, values: Mapping[str, Any], arrays: Arrays) -> Self:
        parameters = {action: tuple(map(str, names)) for action, names in values["parameters"].items()}
        settings, weights = cls.configured(values["settings"]), unpack_rules(values["rules"])
        figures = zip(weights, values["importance"], strict=False)
        importance = {feature: Importance(*(unpacked(float, one) for one in each)) for feature, each in figures if each}
        macros = (unpacked(bool, values[key]) for key in ("resources", "luck"))
        return cls(settings, weights, unpack_rules(values["fallback"]), parameters, importance, *macros)
