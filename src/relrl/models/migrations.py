"""Bringing the manifest of an older format up to the present one. These functions know files, and no classes."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from relrl.logic.vocabulary import is_formula

Manifest: TypeAlias = dict[str, Any]


def _from_1(manifest: Manifest) -> None:
    """Conditions and the trees' predicates become expressions."""
    regressor = manifest["regressor"]
    # Without spellings, it was saved before goals had a normal form, so all its derived goals are such.
    manifest["vocabulary"].setdefault("spellings", [*_formulas_in(regressor)])
    if regressor["name"] == "rules":
        regressor["fallback"] = regressor.pop("reserve")
        for rule in (*regressor["rules"], *regressor["fallback"]):
            rule["factors"] = [*map(_expression, rule.pop("conditions"))]
    for key in {"tg": ["trees"], "trendi": ["trees"], "tilde": ["q", "p"]}.get(regressor["name"], ()):
        regressor[key] = [[name, arity, _tree(tree)] for name, arity, tree in regressor[key]]


def _from_2(manifest: Manifest) -> None:
    if manifest["regressor"]["name"] == "rules":
        manifest["regressor"] |= {"importance": [], "resources": False}


def _from_3(manifest: Manifest) -> None:
    if manifest["regressor"]["name"] == "rules":
        manifest["regressor"]["luck"] = False


MIGRATIONS: dict[int, Callable[[Manifest], None]] = {1: _from_1, 2: _from_2, 3: _from_3}
"""Each changes a manifest of its version into one of the next."""


def _formulas_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _formulas_in(item)
    elif isinstance(value, str) and is_formula(name := value.removeprefix("wanted:")):
        yield name


def _expression(old: Manifest) -> list[Any]:
    variables = old.get("variables", [])
    match old["kind"]:
        case "has":
            return ["member", *variables, _concept(old["label"])]
        case "neighbour":
            about = ["not", _concept(old["label"])] if old["lacks"] else _concept(old["label"])
            return ["member", *variables, ["exists", _role(old["edge"]), about]]
        case "link":
            return ["holds", _relation(old["relation"]), variables]
        case "bridge":
            first, second = variables
            return ["joined", first, _role(old["edge"]), second, _role(old["other"])]
        case "some":
            return ["some", _relation(old["relation"])]
        case "someone":
            return ["someone", _concept(old["first"]), _concept(old["label"])]
        case "nearer":
            return ["less", *(["distance", variable, _concept(old["label"])] for variable in variables)]
        case "approach":
            return ["approach", variables, _relation(old["relation"]), old["position"], old["strands"]]
    return [{"same": "same", "travels": "travels", "cost": "remoteness"}[old["kind"]], *variables]


def _relation(old: Manifest) -> list[Any]:
    return ["relation", old["name"], old["arity"], old["status"]]


def _role(edge: Manifest) -> list[Any]:
    return ["role", _relation(edge["relation"]), edge["start"], edge["end"]]


def _concept(label: Manifest) -> list[Any]:
    primitive = ["primitive", _relation(label["relation"]), label["position"]]
    return ["closure", _role(label["chain"]), primitive] if label["chain"] else primitive


def _tree(old: Any) -> Any:
    if not isinstance(old, list):
        return old
    test, yes, no = old
    return [[[_predicate(*predicate), variables] for predicate, variables in test], _tree(yes), _tree(no)]


def _predicate(kind: str, name: str, arity: int) -> list[Any]:
    if kind in ("chain", "longer"):
        return [kind, ["relation", name, arity, "true"]]
    return ["relation", f"is:{name}", arity, "true"] if kind == "named" else ["relation", name, arity, kind]
