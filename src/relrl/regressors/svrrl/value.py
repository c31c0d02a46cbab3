"""The value of after-states, learning its weights and its structure together."""

from itertools import islice

import numpy as np

from relrl.base.arrays import Floats, Ints, with_room
from relrl.base.errors import LimitError, WorldError, counted, quote
from relrl.base.seeds import stream
from relrl.logic.atoms import Atom, format_atom
from relrl.regressors.svrrl import faa, fc
from relrl.regressors.svrrl.bayes import BayesFit
from relrl.regressors.svrrl.experience import Fit, Trajectory
from relrl.regressors.svrrl.layout import BLAME, LOSSES, MAX_ARITY, WINS, Group, Layout, Relation
from relrl.regressors.svrrl.linear import LinearFit, td_errors
from relrl.regressors.svrrl.patterns.growth import grow
from relrl.regressors.svrrl.patterns.language import axes_of, is_whole
from relrl.regressors.svrrl.patterns.matching import add_weights
from relrl.regressors.svrrl.patterns.proposals import Sample
from relrl.regressors.svrrl.patterns.weighted import AVERAGE, WEIGHT, WeightedPatterns
from relrl.regressors.svrrl.scoring import look_up, score_ends, score_tables
from relrl.regressors.svrrl.settings import TableSettings
from relrl.regressors.svrrl.structure import RECENT_STATES, Join, RecentStates
from relrl.worlds.views import AfterStates, AtomIndex, Attribute

SLOWDOWN = 0.05  # In long runs, a round of structure learning waits for this share of new episodes.
PATTERN_SLOWDOWN = 0.15
REPLAYED_STATES = 400_000
LONGEST_WAIT = 8000  # Episodes between two rounds of growing patterns.
AVERAGE_EVERY = 10  # Episodes.


class RelationalValue:
    def __init__(self, settings: TableSettings, index: AtomIndex, *, learning: bool = True) -> None:
        self.settings, self.index, self.layout = settings, index, Layout()
        self.patterns = WeightedPatterns(self.layout)
        self.fit: Fit = (
            BayesFit(self.layout, settings, learning)
            if settings.fit == "bayes"
            else LinearFit(self.layout, settings, self.patterns)
        )
        self.averages: Floats = np.zeros(1)
        self.joins: list[Join] = []
        self.episodes = self.states = self.last_round = 0
        self._recent = RecentStates(
            REPLAYED_STATES if settings.replay or settings.structure == "patterns" else RECENT_STATES
        )
        self._rng = stream(0, "replay")
        self._atoms: Ints = np.zeros(0, np.int32)

    def __len__(self) -> int:
        return len(self.fit)

    def log_odds(self, states: AfterStates) -> Floats:
        """The log-odds of success for each after-state."""
        starts = states.starts[: len(states.results) + 1]
        log_odds = self._sums(self.meet(states.codes[: starts[-1]]), starts)
        score_ends(states.results, log_odds)
        return log_odds

    def meet(self, codes: Ints) -> Ints:
        """The atom of each code, in an array that the next call reuses."""
        self._atoms = atoms = with_room(self._atoms, len(codes))
        while not look_up(self.layout.scorer, codes, atoms):
            new = list(dict.fromkeys(codes[atoms[: len(codes)] == 0].tolist()))
            self.layout.add_codes(new, [self.add_atom(self.index.atom(code)) for code in new])
            self.fit.catch_up()
            self.patterns.catch_up()
        return atoms

    def _sums(self, atoms: Ints, starts: Ints) -> Floats:
        score_tables(self.layout.scorer, atoms, starts, log_odds := np.empty(len(starts) - 1))
        if (patterns := self.patterns).patterns:
            add_weights(patterns.matcher.boards, patterns.weights, atoms, starts, log_odds)
        return log_odds

    def atoms_of(self, states: AfterStates, index: int) -> Ints:
        """The atoms of one of the after-states that were scored last."""
        return self._atoms[states.starts[index] : states.starts[index + 1]].copy()

    def add_atom(self, atom: Atom) -> int:
        name, arity = key = atom[0], len(atom) - 1
        if key not in self.layout.relations:
            if arity > MAX_ARITY:
                raise LimitError(f"the relation {quote(name)} has more attributes than the limit of {MAX_ARITY}.")
            has_patterns = self.settings.structure == "patterns"
            unnamed = [Attribute(f"#{at + 1}", 0, has_patterns and is_whole(term)) for at, term in enumerate(atom[1:])]
            attributes = tuple(
                Attribute(str(n), float(span), bool(c)) for n, span, c in self.index.relations.get(name, unnamed)
            )
            if len(attributes) != arity:
                listed = counted(len(attributes), "attribute")
                raise WorldError(f"relations lists {listed} for {quote(name)}, but found {format_atom(atom)}.")
            groups: list[Group] = [(position,) for position in range(arity)]
            if self.settings.structure == "full":
                groups = [tuple(range(arity))]
            tables = self.fit.first_tables(groups)
            if has_patterns and axes_of(attributes):
                tables[tuple(range(arity))] = 1
            self.layout.relations[key] = Relation(name, attributes, groups, tables)
        return self.layout.add_atom(atom)

    def learn(self, trajectory: Trajectory, blames: list[tuple[int, float]]) -> None:
        """Learn from one episode. `blames` are atoms, each with losses beyond those of the outcome."""
        counts, outcomes = self.layout.counts, np.repeat(trajectory.outcomes, np.diff(trajectory.starts))
        np.add.at(counts[:, WINS], trajectory.atoms, outcomes)
        np.add.at(counts[:, LOSSES], trajectory.atoms, 1 - outcomes)
        for atom, losses in blames:
            counts[atom, BLAME] += losses
        self.fit.learn(trajectory, blames, trace := self._trace)
        self.episodes += 1
        self.states += len(trajectory.players)
        self._recent.add(trajectory)
        settings = self.settings
        for _ in range(settings.replay):
            self.fit.learn(self._rng.choice(self._recent.episodes), [], trace)
        if settings.average and self.episodes % AVERAGE_EVERY == 0:
            self._average(min(AVERAGE_EVERY / (settings.average * self.episodes), 1))
        is_growing = settings.structure == "patterns"
        wait = min(PATTERN_SLOWDOWN * self.episodes, LONGEST_WAIT) if is_growing else SLOWDOWN * self.episodes
        if (new := self.episodes - self.last_round) >= max(settings.interval, wait):
            self.last_round = self.episodes
            if is_growing:
                self._grow(new)
            else:
                self._join()

    @property
    def _trace(self) -> float:
        return self.settings.trace / (1 + self.settings.fading * self.episodes)

    @property
    def is_averaged(self) -> bool:
        return bool(self.settings.average) and self.episodes >= AVERAGE_EVERY

    def kept_weights(self) -> Floats:
        """Of the tables, as a model gets them."""
        size = len(self.layout.patterns)
        return (with_room(self.averages, size) if self.is_averaged else self.layout.scorer.weights)[:size].copy()

    def _average(self, share: float) -> None:
        """Polyak averaging: the latest steps are mostly noise, which costs several points of play."""
        weights, numbers = self.layout.scorer.weights[: len(self.layout.patterns)], self.patterns.numbers
        self.averages = with_room(self.averages, len(weights))
        self.averages[: len(weights)] += share * (weights - self.averages[: len(weights)])
        numbers[AVERAGE] += share * (numbers[WEIGHT] - numbers[AVERAGE])

    def _join(self) -> None:
        settings = self.settings
        if settings.structure in ("faa", "fc", "tan"):
            samples, tree = max(self.states, 2), settings.structure == "tan"
            self.joins += faa.join_attributes(self.layout, self.fit, self._recent, samples, self.episodes, tree=tree)
        if settings.structure in ("fc", "tan") and self.layout.pairs < settings.conjunctions:
            self.joins += fc.conjoin(self.layout, self.fit, self._recent, settings, self.episodes)
        self.fit.catch_up()

    def _grow(self, new_episodes: int) -> None:
        """The more often episodes are replayed, the dearer they are, and the more of the old ones are searched."""
        if not self.settings.conjunctions:
            return
        episodes = list(islice(reversed(self._recent.episodes), int(new_episodes * (1 + self.settings.replay / 4))))
        atoms = np.concatenate([episode.atoms for episode in episodes])
        starts = np.concatenate([[0], *(episode.starts[1:] - episode.starts[:-1] for episode in episodes)]).cumsum()
        errors, first = self._sums(atoms, starts), 0
        for episode in episodes:
            td_errors(episode, self._trace, errors[first : (first := first + len(episode.players))])
        now, on_average = grow(self.patterns, Sample(atoms, starts, errors), self.settings.conjunctions, self._rng)
        self.layout.scorer.weights[0] += now
        self.averages[0] += on_average
