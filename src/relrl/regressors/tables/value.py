"""The value of after-states, learning its weights and its structure together."""

from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Floats, Ints, with_room
from relrl.base.errors import LimitError, WorldError, counted, quote
from relrl.logic.atoms import Atom, format_atom
from relrl.regressors.tables.bayes import BayesFit
from relrl.regressors.tables.experience import Fit, Trajectory
from relrl.regressors.tables.layout import BLAME, LOSSES, MAX_ARITY, WINS, Group, Layout, Relation, pattern_of
from relrl.regressors.tables.linear import LinearFit
from relrl.regressors.tables.scoring import FIRST, SECOND, score
from relrl.regressors.tables.settings import TableSettings
from relrl.regressors.tables.structure import RecentStates, best_attribute_join
from relrl.worlds.views import AfterStates, Attribute, Lexicon

CONJUNCTIONS_PER_ROUND = 10
SLOWDOWN = 0.05  # In long runs, a round of structure learning waits for this share of new episodes.


class Join(NamedTuple):
    """For attributes, `first` and `second` are patterns of their names. For a conjunction they are atoms."""

    episode: int
    kind: str
    first: Atom
    second: Atom
    surplus: float


class RelationalValue:
    def __init__(self, settings: TableSettings, lexicon: Lexicon, *, learning: bool = True) -> None:
        self.settings, self.lexicon, self.layout = settings, lexicon, Layout()
        self.fit: Fit = (
            BayesFit(self.layout, settings, learning) if settings.fit == "bayes" else LinearFit(self.layout, settings)
        )
        self.joins: list[Join] = []
        self.episodes = self.states = self.last_round = 0
        self._recent = RecentStates()
        self._atoms: Ints = np.zeros(0, np.int32)

    def __len__(self) -> int:
        return len(self.fit)

    def log_odds(self, states: AfterStates) -> Floats:
        """The log-odds of success for each after-state."""
        self._atoms = with_room(self._atoms, len(states.codes))
        log_odds = np.empty(len(states.results))
        while not score(self.layout.scorer, states, self._atoms, log_odds):
            end = states.starts[len(states.results)]
            codes = list(dict.fromkeys(states.codes[:end][self._atoms[:end] == 0].tolist()))
            self.layout.add_codes(codes, [self.add_atom(self.lexicon.atom(code)) for code in codes])
            self.fit.catch_up()
        return log_odds

    def atoms_of(self, states: AfterStates, index: int) -> Ints:
        """The atoms of one of the after-states that were scored last."""
        return self._atoms[states.starts[index] : states.starts[index + 1]].copy()

    def add_atom(self, atom: Atom) -> int:
        name, arity = key = atom[0], len(atom) - 1
        if key not in self.layout.relations:
            if arity > MAX_ARITY:
                raise LimitError(f"the relation {quote(name)} has more attributes than the limit of {MAX_ARITY}.")
            unnamed = [Attribute(f"#{position + 1}") for position in range(arity)]
            attributes = tuple(Attribute(str(n), float(span)) for n, span in self.lexicon.relations.get(name, unnamed))
            if len(attributes) != arity:
                listed = counted(len(attributes), "attribute")
                raise WorldError(f"relations lists {listed} for {quote(name)}, but found {format_atom(atom)}.")
            groups: list[Group] = [(position,) for position in range(arity)]
            if self.settings.structure == "full":
                groups = [tuple(range(arity))]
            self.layout.relations[key] = Relation(name, attributes, groups, self.fit.first_tables(groups))
        return self.layout.add_atom(atom)

    def learn(self, trajectory: Trajectory, blames: list[tuple[int, float]]) -> None:
        """Learn from one episode. `blames` are atoms, each with losses beyond those of the outcome."""
        counts, outcomes = self.layout.counts, np.repeat(trajectory.outcomes, np.diff(trajectory.starts))
        np.add.at(counts[:, WINS], trajectory.atoms, outcomes)
        np.add.at(counts[:, LOSSES], trajectory.atoms, 1 - outcomes)
        for atom, losses in blames:
            counts[atom, BLAME] += losses
        self.fit.learn(trajectory, blames)
        self.episodes += 1
        self.states += len(trajectory.players)
        settings = self.settings
        conjoining = settings.structure in ("fc", "tan") and self.layout.pairs < settings.conjunctions
        self._recent.add(trajectory)
        if self.episodes - self.last_round >= max(settings.interval, SLOWDOWN * self.episodes):
            self.last_round = self.episodes
            if settings.structure in ("faa", "fc", "tan"):
                self._join_attributes(tree=settings.structure == "tan")
            if conjoining:
                self._conjoin()
            self.fit.catch_up()

    def _join_attributes(self, *, tree: bool) -> None:
        recent = self._recent.occurrences()
        for relation in self.layout.relations.values():
            if join := best_attribute_join(self.layout, relation, max(self.states, 2), recent, tree=tree):
                merged = [group for group in relation.groups if join.first[0] in group or join.second[0] in group]
                relation.groups = [group for group in relation.groups if group not in merged]
                relation.groups.append(tuple(sorted(merged[0] + merged[1])))
                self.fit.join(relation, join.first, join.second)
                names = (relation.name, *(attribute.name for attribute in relation.attributes))
                first, second = pattern_of(names, join.first), pattern_of(names, join.second)
                self.joins.append(Join(self.episodes, "attributes", first, second, join.surplus))

    def _conjoin(self) -> None:
        """Naive Bayes stays a Bayes net only if joined atoms form separate pairs or, for TAN, trees."""
        layout, settings = self.layout, self.settings
        pairs = [frozenset(pair) for pair in layout.scorer.pairs[1 : layout.pairs + 1, [FIRST, SECOND]].tolist()]
        most = min(layout.pairs + CONJUNCTIONS_PER_ROUND, settings.conjunctions)
        for surplus, first, second, counts in self._recent.conjunctions():
            if layout.pairs == most:
                return
            if settings.structure == "tan":
                taken = second in _linked(first, pairs)
            elif settings.fit == "bayes":
                taken = any(first in pair or second in pair for pair in pairs)
            else:
                # If one implies the other, a fitted weight for the conjunction would add nothing.
                taken = {first, second} in pairs or not (counts[:, 0, 1].any() and counts[:, 1, 0].any())
            if not taken:
                pairs.append(frozenset((first, second)))
                layout.add_pair(first, second, layout.add_cell(()))
                self.fit.conjoin(counts)
                self.joins.append(Join(self.episodes, "atoms", layout.atoms[first], layout.atoms[second], surplus))


def _linked(atom: int, pairs: list[frozenset[int]]) -> set[int]:
    """The atoms that a chain of pairs leads to."""
    reached, size = {atom}, 0
    while size < len(reached):
        size = len(reached)
        reached = reached.union(*(pair for pair in pairs if not reached.isdisjoint(pair)))
    return reached
