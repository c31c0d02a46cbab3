"""What QLARC has learned: a regressor's values of states, and the trees of its world model."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from relrl.base.options import Options
from relrl.features.aliasing import with_names
from relrl.features.queries.language import action_text
from relrl.features.queries.storage import predicates_of, unpack_action
from relrl.learners.td.qlarc.aspects import ADDED, AMOUNTS, DELETED, DURATION, VERBS, Aspect
from relrl.learners.td.qlarc.world_model import Knowledge, WorldModel
from relrl.logic.atoms import MAX_ARITY, Action, action_of
from relrl.logic.vocabulary import Named
from relrl.regressors.examples import Prototype, pack_examples, unpack_examples
from relrl.regressors.protocol import Arrays, Learned, Packed
from relrl.regressors.trees.forest import Tree, leaves, rule_text, tests_in, unpack_tree
from relrl.worlds.protocol import World

MAX_EXAMPLES = 1_000_000
PREFIX = "world-model-"
"""Of its arrays. No regressor's has a hyphen."""


@dataclass
class Live:
    states: Any
    model: WorldModel

    def __len__(self) -> int:
        return len(self.states)


@dataclass(frozen=True)
class Modelled:
    """Its settings and its size are the regressor's."""

    states: Learned[Any]
    names: bool = False
    aspects: Mapping[Aspect, Knowledge] = field(default_factory=dict, repr=False)

    @property
    def settings(self) -> Options:
        return self.states.settings

    @property
    def unit(self) -> str:
        return self.states.unit

    @property
    def units(self) -> str:
        return getattr(self.states, "units", "")

    def __len__(self) -> int:
        return len(self.states)

    def regressor(self, world: World) -> Live:
        return Live(self.states.regressor(world), WorldModel(world, self.names, self.aspects))

    def snapshot(self, regressor: Live) -> Self:
        return replace(self, states=self.states.snapshot(regressor.states), aspects=regressor.model.knowledge)

    def adapted(self, world: World, options: Options, published: Options) -> Self:
        states = self.states.adapted(world, options, published)
        return replace(self, states=states, names=bool(with_names(states.settings, world, self.names)["names"]))

    def symbols(self) -> Named:
        _, predicates = self.states.symbols() if hasattr(self.states, "symbols") else ((), ())
        asked = predicates_of(test for each in self.aspects.values() for test in tests_in(each.tree))
        changing = [(each.predicate, len(each.variables)) for each in self.aspects if each.verb in (ADDED, DELETED)]
        of_states = [(name, arity) for name, arity in asked if name.partition(":")[0] not in VERBS]
        return [aspect.action for aspect in self.aspects], [*predicates, *changing, *of_states]

    def explain(self) -> Iterator[str]:
        yield ""
        yield "The world model. For each action: the chance that a true atom is deleted, that a false one is added,"
        yield "and that the episode ends; then the reward and the duration. If not listed, it is 0, or a duration 1."
        for action in dict.fromkeys(aspect.action for aspect in self.aspects):
            yield ""
            yield action_text(action)
            for aspect in (each for each in self.aspects if each.action == action):
                for path, value in sorted(leaves(self.aspects[aspect].tree), key=lambda leaf: -leaf[1]):
                    if value != AMOUNTS.get(aspect.verb, 0):
                        yield f"{value:9.4g}  {rule_text(str(aspect), path)}"
        yield ""
        yield "The values of states:"
        yield from self.states.explain()

    def pack(self) -> Packed:
        values, arrays = self.states.pack()
        symbols, more = pack_examples([example for each in self.aspects.values() for example in each.examples])
        trees = [[*aspect.action, *aspect[1:], each.tree, each.unforeseen] for aspect, each in self.aspects.items()]
        model = {"by_name": self.names, "trees": trees, "names": symbols}
        return values | {"world_model": model}, arrays | {PREFIX + key: array for key, array in more.items()}

    def unpack(self, values: Mapping[str, Any], arrays: Arrays) -> Self:
        """With a regressor of the same kind as its own. The input is not trusted."""
        model, examples, aspects = values["world_model"], defaultdict[Action, list[Prototype]](list), {}
        own = {key.removeprefix(PREFIX): array for key, array in arrays.items() if key.startswith(PREFIX)}
        for example in unpack_examples(model["names"], own, MAX_EXAMPLES):
            examples[action_of(example.action)].append(example)
        for name, arity, verb, predicate, variables, tree, unforeseen in model["trees"]:
            aspect = Aspect(unpack_action(name, arity), verb, predicate, tuple(variables))
            _require_sound(aspect, tree := unpack_tree(tree))
            objects = tuple(tuple(map(str, each)) for each in unforeseen)
            aspects[aspect] = Knowledge(tree, objects, tuple(examples[aspect.kind]))
        states = self.states.unpack(values, {key: each for key, each in arrays.items() if not key.startswith(PREFIX)})
        return type(self)(states, bool(model["by_name"]), aspects)


def _require_sound(aspect: Aspect, tree: Tree) -> None:
    (_, arity), verb, predicate, variables = aspect
    if verb not in VERBS or type(predicate) is not str or not all(type(each) is int for each in variables):
        raise ValueError("a change has the wrong type")
    others, most = sorted(set(variables).difference(range(arity))), MAX_ARITY if verb in (ADDED, DELETED) else 0
    if others != [*range(arity, arity + len(others))] or len(variables) > most:
        raise ValueError("a change is out of range")
    if verb == DURATION and any(value < 0 for _, value in leaves(tree)):
        raise ValueError("a change takes less than no time")
