"""A relational value in words: what matters most to it, and what sets a move apart from its rivals."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from relrl.base.arrays import Ints
from relrl.base.errors import counted
from relrl.logic.atoms import Atom, format_atom
from relrl.regressors.svrrl.layout import ANY, LOSSES, WINS
from relrl.regressors.svrrl.patterns.text import pattern_text
from relrl.regressors.svrrl.patterns.weighted import MEAN
from relrl.regressors.svrrl.scoring import ADJUSTMENT, CELL, FIRST, SECOND, score_tables
from relrl.regressors.svrrl.value import RelationalValue

PATTERNS, ATOMS, JOINS, SHOWN = 10, 5, 5, 5
COMMON = 0.002  # The share of after-states that an atom must be in to be listed: a rare one's weight is mostly noise.
_LEGEND = (
    "A weight is added to the log-odds of winning for each match, in the position after your move. X and Y are any "
    "place, and _ is any value."
)


class Entry(NamedTuple):
    importance: float
    weight: float
    text: str


def explain(value: RelationalValue) -> Iterator[str]:
    if value.patterns:
        yield from ("", _LEGEND)
    yield from _both_ways(
        _patterns(value), PATTERNS, "The patterns that matter most {}, with their matches in 100 positions:"
    )
    yield from _both_ways(_pairs(value), PATTERNS, "The strongest pairs of atoms {}, beyond what each adds alone:")
    yield from _both_ways(
        _atoms(value),
        ATOMS if value.patterns else PATTERNS,
        "The strongest common atoms {}, with what each adds to the log-odds:",
    )
    if value.settings.structure != "patterns":
        yield ""
        yield from _joins(value) if value.joins else ["No joins."]


def differences(value: RelationalValue, states: Sequence[Ints]) -> Iterator[list[str]]:
    """For each after-state, given by its atoms: what it has beyond the others, and what that adds to its log-odds."""
    shared, patterns = reduce(np.intersect1d, states), value.patterns
    counts = patterns.counts(*_joined(states))
    for state, more in zip(states, (counts.T - counts.min(axis=1)).tolist(), strict=True):
        own = np.setdiff1d(state, shared).tolist()
        sums = np.empty(1 + len(own))
        score_tables(value.layout.scorer, *_joined([state, *(state[state != atom] for atom in own)]), sums)
        changes = [
            (sums[0] - without, _named(value, value.layout.atoms[atom]))
            for atom, without in zip(own, sums[1:], strict=True)
        ]
        changes += [
            (times * weight, pattern_text(pattern, value.layout) + (f" ({times:.0f} times)" if times > 1 else ""))
            for pattern, weight, times in zip(patterns.patterns, patterns.weights, more, strict=True)
            if times
        ]
        changes.sort(key=lambda change: -abs(change[0]))
        yield [f"  {change:+.2f}  {text}" for change, text in changes[:SHOWN] if round(change, 2)]


def _joined(states: Sequence[Ints]) -> tuple[Ints, Ints]:
    return np.concatenate(states), np.cumsum([0, *map(len, states)], dtype=np.int64)


def _both_ways(entries: list[Entry], most: int, title: str) -> Iterator[str]:
    entries.sort(key=lambda entry: -entry.importance)
    for way, sign in (("for success", 1), ("against success", -1)):
        if listed := [entry for entry in entries if sign * round(entry.weight, 2) > 0][:most]:
            yield from ("", title.format(way))
            yield from (f"  {entry.weight:+6.2f}  {entry.text}" for entry in listed)


def _patterns(value: RelationalValue) -> list[Entry]:
    patterns = value.patterns
    rows = sorted(zip(patterns.importance(), patterns.weights, patterns.numbers[MEAN], patterns.patterns, strict=True))
    return [
        Entry(importance, weight, f"{100 * mean:4.0f}  {pattern_text(pattern, value.layout)}")
        for importance, weight, mean, pattern in rows[-10 * PATTERNS :]
    ]


def _pairs(value: RelationalValue) -> list[Entry]:
    scorer, atoms = value.layout.scorer, value.layout.atoms
    return [
        Entry(
            abs(weight := scorer.weights[cell]),
            weight,
            f"{_named(value, atoms[first])} and {_named(value, atoms[second])}",
        )
        for first, second, cell in scorer.pairs[1 : value.layout.pairs + 1, [FIRST, SECOND, CELL]].tolist()
    ]


def _atoms(value: RelationalValue) -> list[Entry]:
    layout, size = value.layout, len(value.layout.atoms)
    cells = layout.scorer.cells[:size]
    scores = np.where(cells > 0, layout.scorer.weights[cells], 0).sum(axis=1) + layout.scorer.sums[:size, ADJUSTMENT]
    shares = (layout.counts[:size, WINS] + layout.counts[:size, LOSSES]) / max(value.states, 1)
    return [
        Entry(abs(score), score, f"{_named(value, atom)}  in {share:.1%} of positions")
        for atom, score, share in zip(layout.atoms, scores.tolist(), shares.tolist(), strict=True)
        if share > COMMON
    ]


def _joins(value: RelationalValue) -> Iterator[str]:
    yield f"{counted(len(value.joins), 'join')}. Those with the most gain, in nats beyond their description length:"
    for join in sorted(value.joins, key=lambda join: -join.surplus)[:JOINS]:
        if join.kind == "atoms":
            text = f"{_named(value, join.first)} and {_named(value, join.second)}"
        else:
            first, second = (", ".join(name for name in side[1:] if name != ANY) for side in (join.first, join.second))
            text = f"{''.join(join.first[:1])}: ({first}) with ({second})"
        yield f"  {join.surplus:>9,.0f}  {text}, in episode {join.episode:,}"


def _named(value: RelationalValue, atom: Atom) -> str:
    relation = value.layout.relations.get((atom[0], len(atom) - 1)) if atom else None
    if relation is None:
        return " ".join(atom)
    pairs = zip(relation.attributes, atom[1:], strict=True)
    return format_atom((atom[0], *(term if name.startswith("#") else f"{name}={term}" for (name, *_), term in pairs)))
