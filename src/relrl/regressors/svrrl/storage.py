"""A relational value as plain values and arrays, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from relrl.base.options import is_number
from relrl.logic.packing import pack_atoms, unpack_atoms
from relrl.regressors.protocol import Arrays, Packed
from relrl.regressors.svrrl.layout import MAX_ARITY, Group, Relation
from relrl.regressors.svrrl.patterns.packing import pack_patterns, unpack_patterns
from relrl.regressors.svrrl.patterns.weighted import AVERAGE, SQUARED_GRADIENTS, WEIGHT
from relrl.regressors.svrrl.scoring import CELL, FIRST, SECOND
from relrl.regressors.svrrl.structure import Join
from relrl.regressors.svrrl.value import RelationalValue
from relrl.worlds.views import Attribute


def store(value: RelationalValue) -> Packed:
    layout = value.layout
    value.fit.catch_up()  # An error in the world may have come between a new atom and that.
    # The blanks of conjunctions' cells are left out: `pairs` says where they are.
    names, arrays = pack_atoms([*layout.atoms[1:], *filter(None, layout.patterns)])
    values = {
        "names": names,
        "progress": [value.episodes, value.states, value.last_round],
        "relations": [
            {
                "name": relation.name,
                "attributes": [list(each if each.coordinate else each[:2]) for each in relation.attributes],
                "groups": [list(group) for group in relation.groups],
                "tables": [[list(group), factor] for group, factor in relation.tables.items()],
            }
            for relation in layout.relations.values()
        ],
        "joins": [[join.episode, join.kind, list(join.first), list(join.second), join.surplus] for join in value.joins],
    }
    arrays |= {
        "counts": layout.counts[1 : len(layout.atoms)].copy(),
        "weights": value.kept_weights(),
        "pairs": layout.scorer.pairs[1 : layout.pairs + 1, [FIRST, SECOND, CELL]].copy(order="C"),
    }
    if patterns := value.patterns:
        values["patterns"] = pack_patterns(patterns.patterns)
        arrays["pattern_numbers"] = patterns.numbers[AVERAGE if value.is_averaged else WEIGHT, None]
        arrays["pattern_numbers"] = np.vstack([arrays["pattern_numbers"], patterns.numbers[SQUARED_GRADIENTS:]])
    return values, arrays | value.fit.arrays()


def restore(value: RelationalValue, values: Mapping[str, Any], arrays: Arrays) -> None:
    """Fill an empty value. Kernels check no bounds, so every number that they index by is checked here."""
    layout = value.layout
    for entry in values["relations"]:
        relation = _relation(entry)
        layout.relations[relation.name, len(relation.attributes)] = relation
    value.episodes, value.states, value.last_round = map(int, values["progress"])
    _require(all(0 <= number < 2**53 for number in (value.episodes, value.states, value.last_round)), "counters")
    value.joins = [
        Join(int(episode), str(kind), tuple(map(str, first)), tuple(map(str, second)), float(surplus))
        for episode, kind, first, second, surplus in values["joins"]
    ]
    listed, size = unpack_atoms(values["names"], arrays), len(arrays["counts"])
    pairs, patterns = arrays["pairs"].tolist(), iter(listed[size:])
    blanks = {cell for _, _, cell in pairs}
    cells = 1 + len(listed) - size + len(pairs)
    for cell in range(1, cells):
        layout.add_cell(() if cell in blanks else next(patterns, ()))
    for atom in listed[:size]:
        layout.add_atom(atom)
        _require(len(layout.patterns) == cells, "cells")
    _require(len(layout.atoms) == 1 + size and cells == 1 + len(layout.cell_ids) + len(pairs), "atoms")
    for first, second, cell in pairs:
        _require(0 < first <= size and 0 < second <= size and 0 < cell < len(layout.patterns), "conjunctions")
        layout.add_pair(first, second, cell)
    numbers = {}
    for name, shape in {"counts": (size, 3), "weights": (len(layout.patterns),), **value.fit.shapes()}.items():
        numbers[name] = array = arrays[name].astype(np.float64)
        signed = name in ("weights", "exponents")
        _require(array.shape == shape and bool((np.abs(array) < 1e15).all() and (signed or (array >= 0).all())), name)
    layout.counts[1 : 1 + size] = numbers["counts"]
    layout.scorer.weights[: len(layout.patterns)] = numbers["weights"]
    value.fit.restore(numbers)
    value.averages = numbers["weights"]
    if "patterns" in values:
        found, columns = unpack_patterns(values["patterns"], layout), arrays["pattern_numbers"].astype(np.float64)
        is_sound = columns.shape == (4, len(found)) and (np.abs(columns) < 1e15).all() and (columns[1:] >= 0).all()
        _require(bool(is_sound), "patterns")
        value.patterns.assign(dict(zip(found, np.vstack([columns[:1], columns]).T, strict=True)))


def _relation(entry: Mapping[str, Any]) -> Relation:
    attributes = tuple(Attribute(str(name), span, any(rest)) for name, span, *rest in entry["attributes"])
    groups: list[Group] = [tuple(group) for group in entry["groups"]]
    tables = {tuple(group): int(factor) for group, factor in entry["tables"]}
    positions = list(range(len(attributes)))
    _require(all(is_number(span) and span >= 0 for _, span, _ in attributes), "spans")
    _require(len(positions) <= MAX_ARITY, "attributes")
    _require(all(type(position) is int for group in (*groups, *tables) for position in group), "positions")
    _require(all(abs(factor) <= MAX_ARITY for factor in tables.values()), "factors")
    _require(sorted(position for group in groups for position in group) == positions, "groups")
    _require(all(groups) or groups == [()], "groups")
    _require(len(tables) <= 2 * len(positions) + 1 and set().union(*tables) == set(positions), "tables")
    return Relation(str(entry["name"]), attributes, groups, tables)


def _require(condition: bool, part: str) -> None:
    if not condition:
        raise ValueError(f"its {part} do not fit together")
