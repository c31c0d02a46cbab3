"""The aspects of a step that a world model predicts, each by a tree of its own.

The changes come in a fixed order. A tree sees those before it as atoms such as `deleted:on(a, b)`, so changes that
come together by chance are predicted together.
"""

from collections.abc import Iterable, Sequence
from itertools import permutations
from math import perm
from typing import NamedTuple, TypeAlias

from relrl.features.expressions.tree import Relation
from relrl.features.queries.language import Part, Query, action_text, variable_name
from relrl.logic.atoms import Action, Atom, State, action_of, format_atom
from relrl.regressors.trees.candidates import Candidates

DELETED, ADDED, ENDED, REWARD, DURATION = VERBS = ("deleted", "added", "ended", "reward", "duration")
ENDING: Atom = (f"{ENDED}:episode",)
AMOUNTS = {REWARD: 0.0, DURATION: 1.0}
"""With the value that each has until it has been learned."""
MOST_COMBINATIONS = 200

Objects: TypeAlias = tuple[str, ...]


class Aspect(NamedTuple):
    """A kind of change that an action makes, such as that `move(A, B)` deletes `on(A, C)`; or one of its amounts.

    As in a query, the first variables are the action's arguments, and the others stand for other objects.
    """

    action: Action
    verb: str
    predicate: str = ""
    variables: tuple[int, ...] = ()

    @classmethod
    def of(cls, action: Atom, change: Atom) -> "Aspect":
        objects = [*action[1:], *(obj for obj in dict.fromkeys(change[1:]) if obj not in action[1:])]
        verb, _, predicate = change[0].partition(":")
        return cls(action_of(action), verb, predicate, tuple(map(objects.index, change[1:])))

    @property
    def order(self) -> tuple[Action, int, "Aspect"]:
        return self.action, VERBS.index(self.verb), self

    @property
    def kind(self) -> Action:
        """Its tree takes it for an action, whose arguments are all the variables."""
        return Action(f"{action_text(self.action)}: {self}", max([self.action.arity, *(1 + v for v in self.variables)]))

    def __str__(self) -> str:
        if self.verb in AMOUNTS:
            return self.verb
        return format_atom((f"{self.verb}:{self.predicate}", *map(variable_name, self.variables)))

    def others_in(self, atom: Atom) -> Objects:
        """The objects that its other variables stand for in this atom."""
        return tuple(
            dict.fromkeys(atom[1 + place] for place, each in enumerate(self.variables) if each >= self.action.arity)
        )

    def cases(self, state: State, action: Atom, others: Sequence[str], more: Iterable[Objects]) -> dict[Objects, Atom]:
        """The objects for its variables with which it would be a change, and that change.

        An added atom is about the `others`, unless they combine in too many ways, or about one of `more`.
        """
        count, choices = len({each for each in self.variables if each >= self.action.arity}), set(more)
        if count and self.verb == DELETED:
            length = 1 + len(self.variables)
            choices.update(self.others_in(atom) for atom in state if atom[0] == self.predicate and len(atom) == length)
        elif count < 2 or perm(len(others), count) <= MOST_COMBINATIONS:
            choices.update(permutations(others, count))
        cases = {}
        for objects in sorted(
            action[1:] + each for each in choices if len({*each}.difference(action[1:])) == len(each) == count
        ):
            atom = (self.predicate, *[objects[each] for each in self.variables])
            if self.verb not in (ADDED, DELETED) or (atom in state) == (self.verb == DELETED):
                cases[objects] = marked(self.verb, atom)
        return cases


def marked(verb: str, atom: Atom) -> Atom:
    return (f"{verb}:{atom[0]}", *atom[1:])


def changes_between(before: State, after: State) -> State:
    return frozenset(
        [*(marked(DELETED, atom) for atom in before - after), *(marked(ADDED, atom) for atom in after - before)]
    )


def changed(state: State, changes: State) -> State:
    return state ^ {(change[0].partition(":")[2], *change[1:]) for change in changes if change != ENDING}


class AspectCandidates(Candidates):
    """Besides the usual tests, a tree may ask whether a change has come about."""

    def admit(self, aspect: Aspect) -> None:
        relation, action = Relation(aspect.predicate, len(aspect.variables), "true"), aspect.action
        others = ((relation, aspect.variables.index(each)) for each in range(action.arity, aspect.kind.arity))
        self.language.admit(aspect.kind, [*((action, each) for each in range(action.arity)), *others])

    def _tests(self, action: Action, stem: Query) -> list[Query]:
        tests = super()._tests(action, stem)
        singles = (test[0] for test in tests if len(test) == 1)
        of_changes = [
            (Part(Relation(f"{verb}:{each.name}", each.arity, "true"), variables),)
            for each, variables in singles
            if isinstance(each, Relation) and each.status == "true" and not each.constant
            for verb in (DELETED, ADDED)
        ]
        return tests if stem else [*tests, (Part(Relation(ENDING[0], 0, "true"), ()),), *of_changes]
