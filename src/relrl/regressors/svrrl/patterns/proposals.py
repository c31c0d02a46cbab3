"""The conditions that might extend a pattern, and a first estimate of the error that each would remove."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from relrl.base.arrays import Flags, Floats, Hashes, Ints, Singles
from relrl.base.clock import checkpoint
from relrl.base.kernels import routine
from relrl.regressors.svrrl.layout import Layout, Relation
from relrl.regressors.svrrl.patterns.language import (
    AT,
    AT_LEAST,
    AT_MOST,
    EQUAL,
    PLACES,
    REACH,
    SOMEWHERE,
    WHERE,
    Bound,
    Condition,
    Pattern,
    Selector,
    axes_of,
    dimensions_of,
    is_whole,
    with_prefixes,
)
from relrl.regressors.svrrl.patterns.matching import LANES, ROW, Boards, Matcher, draw, next_matched, ones_in
from relrl.regressors.svrrl.patterns.terms import Terms

COMMON = 0.01  # The share of after-states that a value must be in to be named by a condition.
BLOCK = 4096  # After-states whose matches are held at once.
BEST = 2  # Of each kind of condition, for each parent.
ERROR, VARIANCE = 0, 1
Pairs: TypeAlias = NDArray[np.complex64]
"""An error and its variance as one number, so that one instruction adds both."""


class Sample(NamedTuple):
    """After-states, and their TD errors."""

    atoms: Ints
    starts: Ints
    errors: Floats

    def blocks(self) -> Iterator["Sample"]:
        for first in range(0, len(self.errors), BLOCK):
            checkpoint()
            yield Sample(self.atoms, self.starts[first : first + BLOCK + 1], self.errors[first : first + BLOCK])


def conditions_in(terms: Terms, sample: Sample) -> tuple[list[Condition], list[Condition], list[Condition]]:
    """Those that are worth trying, by their kind, without offsets or negation."""
    layout, somewhere, at = terms.layout, list[Selector](), list[Selector]()
    shares = np.bincount(sample.atoms, minlength=len(layout.atoms)) / len(sample.errors)
    for key, relation in layout.relations.items():
        atoms = np.array(relation.atoms, np.int64)
        if shares[atoms].sum() < COMMON:
            continue
        axes = axes_of(relation.attributes)
        bounds = [bound for position in range(key[1]) for bound in _bounds(terms, atoms, shares[atoms], position)]
        somewhere += [Selector(*key), *(Selector(*key, (bound,)) for bound in bounds)]
        if axes:
            at += [Selector(*key), *(Selector(*key, (bound,)) for bound in bounds if bound.position not in axes)]
        if key[1] > 1:
            somewhere += _whole_atoms(layout, relation, shares)
    left, bottom, right, top = terms.corners
    where = [
        Selector(*PLACES, (Bound(axis, comparison, str(value)),))
        for axis, values in enumerate((range(left, right + 1), range(bottom, top + 1)))
        for comparison, value in product((AT_LEAST, EQUAL), values)
    ]
    return (
        [Condition(SOMEWHERE, each) for each in somewhere],
        [Condition(AT, each) for each in at],
        [Condition(WHERE, each) for each in where],
    )


def _bounds(terms: Terms, atoms: Ints, shares: Floats, position: int) -> Iterator[Bound]:
    """Each common value of an attribute; and for numbers, each range from there up or down that says something else."""
    _, firsts, which = np.unique(terms.numbers[atoms, position], return_index=True, return_inverse=True)
    common = firsts[np.bincount(which, shares) >= COMMON]
    values = [terms.layout.atoms[atom][1 + position] for atom in atoms[common].tolist()]
    for index, value in enumerate(values if len(firsts) > 1 else ()):
        if not is_whole(value):
            yield Bound(position, EQUAL, value)
            continue
        if index:
            yield Bound(position, AT_LEAST, value)
        if index < len(values) - 1:
            yield Bound(position, AT_MOST if index else EQUAL, value)
        if 0 < index < len(values) - 1 and len(values) < 8:
            yield Bound(position, EQUAL, value)


def _whole_atoms(layout: Layout, relation: Relation, shares: Floats) -> Iterator[Selector]:
    for atom in relation.atoms:
        if shares[atom] >= 10 * COMMON:
            name, *values = layout.atoms[atom]
            yield Selector(name, len(values), tuple(Bound(at, EQUAL, value) for at, value in enumerate(values)))


def extensions(
    terms: Terms, parents: Sequence[Pattern], conditions: Sequence[Sequence[Condition]], sample: Sample
) -> list[tuple[float, Pattern]]:
    """For each parent and kind of condition, the best few with their gains, as if each match were a sample."""
    somewhere, at, where = conditions
    patterns = with_prefixes(parents)
    matcher = Matcher(terms, patterns, [*somewhere, *at, *where])
    boards, bits = matcher.boards, matcher.regions.shape[1]
    rows = np.array([parents.index(pattern) if pattern in parents else -1 for pattern in patterns], np.int64)
    is_placed = np.array([bool(parent) and parent[0].kind == AT for parent in parents])
    by_flag = np.zeros((2, len(parents), len(somewhere) + 1))
    by_offset = np.zeros((len(parents), len(boards.layers) * 2 * bits), np.complex64)
    by_place = np.zeros((len(parents), bits), np.complex64)
    noise = float(np.mean(sample.errors**2)) or 1.0
    room = np.empty((LANES, int(np.diff(sample.starts).max()) + 1), np.int32)
    for block in sample.blocks():
        moments = np.array([block.errors, (block.errors**2 + noise) / 2], np.float32)
        counts = np.zeros((len(parents), len(block.errors)), np.float32)
        flags = np.zeros((len(block.errors), len(boards.flags) + 1), np.uint64)
        packed = (moments[ERROR] + 1j * moments[VARIANCE]).astype(np.complex64)
        _tally(boards, block.atoms, block.starts, packed, rows, is_placed, room, counts, flags, by_offset, by_place)
        counts[[not parent for parent in parents]] = 1
        true = np.unpackbits(flags.view(np.uint8), axis=1, count=len(somewhere) + 1, bitorder="little")
        true[:, -1] = 1
        by_flag += ((moments[:, None] * counts).reshape(-1, len(true)) @ true.astype(np.float32)).reshape(by_flag.shape)
    in_planes = np.zeros((len(boards.planes), len(boards.layers)), np.complex64)
    in_planes[*boards.members.T] = 1
    by_offset = (in_planes @ by_offset.reshape(len(parents), -1, 2 * bits)).reshape(len(parents), -1)
    whole, found = by_flag[..., -1], []
    in_regions = by_place @ matcher.regions[: len(where)].T.astype(np.float32)
    near = {axes: _near(matcher, terms.layout, at, axes) for axes in REACH}
    for row, parent in enumerate(parents):
        options = [(somewhere, by_flag[:, row, :-1])]
        if is_placed[row]:
            shifted, slots = near[dimensions_of(parent[0].selector, terms.layout)]
            for listed, sums in ((shifted, by_offset[row, slots]), (where, in_regions[row])):
                options.append((listed, np.array([sums.real, sums.imag])))
        for listed, inside in options:
            outside = whole[:, row, None] - inside
            gains = _gain(inside, noise) + _gain(outside, noise) - _gain(whole[:, row], noise)
            for index in np.argsort(-gains, kind="stable")[:BEST].tolist():
                # Beside its parent, either side says the same. The rarer one is quicker to match.
                negated = bool(outside[VARIANCE, index] < inside[VARIANCE, index])
                found.append((float(gains[index]), (*parent, listed[index]._replace(negated=negated))))
    return found


def _gain(sums: Floats, noise: float) -> Floats:
    return np.asarray(sums[ERROR] ** 2 / (np.maximum(sums[VARIANCE], 0) + 10 * noise) / 2)


def _near(matcher: Matcher, layout: Layout, at: Sequence[Condition], axes: int) -> tuple[list[Condition], Ints]:
    """The conditions on relations with so many coordinates, at each offset; and where `_tally` sums for each."""
    reach, bits, shifted, slots = range(-REACH[axes], REACH[axes] + 1), matcher.regions.shape[1], [], []
    for plane, (kind, selector, *_) in enumerate(at, start=1):
        if dimensions_of(selector, layout) == axes:
            for dx, dy in product(reach, reach if axes == 2 else [0]):
                if abs(offset := matcher.offset(dx, dy)) < bits:
                    shifted.append(Condition(kind, selector, dx, dy))
                    slots.append((2 * plane + 1) * bits + offset)
    return shifted, np.array(slots, np.int64)


@routine
def _tally(
    boards: Boards,
    atoms: Ints,
    starts: Ints,
    moments: Pairs,
    rows: Ints,
    is_placed: Flags,
    facts: Ints,
    counts: Singles,
    flags: Hashes,
    by_offset: Pairs,
    by_place: Pairs,
) -> None:
    """For each match of a parent, add the after-state's moments to its place and to each atom's layer and offset."""
    bits = by_place.shape[1]
    for first in range(0, len(starts) - 1, LANES):
        lanes = draw(boards, atoms, starts, first)
        for lane in range(lanes):
            for word in range(len(boards.flags)):
                flags[first + lane, word] = boards.flags[word, lane]
            size = 0
            for entry in range(starts[first + lane], starts[first + lane + 1]):
                if boards.layer_of[atoms[entry]]:
                    size += 1
                    facts[lane, size] = (2 * boards.layer_of[atoms[entry]] + 1) * bits + boards.bit_of[atoms[entry]]
            facts[lane, 0] = size
        node = next_matched(boards, 0, lanes)
        while node < len(boards.nodes):
            row = rows[node]
            sums = by_offset[row]
            for lane in range(lanes if row >= 0 else 0):
                counts[row, first + lane], moment = boards.counts[lane], moments[first + lane]
                for word in range(boards.matches.shape[1] if is_placed[row] else 0):
                    matches = boards.matches[boards.nodes[node, ROW], word, lane]
                    while matches:
                        bit = 64 * word + ones_in(~matches & matches - np.uint64(1))
                        matches &= matches - np.uint64(1)
                        by_place[row, bit] += moment
                        for index in range(facts[lane, 0]):
                            sums[np.uint32(facts[lane, index + 1] - bit)] += moment
            node = next_matched(boards, node + 1, lanes)
