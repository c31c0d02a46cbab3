"""Reading a problem."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

from relrl.base.errors import PddlError, quote, warn, warn_once
from relrl.base.files import PathLike
from relrl.logic.arithmetic import Numeric, bounds, terms_in, times
from relrl.logic.atoms import Atom, State, has_value, split_values, with_value
from relrl.logic.effects import NOTHING, Chance, Effect, combined
from relrl.logic.formulas import FALSE
from relrl.worlds.pddl.domain import parse_domain, read_domain
from relrl.worlds.pddl.effects import A_COST, read_chance, require_basic
from relrl.worlds.pddl.formulas import Scope
from relrl.worlds.pddl.sections import Definition, definitions, read_objects, sections, unsupported
from relrl.worlds.pddl.source import Node, Source, Text, collector_paused, named
from relrl.worlds.pddl.syntax import REWARD, TOTAL_COST, TOTAL_TIME, Domain, Problem, format_pddl

_SECTIONS = (":domain", ":requirements", ":objects", ":init", ":goal", ":goal-reward", ":metric", ":length")
_METRICS = (
    ("minimize", TOTAL_COST),
    ("minimize", TOTAL_TIME),
    ("maximize", REWARD),
    ("maximize", "goal-achieved"),
    ("maximize", "goal-probability"),
)
OWN_DOMAIN = "{path}: the domain {place} is used, and it differs from {named}."


def read_problem(path: PathLike | Text, domain: Domain | PathLike | None = None, *, own_domain: bool = True) -> Problem:
    """Read a problem of `domain`. If the file holds a domain as well, that one counts, unless `own_domain` is false."""
    domain = domain if domain is None or isinstance(domain, Domain) else read_domain(domain)
    with collector_paused():
        source = Source(named(path, "<problem text>"))
        found = definitions(source)
        if "problem" not in found:
            raise source.error("expected a problem, but this is a domain.", found["domain"].node, 1)
        if "domain" in found and (own_domain or domain is None):
            given, domain = domain, parse_domain(source, found["domain"])
            if given not in (None, domain):
                note = OWN_DOMAIN.format(path=source.path, place="inside this file", named="the one given")
                warn(note)
        if domain is None:
            message = "this is a problem, and it needs its domain file. The domain file comes first."
            raise source.error(message, found["problem"].node, 1)
        problem = _problem(source, found["problem"], domain)
        del source, found  # Or the collector would walk the whole tree once more.
        return problem


def _problem(source: Source, definition: Definition, domain: Domain) -> Problem:
    parts = sections(source, definition, _SECTIONS)
    others = [node for node in parts[":domain"] if source.word(node, 1, "the domain's name") != domain.name]
    for node in parts[":domain"]:
        source.end(node, 2)
    try:
        problem = _contents(source, definition, parts, domain)
    except PddlError as error:
        if not others:
            raise
        names = f"It is for the domain {quote(others[0][1])}, but the domain is {quote(domain.name)}."
        raise PddlError(f"{error}\n{names}") from None
    if others:
        warn_once(f"A problem names another domain than {quote(domain.name)}, but fits it.")
    return problem


def _contents(source: Source, definition: Definition, parts: Mapping[str, list[Node]], domain: Domain) -> Problem:
    for keyword in (":goal", ":goal-reward", ":metric"):
        if len(parts[keyword]) > 1:
            raise source.error(f"{keyword} is given twice.", parts[keyword][1], 0)
    objects = read_objects(source, parts[":objects"], domain.types, domain.constants)
    scope = Scope(source, domain, objects)
    init, values, chances = _init(scope, parts[":init"])
    metric = _metric(scope, parts[":metric"][0]) if parts[":metric"] else None
    maximises_reward = metric == REWARD or (metric is None and (domain.has_rewards or bool(parts[":goal-reward"])))
    goal, goal_reward = FALSE, float(not (maximises_reward and domain.has_rewards))
    for node in parts[":goal"]:
        if len(node) < 2:
            raise source.error("expected the goal's condition.", node, 1)
        source.end(node, 2, " Several goals need (and ...).")
        goal = scope.condition(node, 1)
    if not parts[":goal"] and not (maximises_reward and domain.has_rewards):
        raise source.error("the problem has no (:goal ...).", definition.node, 1)
    for node in parts[":goal-reward"]:
        given = _goal_reward(scope, node, values)
        source.end(node, 2)
        goal_reward = given if maximises_reward else goal_reward
    general = None if isinstance(metric, str) else metric
    objective = metric == TOTAL_COST or general is not None, maximises_reward, goal_reward
    initial_cost = values.pop((TOTAL_COST,), 0.0)
    for term in terms_in(general or 0.0):
        if term not in values and not _is_always_drawn(term, chances) and term[0] not in (TOTAL_COST, TOTAL_TIME):
            raise source.error(f"the metric reads {format_pddl(term)}, which has no value.", parts[":metric"][0], 2)
    problem = Problem(definition.name, domain, objects, init, values, goal, *objective, metric=general, chances=chances)
    if problem.tracks_cost:
        return replace(problem, values={**values, (TOTAL_COST,): initial_cost})
    return replace(problem, initial_cost=initial_cost * problem.minimises_cost)


def _init(scope: Scope, nodes: list[Node]) -> tuple[State, dict[Atom, float], tuple[Chance, ...]]:
    source = scope.source
    true: list[Atom] = []
    false: dict[Atom, Node] = {}
    values: dict[Atom, float] = {}
    random: list[tuple[Node, Chance]] = []
    effects = [part for schema in scope.domain.schemas.values() for part in schema.effect.parts()]
    costs = {cost[0] for effect in effects for cost in effect.costs if isinstance(cost, tuple)} - scope.domain.changing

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
                _assign(scope, node, values, costs)
            elif node[0] == "at" and isinstance(node[-1], list):
                raise unsupported(source, "temporal planning", node)
            elif node[0] == "probabilistic" and scope.keyword(node):
                effect = read_chance(scope, node, partial(_outcome, costs))
                random.extend((node, each) for each in effect.branches if isinstance(each, Chance))
                plain, given = split_values(effect.adds)
                true.extend(plain)
                values.update(given)
            else:
                true.append(scope.application(node, scope.domain.predicates, "predicate"))
            if scope.domain.derived and true:
                require_basic(scope, true[-1], section, index)

    for section in nodes:
        read(section)
    init = frozenset(true)
    for atom, node in false.items():
        if atom in init:
            raise source.error(f"{format_pddl(atom)} is listed as both true and false.", node)
    valued = set(values)
    for node, chance in random:
        terms = {atom[:-1] for outcome in chance.effects for atom in outcome.adds if has_value(atom)}
        for term in sorted(terms & valued):
            raise source.error(f"{format_pddl(term)} may be given two different values.", node, 0)
        valued |= terms
    return init, values, tuple(chance for _, chance in random)


def _outcome(costs: set[str], scope: Scope, parent: Node, index: int) -> Effect:
    """Of a chance in the initial state."""
    node = parent[index]
    if isinstance(node, list) and scope.keyword(node) == "and":
        return combined(*(_outcome(costs, scope, node, place) for place in range(1, len(node))))
    if isinstance(node, list) and node[:1] == ["="]:
        _assign(scope, node, values := dict[Atom, float](), costs)
        return Effect(adds=tuple(with_value(term, value) for term, value in values.items()))
    if isinstance(node, list) and scope.keyword(node) == "not":
        scope.atom(scope.negation(node), 1)
        return NOTHING
    if isinstance(node, list) and scope.keyword(node) == "probabilistic":
        raise scope.source.error("in :init, an outcome holds only atoms and values. List its cases apart.", node, 0)
    return Effect(adds=(require_basic(scope, scope.atom(parent, index), parent, index),))


def _is_always_drawn(term: Atom, chances: Iterable[Chance]) -> bool:
    return any(all(term in split_values(outcome.adds)[1] for outcome in each.effects) for each in chances)


def _goal_reward(scope: Scope, node: Node, values: Mapping[Atom, float]) -> float:
    if len(node) < 2 or not isinstance(node[1], list):
        return scope.number(node, 1, "a number")
    for term in terms_in(amount := scope.numeric(node, 1)):
        if term not in values or term[0] in {*scope.domain.changing, TOTAL_COST}:
            raise scope.source.error(f"the goal's reward reads {format_pddl(term)}, which has no fixed value.", node, 1)
    low, high = bounds(amount, lambda term: (values[term], values[term]))
    if low != high or not math.isfinite(low):
        raise scope.source.error("the goal's reward divides by 0.", node, 1)
    return low


def _assign(scope: Scope, node: Node, values: dict[Atom, float], costs: set[str]) -> None:
    source = scope.source
    term = () if node[1:2] in ([REWARD], [[REWARD]]) else scope.term(node, 1)
    value = scope.number(node, 2, *(A_COST if term and term[0] in costs else ("a number", -math.inf)))
    source.end(node, 3)
    if value and not term:
        raise source.error("the reward starts at 0. To pay for reaching the goal, use (:goal-reward ...).", node, 2)
    if term and values.setdefault(term, value) != value:
        raise source.error(f"{format_pddl(term)} is given two different values.", node, 2)


def _metric(scope: Scope, node: Node) -> str | Numeric:
    """The name of a usual one, or else what is to be minimised."""
    for direction, quantity in _METRICS:
        if node[1:] in ([direction, [quantity]], [direction, quantity]):
            return quantity
    if len(node) != 3 or node[1] not in ("minimize", "maximize"):
        raise scope.source.error("expected (:metric minimize NUMBER) or (:metric maximize NUMBER).", node, 1)
    domain = replace(scope.domain, functions={TOTAL_TIME: (), **scope.domain.functions})
    return times(1.0 if node[1] == "minimize" else -1.0, replace(scope, domain=domain).numeric(node, 2))
