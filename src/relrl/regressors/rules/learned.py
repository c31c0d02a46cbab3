"""What policy gradient has learned: a weight for each of a few features. This is what is saved and explained."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from string import ascii_lowercase
from typing import Any, Self

from numpy.typing import NDArray

from relrl.base.options import Options, configure, is_number
from relrl.features.aliasing import goes_by_names
from relrl.features.centred.conditions import Action, Condition, Cost, Feature
from relrl.features.centred.storage import MAX_ARITY, pack_condition, unpack_condition
from relrl.features.colours import ColourDistance
from relrl.logic.atoms import format_atom
from relrl.worlds.protocol import World, constants_of, tasks_of

MAX_RULES = 2000
MAX_CONDITIONS = 2
MAX_WEIGHT = 1e6

Weights = Mapping[Feature, float]


@dataclass(frozen=True)
class RuleSettings:
    names: bool = False
    """Whether rules may name any object, and not only the world's constants."""


@dataclass
class RuleBook:
    """The best rules so far, while training goes on."""

    weights: Weights
    names: bool

    def __len__(self) -> int:
        return len(self.weights)


@dataclass(frozen=True)
class Rules:
    options: RuleSettings = field(default_factory=RuleSettings)
    weights: Weights = field(default_factory=dict, repr=False)
    parameters: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)
    """What the domain calls each action's arguments."""
    unit = "rule"

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def settings(self) -> Options:
        return asdict(self.options)

    @property
    def conditions(self) -> list[Condition]:
        return [condition for feature in self.weights for condition in feature.conditions]

    def regressor(self, world: World) -> RuleBook:
        return RuleBook(self.weights, self.options.names)

    def snapshot(self, regressor: RuleBook) -> Self:
        return replace(self, weights=dict(regressor.weights))

    def adapted(self, world: World, options: Options, published: Options) -> Self:
        if "names" not in options:
            distance = partial(ColourDistance, constants_of(world).__contains__)
            options = {**options, "names": self.options.names or goes_by_names(world, distance)}
        named = {each.name: each.variables for problem in tasks_of(world)[:1] for each in problem.task.operators}
        return replace(self, options=configure(RuleSettings, options, "rules"), parameters={**self.parameters, **named})

    def names(self, action: Action) -> Sequence[str]:
        known = self.parameters.get(action.name, ())
        letters = [f"?{ascii_lowercase[index % 26]}{index // 26 or ''}" for index in range(action.arity)]
        return known if len(known) == action.arity else letters

    def explain(self) -> Iterator[str]:
        """Each action's rules from the strongest down, the actions in the order of their strongest rule."""
        yield ""
        yield "An action scores the sum of its rules that apply, and the best one is taken."
        ranked = sorted(self.weights, key=lambda feature: -abs(self.weights[feature]))
        for action in dict.fromkeys(feature.action for feature in ranked):
            yield ""
            head = format_atom((action.name, *self.names(action)))
            for feature in ranked:
                if feature.action == action:
                    yield f"{head}: {rule_text(feature, self.weights[feature], self.names(action))}"

    def pack(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        rules = [
            {**feature.action._asdict(), "weight": weight, "conditions": [*map(pack_condition, feature.conditions)]}
            for feature, weight in self.weights.items()
        ]
        return {"settings": self.settings, "parameters": dict(self.parameters), "rules": rules}, {}

    @classmethod
    def unpack(cls, values: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Self:
        if len(values["rules"]) > MAX_RULES:
            raise ValueError(f"it has more rules than the limit of {MAX_RULES:,}")
        weights = {}
        for rule in values["rules"]:
            action, weight, conditions = Action(rule["name"], rule["arity"]), rule["weight"], rule["conditions"]
            if type(action.name) is not str or type(action.arity) is not int or not 0 <= action.arity <= MAX_ARITY:
                raise ValueError("a rule has no proper action")
            if not is_number(weight) or abs(weight) > MAX_WEIGHT or len(conditions) > MAX_CONDITIONS:
                raise ValueError("a rule is out of range")
            weights[Feature(action, tuple(unpack_condition(each, action.arity) for each in conditions))] = float(weight)
        parameters = {action: tuple(map(str, names)) for action, names in values["parameters"].items()}
        return cls(configure(RuleSettings, values["settings"], "rules"), weights, parameters)


def rule_text(feature: Feature, weight: float, names: Sequence[str]) -> str:
    """Such as `+3.1 if at(?car, _) is an open goal`, with `names` for the action's arguments."""
    texts = {each: each.text([names[variable] for variable in each.variables]) for each in feature.conditions}
    degree = texts.pop(Cost(), None)
    return (
        f"{weight:+g}" + (f" times {degree}" if degree else "") + (" if " + "; and ".join(texts.values())) * bool(texts)
    )
