"""Any goal as a list of ground literals, so that a learner can see which parts of it are open.

A `forall` is written out, and each part that is no literal becomes an atom of a derived predicate, named by its form.
What becomes of a goal depends on its text alone, so that rules about it carry over from problem to problem.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

from relrl.base.clock import checkpoint
from relrl.base.errors import LimitError
from relrl.logic.atoms import Atom
from relrl.logic.formulas import (
    Axiom,
    Conjunction,
    Formula,
    Quantified,
    Type,
    Variables,
    free_terms,
    negated,
    substituted,
)
from relrl.logic.queries import Literal
from relrl.worlds.pddl.syntax import OBJECT, Problem, format_formula

MAX_INSTANCES = 1_000_000
MOST_ARGUMENTS = 8

Binding: TypeAlias = Mapping[str, str]


class _Expansion(NamedTuple):
    """The body is wanted for each way to fill the variables that meets the static `conditions`."""

    variables: Variables
    conditions: list[Literal]
    body: Conjunction
    may_range: bool
    """Whether a variable in the body may still range over its whole type. Two would square the goal."""


class GroundGoal:
    """`facts` list the objects for which each of the `axioms` is wanted."""

    def __init__(self, problem: Problem, fluents: Collection[str]) -> None:
        self._problem, self._fluents, self._instances = problem, fluents, 0
        self._expansion, self._predicate = cache(self._expand), cache(self._define)
        self._objects_of, self._index = cache(self._find_objects), cache(self._index_facts)
        self.axioms: dict[str, Axiom] = {}
        self.facts: list[Atom] = []
        self.literals = tuple(dict.fromkeys(self._literals(problem.goal, {}, True) if problem.has_goal else ()))

    def _literals(self, conjunction: Conjunction, binding: Binding, may_range: bool) -> Iterator[Literal]:
        for formula in conjunction:
            self._count(bool(binding))
            if isinstance(formula, Literal):
                yield formula.ground(binding) if binding else formula
            elif isinstance(formula, Quantified) and (expansion := self._expansion(formula, may_range)):
                own = dict(formula.variables)
                outer = {variable: obj for variable, obj in binding.items() if variable not in own}
                for inner in self._bindings(expansion, outer):
                    yield from self._literals(expansion.body, inner, expansion.may_range)
            else:
                name, terms = self._predicate(formula)
                objects = [binding.get(term, term) for term in terms]
                self.facts.append((f"wanted:{name}", *objects))
                yield Literal((name, *objects))

    def _expand(self, formula: Quantified, may_range: bool) -> _Expansion | None:
        """Over the variables that static atoms pick out, as in `(imply (destination ?box ?city) ...)`, and one more."""
        if not formula.universal:
            return None
        exceptions = negated(formula.body)
        static = [each for each in exceptions if isinstance(each, Literal) and each.atom[0] not in self._fluents]
        picked = {term for literal in static if _picks(literal) for term in literal.atom[1:]}
        loose = tuple(pair for pair in formula.variables if pair[0] not in picked)
        left = dict(loose[may_range:])
        if not (variables := tuple(pair for pair in formula.variables if pair[0] not in left)):
            return None
        conditions = dict.fromkeys(each for each in static if left.keys().isdisjoint(each.atom[1:]))
        body = negated(tuple(each for each in exceptions if each not in conditions)) if conditions else formula.body
        body = (Quantified(True, tuple(left.items()), body),) if left else body
        return _Expansion(variables, list(conditions), body, may_range and not loose)

    def _bindings(self, expansion: _Expansion, outer: Binding) -> Iterator[Binding]:
        problem, kinds = self._problem, dict(expansion.variables)
        found = [outer]
        for literal in filter(_picks, expansion.conditions):
            if found and not kinds.keys() & set(literal.atom[1:]) <= found[0].keys():
                found = [more for binding in found for more in self._matches(literal.ground(binding).atom, binding)]
        for variable, admitted in expansion.variables:
            if found and variable not in found[0]:
                self._count(len(found) * len(objects := self._objects_of(admitted)))
                found = [{**binding, variable: obj} for binding in found for obj in objects]
        for binding in found:
            tests = (literal.ground(binding) for literal in expansion.conditions)
            if all(admitted & problem.objects[binding[variable]] for variable, admitted in kinds.items()) and all(
                (atom[1] == atom[2] if atom[0] == "=" else atom in problem.init) == positive for atom, positive in tests
            ):
                yield binding

    def _matches(self, pattern: Atom, binding: Binding) -> list[Binding]:
        """A variable that stands twice in the pattern gets its last object: the caller tests the atom again."""
        given = tuple(place for place, term in enumerate(pattern) if not term.startswith("?"))
        atoms = self._index(pattern[0], given).get(tuple(pattern[place] for place in given), ())
        self._count(len(atoms))
        return [
            {**binding, **{term: obj for term, obj in zip(pattern, atom, strict=True) if term.startswith("?")}}
            for atom in atoms
        ]

    def _index_facts(self, predicate: str, places: tuple[int, ...]) -> Mapping[Atom, Sequence[Atom]]:
        index = defaultdict[Atom, list[Atom]](list)
        for atom in sorted(atom for atom in self._problem.init if atom[0] == predicate):
            index[tuple(atom[place] for place in places)].append(atom)
        return index

    def _find_objects(self, admitted: Type) -> list[str]:
        return sorted(self._problem.objects_of(admitted))

    def _count(self, instances: int) -> None:
        self._instances += instances
        if self._instances > MAX_INSTANCES:
            raise LimitError(f"the goal's quantifiers have more instances than the limit of {MAX_INSTANCES:,}.")
        if instances:
            checkpoint()

    def _define(self, formula: Formula) -> tuple[str, list[str]]:
        """The formula's predicate, and the variables and objects that are its arguments."""
        terms = [term for term in free_terms((formula,)) if term not in self._problem.domain.constants]
        terms = terms if len(terms) <= MOST_ARGUMENTS else [term for term in terms if term.startswith("?")]
        variables = {term: f"?#{index}." for index, term in enumerate(terms)}  # No other variable is named so.
        [form], numbers = substituted((formula,), variables), dict[str, int]()
        name = re.sub(
            r"\?[^\s()]+", lambda found: f"?{numbers.setdefault(found[0], len(numbers) + 1)}", format_formula(form)
        )
        typed = tuple((variable, frozenset({OBJECT})) for variable in variables.values())
        self.axioms.setdefault(name, Axiom(name, typed, (Literal((f"wanted:{name}", *variables.values())), form)))
        return name, terms


def _picks(literal: Literal) -> bool:
    return literal.positive and literal.atom[0] != "="
