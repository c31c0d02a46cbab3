"""The tests that a node may choose from, and their answers."""

from functools import cache, cached_property, lru_cache

from relrl.base.seeds import stream
from relrl.features.queries.asking import Batch, Tests
from relrl.features.queries.boards import Boards
from relrl.features.queries.language import Language, Query, variables_in
from relrl.logic.atoms import Action
from relrl.regressors.trees.forest import Path, held_on
from relrl.worlds.protocol import World, named_in
from relrl.worlds.walks import random_walks

REFINED = 2
"""Of the tests that hold on the way to a node, the variables of the last few may be asked about further."""
KEPT = 5000


class Candidates:
    def __init__(self, world: World, names: bool) -> None:
        self._world, self.named, self.boards = world, named_in(world, names), Boards()
        self.batch = lru_cache(KEPT)(lambda action, stem: Batch(self.boards, action, self._tests(action, stem)))
        self.in_trees = cache(lambda action: Tests(self.boards, action))

    @cached_property
    def language(self) -> Language:
        """It is worked out only for learning."""
        walks = random_walks(self._world, stream(0, "language"))
        return Language((episode.situation for episode, _ in walks), self.named)

    def _tests(self, action: Action, stem: Query) -> list[Query]:
        """Those that go on from `stem`, or with an empty one those that need none."""
        return self.language.refinements(action, stem) if stem else self.language.first_tests(action)


def stems(action: Action, path: Path) -> list[Query]:
    """The keys of the batches that a node chooses from."""
    return [(), *[test for test in held_on(path) if variables_in(test, action) > action.arity][-REFINED:]]
