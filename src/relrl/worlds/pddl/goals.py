"""Any goal as a list of ground literals, so that a learner can see which parts of it are open.

`forall` is written out, and the static atoms may then settle a part down to literals. Each part that is left becomes
an atom of a derived predicate, which is named by the part's form and so means the same in every problem.
"""

from collections.abc import Collection, Iterator, Mapping
from functools import cache
from itertools import product
from math import prod

from relrl.logic.atoms import Atom
from relrl.logic.formulas import (
    Axiom,
    Conjunction,
    Either,
    Formula,
    Quantified,
    Type,
    literals_in,
    parts_of,
    substituted,
)
from relrl.logic.queries import Literal
from relrl.worlds.pddl.syntax import OBJECT, Problem, format_formula

MOST_PARTS = 500_000
"""Quantifiers are written out until they have made this many formulas. Later ones are left whole."""
MOST_ARGUMENTS = 8


class GroundGoal:
    """`facts` list the objects for which each of the `axioms` is wanted."""

    def __init__(self, problem: Problem, fluents: Collection[str]) -> None:
        self._problem, self._fluents, self._parts = problem, fluents, 0
        self._objects_of = cache(self._find_objects)
        self.axioms: dict[str, Axiom] = {}
        self.facts: list[Atom] = []
        self.literals = tuple(dict.fromkeys(self._literals(problem.goal, {}) if problem.has_goal else ()))

    def _literals(self, conjunction: Conjunction, binding: Mapping[str, str]) -> Iterator[Literal]:
        for formula in conjunction:
            if isinstance(formula, Literal) and not binding:
                yield formula
            elif isinstance(formula, Quantified) and formula.universal and self._can_write_out(formula):
                for inner in self._bindings(formula, binding):
                    yield from self._literals(formula.body, inner)
            elif isinstance(literals := self._settled(formula, binding), list):
                yield from literals
            else:
                yield Literal(self._derived(substituted((formula,), binding)))

    def _settled(self, formula: Formula, binding: Mapping[str, str]) -> list[Literal] | bool:
        """The literals that it comes down to; or False if it cannot hold, and True if it can in several ways."""
        if isinstance(formula, Literal):
            atom, positive = literal = formula.ground(binding)
            if atom[0] in self._fluents:
                return [literal]
            return [] if (atom[1] == atom[2] if atom[0] == "=" else atom in self._problem.init) == positive else False
        if isinstance(formula, Either):
            options = [self._all_settled(option, binding) for option in formula.options]
        elif formula.universal or not self._can_write_out(formula):
            return True
        else:
            options = [self._all_settled(formula.body, inner) for inner in self._bindings(formula, binding)]
        possible = [option for option in options if option is not False]
        return [] if [] in possible else possible[0] if len(possible) == 1 else bool(possible)

    def _all_settled(self, conjunction: Conjunction, binding: Mapping[str, str]) -> list[Literal] | bool:
        parts = [self._settled(formula, binding) for formula in conjunction]
        lists = [part for part in parts if isinstance(part, list)]
        return [each for part in lists for each in part] if len(lists) == len(parts) else False not in parts

    def _can_write_out(self, formula: Quantified) -> bool:
        instances = prod(len(self._objects_of(admitted)) for _, admitted in formula.variables)
        parts = instances * sum(1 for _ in parts_of((formula,)))
        if fits := self._parts + parts <= MOST_PARTS:
            self._parts += parts
        return fits

    def _bindings(self, formula: Quantified, outer: Mapping[str, str]) -> Iterator[Mapping[str, str]]:
        for objects in product(*(self._objects_of(admitted) for _, admitted in formula.variables)):
            yield {**outer, **{variable: obj for (variable, _), obj in zip(formula.variables, objects, strict=True)}}

    def _find_objects(self, admitted: Type) -> list[str]:
        return sorted(name for name, kinds in self._problem.objects.items() if not admitted.isdisjoint(kinds))

    def _derived(self, part: Conjunction) -> Atom:
        problem = self._problem
        terms = dict.fromkeys(term for atom, _ in literals_in(part) for term in atom[1:])
        objects = [term for term in terms if term in problem.objects and term not in problem.domain.constants]
        objects = objects if len(objects) <= MOST_ARGUMENTS else []
        # No variable of a file begins so.
        variables = {obj: f"?#{chr(ord('a') + index)}" for index, obj in enumerate(objects)}
        [form] = substituted(part, variables)
        name = format_formula(form)
        wanted, typed = f"wanted:{name}", tuple((variable, frozenset({OBJECT})) for variable in variables.values())
        self.axioms.setdefault(name, Axiom(name, typed, (Literal((wanted, *variables.values())), form)))
        self.facts.append((wanted, *objects))
        return (name, *objects)
