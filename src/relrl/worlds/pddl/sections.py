"""The frame that domains and problems share: `define`, its sections, and typed lists of names."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from relrl.base.errors import PddlError, quote, suggest, warn
from relrl.logic.formulas import Type
from relrl.worlds.pddl.source import Node, Source
from relrl.worlds.pddl.syntax import OBJECT

_UNSUPPORTED = {
    "temporal planning": (":durative-action", ":process", ":event"),
    "a nondeterministic effect": ("oneof",),
    "a construct of PDDL 1.2": (":vars", ":axiom"),
    "a constraint or preference": (":constraints", "preference"),
    "hierarchical planning": (":task", ":method", ":htn"),
}
FEATURE_OF = {word: feature for feature, words in _UNSUPPORTED.items() for word in words}
_NAME = re.compile(r"\w[\w.+@'-]*")


class Definition(NamedTuple):
    name: str
    node: Node


class Declared(NamedTuple):
    name: str
    type: Type
    item: int


def unsupported(source: Source, feature: str, node: Node, index: int = 0) -> PddlError:
    message = (
        f"{feature} ({quote(node[index])}) is not supported. relrl reads classical, numeric and probabilistic PDDL."
    )
    return source.error(message, node, index)


def definitions(source: Source) -> dict[str, Definition]:
    """The file's `domain`, its `problem`, or both."""
    found: dict[str, Definition] = {}
    for index, item in enumerate(source.root):
        if found and (isinstance(item, str) or str(item[0] if item else "").startswith(":")):
            hint = "Remove it." if isinstance(item, str) else "Is there a ')' too many above?"
            raise source.error(f"this is outside (define ...). {hint}", source.root, index)
        node = source.child(source.root, index, "(define ...). Is this a PDDL file? A comment starts with ';'")
        if node[:1] == ["in-package"]:
            continue
        if node[:1] != ["define"]:
            is_flat = all(isinstance(each, str) for each in node)
            raise source.error("expected 'define'." + " If this is a plan, give it after --plan." * is_flat, node, 0)
        header = source.child(node, 1, "(domain NAME) or (problem NAME)")
        kind = source.word(header, 0, "'domain' or 'problem'")
        if kind not in ("domain", "problem"):
            raise source.error("expected 'domain' or 'problem'.", header, 0)
        if kind in found:
            raise source.error(f"a second {kind} in one file. Give each its own file.", header, 0)
        source.end(header, 2, " A name has no spaces.")
        found[kind] = Definition(source.word(header, 1, f"the {kind}'s name"), node)
    if not found:
        raise source.error("the file is empty: expected (define ...).", source.root)
    return found


def sections(source: Source, definition: Definition, known: Collection[str]) -> dict[str, list[Node]]:
    """The sections under each of the `known` keywords. They may come in any order."""
    found: dict[str, list[Node]] = {keyword: [] for keyword in known}
    for index in range(2, len(definition.node)):
        section = source.child(definition.node, index, "a section in brackets, such as (:action ...)")
        keyword = source.word(section, 0, "a section's keyword")
        if keyword.startswith(":") and keyword in FEATURE_OF:
            raise unsupported(source, FEATURE_OF[keyword], section)
        if keyword not in known:
            raise source.error(f"unknown section {quote(keyword)}.{suggest(keyword, known)}", section, 0)
        found[keyword].append(section)
    return found


def is_name(word: str) -> bool:
    return bool(_NAME.fullmatch(word))


def name_at(source: Source, node: Node, index: int, what: str, prefix: str = "") -> str:
    """A name that is being declared."""
    word = source.word(node, index, what)
    if not (word.startswith(prefix) and _NAME.fullmatch(word[len(prefix) :])):
        advice = " A name has letters, digits, '-' and '_', and names are separated by spaces."
        if prefix and _NAME.fullmatch(word):
            advice = f" Did you mean {quote(prefix + word)}?"
        raise source.error(f"expected {what}, not {quote(word)}.{advice}", node, index)
    return word


def typed_list(
    source: Source, node: Node, start: int, types: Collection[str] | None, *, variables: bool = False
) -> Iterator[Declared]:
    """Read `a b - block c` from item `start` on. With `types`, only those may follow a dash."""
    untyped: list[tuple[str, int]] = []
    index = start
    while index < len(node):
        item = node[index]
        if isinstance(item, str) and item.startswith("-"):
            index += item == "-"
            admitted = _type_at(source, node, index, types)
            yield from (Declared(name, admitted, place) for name, place in untyped)
            untyped = []
        elif variables and index > 0 and isinstance(item, str) and item in (types or ()):
            raise source.error(
                f"expected ' - ' before the type {quote(item)}, with a space before the dash.", node, index
            )
        else:
            what, prefix = ("a variable", "?") if variables else ("a name", "")
            untyped.append((name_at(source, node, index, what, prefix), index))
        index += 1
    yield from (Declared(name, frozenset({OBJECT}), place) for name, place in untyped)


def _type_at(source: Source, node: Node, index: int, types: Collection[str] | None) -> Type:
    places = [(node, index)]
    if index < len(node) and isinstance(either := node[index], list):
        if either[:1] != ["either"] or len(either) < 2:
            raise source.error("expected a type, or (either TYPE ...).", either)
        places = [(either, place) for place in range(1, len(either))]
    names = []
    for holder, place in places:
        names.append(name := source.word(holder, place, "a type after '-'").removeprefix("-"))
        if not _NAME.fullmatch(name) or (types is not None and name not in types):
            raise source.error(f"unknown type {quote(name)}.{suggest(name, types or ())}", holder, place)
    return frozenset(names)


def read_objects(
    source: Source, nodes: list[Node], types: dict[str, frozenset[str]], constants: dict[str, frozenset[str]]
) -> dict[str, frozenset[str]]:
    """`constants` and the objects of the sections, with all their types. An object may be declared twice."""
    objects, spelled = dict(constants), dict[str, str]()
    remarks: dict[str, tuple[str, int]]
    for node in nodes:
        written, remarks = source.spellings(node), {}
        for name, declared, index in typed_list(source, node, 1, types):
            kinds = frozenset[str]().union(*map(types.__getitem__, declared))
            earlier = objects.get(name, kinds)
            is_unrelated = earlier & kinds == {OBJECT} and {OBJECT} not in (earlier, kinds)
            if spelled.setdefault(name, written[index]) != written[index] or (is_unrelated and name in constants):
                other = f"the constant {quote(name)}" if name in constants else quote(spelled[name])
                message = f"{quote(written[index])} and {other} would be one object, as PDDL ignores letter case."
                raise source.error(f"{message} Rename one of them.", node, index)
            if is_unrelated:
                remark = f"{quote(name)} is declared twice, and read as one object with both types."
                remarks.setdefault("twice", (remark, index))
            if name in types and str(node[index - 1]).endswith("-"):
                remark = f"{quote(node[index - 1])} and {quote(name)} are read as two objects. A type follows ' - '."
                remarks.setdefault("dash", (remark, index))
            objects[name] = earlier | kinds
        for remark, index in remarks.values():
            warn(str(source.error(remark, node, index)))
    return objects
