"""Reading a problem."""

from relrl.base.errors import quote
from relrl.base.files import PathLike
from relrl.logic.atoms import Atom, State
from relrl.worlds.pddl.domain import parse_domain
from relrl.worlds.pddl.formulas import TOTAL_COST, Scope
from relrl.worlds.pddl.sections import Definition, definitions, read_objects, sections, unsupported
from relrl.worlds.pddl.source import Node, Source, collector_paused
from relrl.worlds.pddl.syntax import Domain, Problem, format_pddl

_SECTIONS = (":domain", ":requirements", ":objects", ":init", ":goal", ":metric", ":length")


def read_problem(path: PathLike, domain: Domain | None = None) -> Problem:
    """Read a problem of `domain`. If the file holds a domain as well, that one counts."""
    with collector_paused():
        source = Source(path)
        found = definitions(source)
        if "problem" not in found:
            raise source.error("expected a problem, but this is a domain.", found["domain"].node, 1)
        if "domain" in found:
            domain = parse_domain(source, found["domain"])
        if domain is None:
            raise source.error("this problem needs its domain file.", found["problem"].node, 1)
        problem = _problem(source, found["problem"], domain)
        del source, found  # Or the collector would walk the whole tree once more.
        return problem


def kinds_defined(path: PathLike) -> set[str]:
    """Whether the file defines a `domain`, a `problem`, or both."""
    return set(definitions(Source(path)))


def _problem(source: Source, definition: Definition, domain: Domain) -> Problem:
    parts = sections(source, definition, _SECTIONS)
    for node in parts[":domain"]:
        if (name := source.word(node, 1, "the domain's name")) != domain.name:
            message = f"this problem is for the domain {quote(name)}, but the domain is {quote(domain.name)}."
            raise source.error(message, node, 1)
        source.end(node, 2)
    for keyword in (":goal", ":metric"):
        if len(parts[keyword]) > 1:
            raise source.error(f"{keyword} is given twice.", parts[keyword][1], 0)
    if not parts[":goal"]:
        raise source.error("the problem has no (:goal ...).", definition.node, 1)
    [goal] = parts[":goal"]
    if len(goal) < 2:
        raise source.error("expected the goal's condition.", goal, 1)
    source.end(goal, 2, " Several goals need (and ...).")
    objects = read_objects(source, parts[":objects"], domain.types, domain.constants)
    scope = Scope(source, domain, objects)
    init, values = _init(scope, parts[":init"])
    return Problem(
        name=definition.name,
        domain=domain,
        objects=objects,
        init=init,
        values=values,
        goal=scope.condition(goal, 1),
        minimises_cost=any(_minimises_cost(source, node) for node in parts[":metric"]),
    )


def _init(scope: Scope, nodes: list[Node]) -> tuple[State, dict[Atom, float]]:
    source = scope.source
    true: list[Atom] = []
    false: dict[Atom, Node] = {}
    values: dict[Atom, float] = {}

    def read(section: Node) -> None:
        for index in range(1, len(section)):
            node = section[index]
            if isinstance(node, str) or not node:
                true.append(scope.atom(section, index))
            elif node[0] == "and":
                read(node)
            elif node[0] == "not":
                false[scope.atom(scope.negation(node), 1)] = node
            elif node[0] == "=":
                _assign(scope, node, values)
            elif node[0] == "at" and isinstance(node[-1], list):
                raise unsupported(source, "temporal planning", node)
            else:
                true.append(scope.application(node, scope.domain.predicates, "predicate"))

    for section in nodes:
        read(section)
    init = frozenset(true)
    for atom, node in false.items():
        if atom in init:
            raise source.error(f"{format_pddl(atom)} is listed as both true and false.", node)
    return init, values


def _assign(scope: Scope, node: Node, values: dict[Atom, float]) -> None:
    source = scope.source
    term: Atom = (TOTAL_COST,)
    if node[1:2] != [TOTAL_COST]:
        term = scope.application(source.child(node, 1, "a function in brackets"), scope.domain.functions, "function")
    value = scope.number(node, 2)
    source.end(node, 3)
    if term != (TOTAL_COST,) and values.setdefault(term, value) != value:
        raise source.error(f"{format_pddl(term)} is given two different values.", node, 2)


def _minimises_cost(source: Source, node: Node) -> bool:
    if node[1:] in (["minimize", [TOTAL_COST]], ["minimize", TOTAL_COST]):
        return True
    if node[1:] in (["minimize", ["total-time"]], ["minimize", "total-time"]):
        return False
    raise source.error("the only metric that is supported is (:metric minimize (total-cost)).", node, 1)
