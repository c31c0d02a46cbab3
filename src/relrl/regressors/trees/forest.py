"""Trees as plain data: one for each kind of action."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

from relrl.base.options import is_number
from relrl.features.queries.language import Query, action_text, query_text
from relrl.features.queries.storage import predicates_of, unpack_action, unpack_query
from relrl.logic.atoms import Action
from relrl.logic.vocabulary import Named

MAX_DEPTH = 100


class Split(NamedTuple):
    """A test that speaks of a variable from a test above it repeats that test's literals, so each stands alone."""

    test: Query
    yes: "Tree"
    no: "Tree"


Tree: TypeAlias = Split | float
Forest: TypeAlias = Mapping[Action, Tree]
Path: TypeAlias = tuple[tuple[Query, bool], ...]


def leaves(tree: Tree, path: Path = ()) -> Iterator[tuple[Path, float]]:
    if isinstance(tree, Split):
        yield from leaves(tree.yes, (*path, (tree.test, True)))
        yield from leaves(tree.no, (*path, (tree.test, False)))
    else:
        yield path, tree


def count_leaves(forest: Forest) -> int:
    return sum(1 for tree in forest.values() for _ in leaves(tree))


def symbols_in(*forests: Forest) -> Named:
    """The actions and the predicates that the trees name."""
    tests = (test for forest in forests for tree in forest.values() for test in tests_in(tree))
    return [action for forest in forests for action in forest], predicates_of(tests)


def tests_in(tree: Tree) -> list[Query]:
    return [tree.test, *tests_in(tree.yes), *tests_in(tree.no)] if isinstance(tree, Split) else []


def held_on(path: Path) -> list[Query]:
    """The tests that hold, without those that a later one repeats."""
    held = [test for test, answer in path if answer]
    return [test for test in held if not any(len(other) > len(test) and other[: len(test)] == test for other in held)]


def rule_text(head: str, path: Path) -> str:
    failed = (f"not ({query_text(test)})" for test, answer in path if not answer)
    conditions = [*map(query_text, held_on(path)), *failed]
    return f"{head} if {'; '.join(conditions)}" if conditions else head


def explain_forest(forest: Forest) -> Iterator[str]:
    """A rule for each leaf, from the highest value down."""
    rules = [
        (value, rule_text(action_text(action), path)) for action, tree in forest.items() for path, value in leaves(tree)
    ]
    return (f"{value:9.4g}  {text}" for value, text in sorted(rules, key=lambda rule: -rule[0]))


def pack_forest(forest: Forest) -> list[Any]:
    return [[*action, tree] for action, tree in forest.items()]


def unpack_forest(values: list[Any]) -> Forest:
    """The input is not trusted."""
    return {unpack_action(name, arity): unpack_tree(tree) for name, arity, tree in values}


def unpack_tree(value: Any, depth: int = 0) -> Tree:
    if is_number(value):
        return float(value)
    test, yes, no = value
    if depth > MAX_DEPTH:
        raise ValueError("a tree's depth is out of range")
    return Split(unpack_query(test), unpack_tree(yes, depth + 1), unpack_tree(no, depth + 1))
