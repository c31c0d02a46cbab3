"""Reading atoms, conditions and effects."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from relrl.base.errors import counted, quote, suggest
from relrl.logic.atoms import Atom
from relrl.logic.queries import Literal
from relrl.worlds.pddl.sections import FEATURE_OF, unsupported
from relrl.worlds.pddl.source import Node, Source
from relrl.worlds.pddl.syntax import OBJECT, Domain, Effect, Type, format_type

TOTAL_COST = "total-cost"
_EQUALITY = {"=": (frozenset({OBJECT}),) * 2}


@dataclass(frozen=True)
class Scope:
    """Reads the formulas of one action or one problem. Each method reads the item `index` of `parent`."""

    source: Source
    domain: Domain
    terms: Mapping[str, frozenset[str]]
    """Each object and variable in scope, with the types that it can belong to."""

    def condition(self, parent: Node, index: int) -> tuple[Literal, ...]:
        literals: list[Literal] = []

        def read(parent: Node, index: int, positive: bool) -> None:
            node = parent[index]
            if isinstance(node, str):
                literals.append(Literal(self.atom(parent, index), positive))
            elif not node or node[0] == "and":
                if not positive and len(node) != 2:
                    raise unsupported(self.source, "disjunction", parent)
                for place in range(1, len(node)):
                    read(node, place, positive)
            elif node[0] == "not":
                read(self.negation(node), 1, not positive)
            elif node[0] == "=":
                if any(isinstance(item, list) for item in node):
                    raise unsupported(self.source, "numeric planning", node)
                literals.append(Literal(self.application(node, _EQUALITY, "predicate"), positive))
            else:
                literals.append(Literal(self.atom(parent, index), positive))

        read(parent, index, True)
        return tuple(dict.fromkeys(literals))

    def effect(self, parent: Node, index: int) -> Effect:
        adds: list[Atom] = []
        deletes: list[Atom] = []
        costs: list[float | Atom] = []

        def read(parent: Node, index: int) -> None:
            node = parent[index]
            if isinstance(node, str):
                adds.append(self.atom(parent, index))
            elif not node or node[0] == "and":
                for place in range(1, len(node)):
                    read(node, place)
            elif node[0] == "not":
                deletes.append(self.atom(self.negation(node), 1))
            elif node[0] == "increase" and "increase" not in self.domain.predicates:
                costs.append(self._cost(node))
            else:
                adds.append(self.atom(parent, index))

        read(parent, index)
        return Effect(tuple(adds), tuple(deletes), tuple(costs))

    def negation(self, node: Node) -> Node:
        """`node`, after checking that this `not` has one operand."""
        if len(node) < 2 or (isinstance(node[1], str) and len(node) > 2):
            raise self.source.error("expected an atom in brackets after 'not'.", node, 1)
        self.source.end(node, 2, " 'not' takes one atom.")
        return node

    def atom(self, parent: Node, index: int) -> Atom:
        node = parent[index]
        if isinstance(node, list):
            return self.application(node, self.domain.predicates, "predicate")
        if self.domain.predicates.get(node) != ():
            raise self.source.error(f"expected an atom in brackets, not {quote(node)}.", parent, index)
        return (node,)

    def application(self, node: Node, signatures: Mapping[str, tuple[Type, ...]], kind: str) -> Atom:
        """A predicate, function or action with its terms, checked against its signature."""
        source = self.source
        if node and isinstance(node[0], list):
            raise source.error("expected a name after '('. Is 'and' missing, or is there a '(' too many?", node, 0)
        name = source.word(node, 0, "a name after '('")
        if name not in signatures:
            if name == "decrease" and node[1:2] in (["reward"], [["reward"]]):
                raise unsupported(source, FEATURE_OF["reward"], node)
            if name in FEATURE_OF:
                raise unsupported(source, FEATURE_OF[name], node)
            raise source.error(f"unknown {kind} {quote(name)}.{suggest(name, signatures)}", node, 0)
        if len(node) != 1 + len(signatures[name]):
            expected = counted(len(signatures[name]), "argument")
            raise source.error(f"the {kind} {quote(name)} takes {expected}, not {len(node) - 1}.", node, 0)
        atom = [name]
        for admitted in signatures[name]:
            term = node[len(atom)]
            if not isinstance(term, str) or admitted.isdisjoint(self.terms.get(term, ())):
                raise source.error(self._bad_term(term, name, len(atom), admitted), node, len(atom))
            atom.append(term)
        return tuple(atom)

    def number(self, node: Node, index: int) -> float:
        word = self.source.word(node, index, "a number")
        try:
            value = float(word)
        except ValueError:
            value = math.nan
        if not 0 <= value < 1e100:
            raise self.source.error(f"expected a cost, a number from 0 up, not {quote(word)}.", node, index)
        return value

    def _bad_term(self, term: "str | Node", name: str, position: int, admitted: Type) -> str:
        if isinstance(term, list):
            return "expected an object or a variable, not a bracket."
        if term not in self.terms:
            kind = "variable" if term.startswith("?") else "object"
            return f"unknown {kind} {quote(term)}.{suggest(term, self.terms)}"
        return f"argument {position} of {quote(name)} must be of type {format_type(admitted)}; {quote(term)} is not."

    def _cost(self, node: Node) -> float | Atom:
        if len(node) < 2 or node[1] not in (TOTAL_COST, [TOTAL_COST]):
            if len(node) > 1 and isinstance(target := node[1], list):
                self.application(target, self.domain.functions, "function")
            raise unsupported(self.source, "numeric planning", node)
        self.source.end(node, 3)
        if len(node) == 3 and isinstance(amount := node[2], list):
            if amount == [TOTAL_COST]:
                raise unsupported(self.source, "numeric planning", amount)
            return self.application(amount, self.domain.functions, "function")
        return self.number(node, 2)
