"""Reading a domain. `:requirements` is skipped: real files get it wrong, and what a file uses shows itself."""

from itertools import chain

from relrl.base.errors import counted, quote, suggest
from relrl.base.files import PathLike
from relrl.logic.atoms import MAX_ARITY
from relrl.logic.effects import NOTHING
from relrl.logic.formulas import Axiom, Type, levels_of
from relrl.worlds.pddl.effects import read_effect
from relrl.worlds.pddl.formulas import Scope
from relrl.worlds.pddl.sections import (
    FEATURE_OF,
    Definition,
    definitions,
    name_at,
    read_objects,
    sections,
    typed_list,
    unsupported,
)
from relrl.worlds.pddl.source import MAX_DEPTH, Node, Source, Text, named
from relrl.worlds.pddl.syntax import OBJECT, TOTAL_COST, Domain, Schema

MAX_AXIOMS = 500
MAX_TYPES = 10_000
_SECTIONS = (":requirements", ":types", ":constants", ":predicates", ":functions", ":derived", ":action")
_ACTION_PARTS = (":parameters", ":precondition", ":effect")


def read_domain(path: PathLike | Text) -> Domain:
    source = Source(named(path, "<domain text>"))
    found = definitions(source)
    if "domain" not in found:
        message = "expected a domain, but this is a problem. The domain file comes first."
        raise source.error(message, found["problem"].node, 1)
    return parse_domain(source, found["domain"])


def parse_domain(source: Source, definition: Definition) -> Domain:
    parts = sections(source, definition, _SECTIONS)
    for node in parts[":requirements"]:
        for index in range(1, len(node)):
            source.word(node, index, "a requirement, such as :strips. Is a ')' missing before this")
    types = _types(source, parts[":types"])
    domain = Domain(
        name=definition.name,
        types=types,
        constants=read_objects(source, parts[":constants"], types, {}),
        predicates=_signatures(source, parts[":predicates"], types, "predicate"),
        functions={TOTAL_COST: ()} | _signatures(source, parts[":functions"], types, "function"),
    )
    scope = Scope(source, domain, domain.constants)
    _read_axioms(scope, parts[":derived"])
    for node in parts[":action"]:
        schema = _schema(scope, node)
        if schema.name in domain.schemas:
            raise source.error(f"the action {quote(schema.name)} is defined twice.", node, 1)
        domain.schemas[schema.name] = schema
    _check_functions(source, domain, parts[":functions"] or [definition.node])
    return domain


def _check_functions(source: Source, domain: Domain, nodes: list[Node]) -> None:
    for name in sorted(domain.changing & domain.predicates.keys()):
        if len(domain.predicates[name]) > len(domain.functions[name]):  # Their atoms would look alike.
            places = ((node, at) for node in nodes for at, item in enumerate(node) if item[:1] == [name])
            message = f"the function {quote(name)} is also a predicate, with more arguments. Rename one."
            raise source.error(message, *next(places, (nodes[0], 0)))


def _types(source: Source, nodes: list[Node]) -> dict[str, frozenset[str]]:
    """Each type with all above it. A type that is only named as a parent is declared by that."""
    parents: dict[str, set[str]] = {OBJECT: set()}
    places: dict[str, tuple[Node, int]] = {}
    for node in nodes:
        for name, declared, index in typed_list(source, node, 1, None):
            if len(declared) > MAX_DEPTH or len(parents) > MAX_TYPES:
                raise source.error(
                    f"more types than the limit of {MAX_TYPES:,}, or {MAX_DEPTH} above one.", node, index
                )
            parents.setdefault(name, set()).update(declared - {name})
            for mentioned in (name, *declared):
                parents.setdefault(mentioned, set())
                places.setdefault(mentioned, (node, index))
    closed: dict[str, frozenset[str]] = {}
    for _ in range(MAX_DEPTH + 1):
        ready = [name for name in parents if name not in closed and parents[name] <= closed.keys()]
        for name in ready:
            closed[name] = frozenset({name, OBJECT}).union(*(closed[parent] for parent in parents[name]))
            if len(closed[name]) > MAX_DEPTH:
                raise source.error(f"more types lie above {quote(name)} than the limit of {MAX_DEPTH}.", *places[name])
    for name in parents:
        if name not in closed:
            message = f"the types above {quote(name)} form a cycle."
            raise source.error(message, *places[name])
    return closed


def _signatures(
    source: Source, nodes: list[Node], types: dict[str, frozenset[str]], kind: str
) -> dict[str, tuple[Type, ...]]:
    signatures: dict[str, tuple[Type, ...]] = {}
    for section in nodes:
        for index in range(1, len(section)):
            if kind == "function" and isinstance(section[index], str):
                if section[index - 1] != "-" and not str(section[index]).startswith("-"):
                    raise source.error("expected a function in brackets, such as (total-cost).", section, index)
                if section[index] not in ("-", "number", "-number"):
                    raise unsupported(source, "a function that is not a number", section, index)
                continue
            node = source.child(section, index, f"a {kind} in brackets")
            name = name_at(source, node, 0, f"a {kind}'s name")
            signature = tuple(declared.type for declared in typed_list(source, node, 1, types, variables=True))
            if len(signature) > MAX_ARITY:
                raise source.error(f"more arguments than the limit of {MAX_ARITY}.", node, 0)
            if signatures.setdefault(name, signature) != signature:
                raise source.error(f"the {kind} {quote(name)} is declared twice, differently.", node, 0)
    return signatures


def _read_axioms(scope: Scope, nodes: list[Node]) -> None:
    source, domain = scope.source, scope.domain
    if len(nodes) > MAX_AXIOMS:
        raise source.error(f"more rules for derived predicates than the limit of {MAX_AXIOMS}.", nodes[MAX_AXIOMS], 0)
    places = {}
    for node in nodes:
        scope.expect(node, "(:derived (PREDICATE VARIABLES) CONDITION)")
        head = source.child(node, 1, "a predicate with its variables, in brackets")
        name = name_at(source, head, 0, "a predicate's name")
        variables, inner = scope.declare(head, 1)
        if (signature := domain.predicates.get(name)) is None or len(signature) != len(variables):
            raise source.error(
                f"no {quote(name)} with {counted(len(variables), 'argument')} is among the :predicates.", head, 0
            )
        body = inner.condition(node, 2)
        # A variable that is left untyped has the type that the predicate gives it.
        typed = tuple(
            (variable, declared if admitted == {OBJECT} else admitted)
            for (variable, admitted), declared in zip(variables, signature, strict=True)
        )
        domain.derived.setdefault(name, []).append(Axiom(name, typed, body))
        places[name] = head
    for name, level in levels_of([*chain(*domain.derived.values())]).items():
        if level == len(places):
            raise source.error(
                f"{quote(name)} rests on a predicate that is derived from its own negation.", places[name], 0
            )


def _schema(scope: Scope, node: Node) -> Schema:
    source = scope.source
    name, parts = name_at(source, node, 1, "the action's name"), _action_parts(source, node)
    listed = source.child(node, parts[":parameters"], "the parameters in brackets") if ":parameters" in parts else []
    parameters, scope = scope.declare(listed, 0, "parameter")
    precondition = scope.condition(node, parts[":precondition"]) if ":precondition" in parts else ()
    effect = read_effect(scope, node, parts[":effect"]) if ":effect" in parts else NOTHING
    return Schema(name, dict(parameters), precondition, effect)


def _action_parts(source: Source, node: Node) -> dict[str, int]:
    """Where in `node` the value of each keyword is."""
    parts: dict[str, int] = {}
    for index in range(2, len(node), 2):
        keyword = source.word(node, index, ":parameters, :precondition or :effect. Several atoms need (and ...)")
        if keyword.startswith(":") and keyword in FEATURE_OF:
            raise unsupported(source, FEATURE_OF[keyword], node, index)
        if keyword not in _ACTION_PARTS:
            message = f"an action has no part {quote(keyword)}.{suggest(keyword, _ACTION_PARTS)}"
            raise source.error(message, node, index)
        if keyword in parts:
            raise source.error(f"{keyword} is given twice.", node, index)
        if index + 1 == len(node) or node[index + 1] in _ACTION_PARTS:
            raise source.error(f"nothing follows {keyword}. Write () or leave it out.", node, index)
        parts[keyword] = index + 1
    return parts
