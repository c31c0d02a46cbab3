"""What a query can say, and the queries that follow from what a world has shown.

Queries speak of the same relations as rules do. Unlike concepts, they may share a variable between any literals.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple, TypeAlias

from relrl.base.clock import checkpoint
from relrl.base.errors import LimitError
from relrl.features.expressions.signature import Signature
from relrl.features.expressions.tree import Expression, Relation, name_relation
from relrl.logic.atoms import Action, format_atom
from relrl.worlds.situations import Situation

MAX_NAMES = 1000
MOST_TESTS = 1500
MOST_LITERALS = 6
PREFIXES = {"true": "", "open": "open-goal:", "done": "met-goal:"}
"""The statuses that a query can ask after, as they are written."""


class Chain(Expression, keyword="chain"):
    """The transitive closure of a binary relation that leads from each object to at most one other."""

    step: Relation
    arity = 2


class Longer(Expression, keyword="longer"):
    """That the chain from one object is longer than from another."""

    step: Relation
    arity = 2


Predicate: TypeAlias = Relation | Chain | Longer


class Part(NamedTuple):
    """A literal. The first variables are the action's arguments, and the others stand for any other objects."""

    predicate: Predicate
    variables: tuple[int, ...]


Query: TypeAlias = tuple[Part, ...]


def _text(predicate: Predicate) -> str:
    if isinstance(predicate, Relation):
        return PREFIXES[predicate.status] + predicate.name
    return f"{predicate.step.name}+" if isinstance(predicate, Chain) else f"longer:{predicate.step.name}"


def variable_name(variable: int) -> str:
    return f"{chr(ord('A') + variable % 26)}{variable // 26 or ''}"


def action_text(action: Action) -> str:
    return format_atom((action.name, *map(variable_name, range(action.arity))))


def query_text(query: Query) -> str:
    atoms = ((_text(each), *map(variable_name, variables)) for each, variables in query)
    return ", ".join(map(format_atom, atoms))


def variables_in(query: Query, action: Action) -> int:
    return max([action.arity, *(1 + variable for part in query for variable in part.variables)])


class Language:
    """A variable may stand in two places if they have been seen with objects of the same name."""

    def __init__(self, situations: Iterable[Situation], named: Callable[[str], bool]) -> None:
        signature, branching = Signature(), set[str]()
        for situation in situations:
            signature.see_atoms(atoms := situation.state | situation.facts)
            signature.see_atoms(situation.goal, "open")
            signature.see_atoms(situation.goal, "done")
            signature.see_actions(situation.actions)
            starts = Counter(atom[:2] for atom in atoms if len(atom) == 3)
            branching.update(name for (name, _), count in starts.items() if count > 1)
        self._objects = objects = defaultdict[tuple[Predicate | Action, int], set[str]](set)
        objects.update(signature.objects.items())
        relations = [each for status in PREFIXES for each in sorted(signature.relations) if each.status == status]
        steps = [each for each in relations if each.status == "true" and each.arity == 2 and each.name not in branching]
        chains = [kind(step) for kind in (Chain, Longer) for step in steps if objects[step, 0] & objects[step, 1]]
        for each in chains:
            objects[each, 0], objects[each, 1] = objects[each.step, 0], objects[each.step, 0] | objects[each.step, 1]
        in_atoms = {obj for (of, _), some in objects.items() if isinstance(of, Relation) for obj in some}
        names = sorted(obj for obj in set().union(*objects.values()) if named(obj) or obj not in in_atoms)
        if len(names) > MAX_NAMES:
            raise LimitError(
                f"a tree would have to tell {len(names):,} objects apart by name, and the limit is {MAX_NAMES:,}. "
                "Describe the actions' arguments with atoms, or use rib or kbr; or for a game, svrrl-td."
            )
        objects.update({(name_relation(obj), 0): {obj} for obj in names})
        self._relations = relations
        self.predicates: list[Predicate] = [*relations, *chains, *map(name_relation, names)]

    def first_tests(self, action: Action) -> list[Query]:
        """One literal, or two of which the second says more about a variable that the first brings in."""
        singles = [(part,) for part in self._parts(action, (), range(action.arity), may_float=True)]
        pairs = (longer for single in singles for longer in self.refinements(action, single))
        paths = () if action.arity else self._paths()
        return [*singles, *islice(pairs, MOST_TESTS), *islice(paths, MOST_TESTS // 10)]

    def _paths(self) -> Iterator[Query]:
        """That some steps of one relation lead from an object with one property to an object with another.

        With no argument to start from, the first literals of such a test hold everywhere, and no split would take them.
        """
        unary = [each for each in self.predicates if each.arity == 1]
        links = [each for each in self._relations if each.arity == 2 and each.status == "true"]
        for length, link in product(range(1, MOST_LITERALS - 1), links):
            starts, ends = self._objects[link, 0], self._objects[link, 1]
            steps = [Part(link, (step, step + 1)) for step in range(length)]
            firsts, lasts = ([each for each in unary if self._objects[each, 0] & some] for some in (starts, ends))
            for first, last in product(firsts, lasts) if length == 1 or starts & ends else ():
                if first != last:
                    yield (Part(first, (0,)), *steps, Part(last, (length,)))

    def refinements(self, action: Action, query: Query) -> list[Query]:
        """The query with one more literal, about a variable that it has brought in."""
        own = range(action.arity, variables_in(query, action))
        parts = self._parts(action, query, own, may_float=False) if own and len(query) < MOST_LITERALS else ()
        return [(*query, part) for part in parts if part not in query]

    def extensions(self, action: Action, query: Query) -> list[Query]:
        """The query with one more literal, about any of its variables or about none."""
        parts = self._parts(action, query, range(variables_in(query, action)), may_float=True)
        return [(*query, part) for part in parts if part not in query]

    def admit(self, action: Action, places: Iterable[tuple[Predicate | Action, int]]) -> None:
        """Take a made-up kind of action, each of whose arguments has the objects of one of these places."""
        for position, place in enumerate(places):
            self._objects[action, position] = self._objects[place] or set().union(*self._objects.values())

    def _parts(self, action: Action, query: Query, about: Sequence[int], may_float: bool) -> Iterator[Part]:
        """Literals with one of the variables `about`; or if they `may_float`, with new variables only."""
        checkpoint()
        known = variables_in(query, action)
        fillers = {variable: self._objects[action, variable] for variable in range(action.arity)}
        for predicate, variables in query:
            fillers = {each: self._objects[predicate, place] for place, each in enumerate(variables)} | fillers
        for predicate in self.predicates:
            choices = [
                [*(each for each in range(known) if fillers[each] & self._objects[predicate, place]), -1]
                for place in range(predicate.arity)
            ]
            for chosen in islice(product(*choices), MOST_TESTS // 10):
                old, fresh = [each for each in chosen if each >= 0], iter(range(known, known + predicate.arity))
                floats = may_float and not old and isinstance(predicate, Relation) and not predicate.constant
                if len(set(old)) == len(old) and (floats or not set(old).isdisjoint(about)):
                    yield Part(predicate, tuple(each if each >= 0 else next(fresh) for each in chosen))
