"""Queries in a model file, which is not trusted."""

from collections.abc import Iterable
from typing import Any

from relrl.features.expressions.storage import unpacked
from relrl.features.expressions.tree import Expression, Relation
from relrl.features.queries.language import MOST_LITERALS, PREFIXES, Chain, Longer, Part, Query
from relrl.logic.atoms import MAX_ARITY, Action


def unpack_action(name: Any, arity: Any) -> Action:
    if type(name) is not str or not _is_within(arity, MAX_ARITY):
        raise ValueError("an action is out of range")
    return Action(name, arity)


def unpack_query(parts: Any) -> Query:
    query = tuple(Part(unpacked(Expression, predicate), tuple(variables)) for predicate, variables in parts)
    if not 0 < len(query) <= MOST_LITERALS or not all(map(_is_sound, query)):
        raise ValueError("a test is out of range")
    return query


def predicates_of(queries: Iterable[Query]) -> list[tuple[str, int]]:
    """The names and arities that the model's vocabulary must have."""
    return sorted(
        {(each.name, each.arity) for query in queries for part in query for each in part.predicate.relations()}
    )


def _is_sound(part: Part) -> bool:
    predicate, variables = part
    shaped = isinstance(predicate, Relation | Chain | Longer) and len(variables) == predicate.arity
    shaped = shaped and all(each.status in PREFIXES and each.arity == len(variables) for each in predicate.relations())
    return shaped and all(_is_within(variable, MAX_ARITY * (1 + MOST_LITERALS)) for variable in variables)


def _is_within(value: object, most: int) -> bool:
    return type(value) is int and 0 <= value <= most
