"""A plain version of each compiled kernel: slow, and short enough to check by eye."""

from collections import Counter
from functools import cache
from itertools import product

import numpy as np
from scipy.optimize import linear_sum_assignment

from relrl.worlds.blocks.stacks import to_stacks


def holds(literal, atoms):
    name, *terms = literal.atom
    return (terms[0] == terms[1] if name == "=" else literal.atom in atoms) == literal.positive


def matches(variables, literals, atoms, objects):
    return [
        values
        for values in product(sorted(objects), repeat=len(variables))
        if all(holds(literal.ground(dict(zip(variables, values, strict=True))), atoms) for literal in literals)
    ]


def successors(problem, atoms):
    """Each applicable action with the atoms that are true after it."""
    found = {}
    for schema in problem.domain.schemas.values():
        variables = list(schema.parameters)
        for values in matches(variables, schema.precondition, atoms, problem.objects):
            binding = dict(zip(variables, values, strict=True))
            if all(schema.parameters[variable] & problem.objects[obj] for variable, obj in binding.items()):
                deletes, adds = (
                    {tuple(binding.get(term, term) for term in atom) for atom in part}
                    for part in (schema.effect.deletes, schema.effect.adds)
                )
                found[schema.name, *values] = (atoms - deletes) | adds
    return found


@cache
def levenshtein(first, second):
    if not first or not second:
        return len(first + second)
    return min(
        levenshtein(first[1:], second) + 1,
        levenshtein(first, second[1:]) + 1,
        levenshtein(first[1:], second[1:]) + (first[0] != second[0]),
    )


def blocks_distance(first, second, goal_blocks):
    """Between two (state, action) pairs."""

    def describe(state, action):
        labels = {action[1]: "X", action[2]: "Y"} | {block: block for block in goal_blocks}
        stacks = ["".join(labels.get(block, "o") for block in stack) for stack in to_stacks(state)]
        return stacks, [obj if obj in (*goal_blocks, "floor") else "other" for obj in action[1:]]

    (ours, our_kinds), (theirs, their_kinds) = describe(*first), describe(*second)
    costs = np.array([[levenshtein(a, b) for b in theirs + [""] * len(ours)] for a in ours + [""] * len(theirs)])
    return costs[linear_sum_assignment(costs)].sum() + sum(a != b for a, b in zip(our_kinds, their_kinds, strict=True))


def colour_counts(situation, action, constants, rounds):
    """The colours of rounds 0 to `rounds` as nested text, and the last round of a complete refinement."""
    state, goal = situation.state | situation.facts, situation.goal - situation.facts
    atoms = [((atom[0], atom in state, atom in goal), atom[1:]) for atom in state | goal]
    objects = {obj for _, terms in atoms for obj in terms}
    role = (action[0], *(obj for obj in action[1:] if obj not in objects))
    colours = {
        obj: _name(
            [(label, terms.index(obj, i)) for label, terms in atoms for i, term in enumerate(terms)
             if term == obj and (len(terms) == 1 or label[2])]
            + [(role, i) for i, term in enumerate(action[1:]) if term == obj]
            + [obj] * (obj in constants)
        )
        for obj in objects
    }  # fmt: skip
    levels = []
    for level in range(max(rounds, len(objects)) + 1):
        everything = [*colours.values(), *(label for label, terms in atoms if not terms), ("action", role)]
        levels.append(Counter((level, colour) for colour in everything))
        colours = {
            obj: _name(
                [colours[obj]]
                + [(label, i, [colours[t] for t in terms]) for label, terms in atoms for i, term in enumerate(terms)
                   if term == obj and len(terms) > 1]
            )
            for obj in objects
        }  # fmt: skip
    counts = sum(levels[: rounds + 1], Counter())
    return counts + Counter([_name((counts + levels[-1]).items())])


_NAMES = {}


def _name(parts):
    return _NAMES.setdefault(tuple(sorted(map(repr, parts))), len(_NAMES))


def colour_distance(first, second, constants=(), rounds=2):
    """Between two (situation, action) pairs."""
    ours, theirs = (colour_counts(*pair, constants, rounds) for pair in (first, second))
    return ((ours - theirs).total() + (theirs - ours).total()) / (rounds + 1)


def neighbour_mean(distances, values, neighbours):
    radius = np.sort(distances)[min(neighbours, len(values)) - 1]
    near = distances <= radius
    return np.average(values[near], weights=1 / (distances[near] + 0.01))


def leave_one_out_errors(distances, values, neighbours, without=None):
    def error(j):
        others = [i for i in range(len(values)) if i not in (j, without)]
        return values[j] - neighbour_mean(distances[j, others], values[others], neighbours)

    return np.array([0.0 if j == without else error(j) for j in range(len(values))])


class PaperRib:
    """RIB under the paper's settings, with no cache: a list of (point, value)."""

    def __init__(self, distance):
        self.distance, self.memory = distance, []

    def _distances(self, point):
        return self.distance.between(np.array([point]), np.array([other for other, _ in self.memory], np.int64))[0]

    def _predict(self, point):
        return max((q - 0.1 * d for (_, q), d in zip(self.memory, self._distances(point), strict=True)), default=0.0)

    def predict(self, situation):
        return np.array([self._predict(point) for point in self.distance.points(situation)])

    def learn(self, situation, action, target):
        point = self.distance.points(situation)[action]
        pairs = list(zip(self.memory, self._distances(point), strict=True))
        if pairs and (any(d == 0 and q >= target for (_, q), d in pairs) or target < self._predict(point) - 1e-6):
            return
        self.memory = [(p, q) for (p, q), d in pairs if d > 0 and q >= target - 0.1 * d - 1e-6] + [(point, target)]

    def end_episode(self):
        pass


def elastic_net(table, targets, penalties, ridge):
    """Coordinate descent on a dense table with centred columns: a sweep for each penalty."""
    table, targets, coefficients = table - table.mean(axis=0), targets - targets.mean(), np.zeros(table.shape[1])
    for penalty, column in product(penalties, range(table.shape[1])):
        coefficients[column] = 0
        pull = table[:, column] @ (targets - table @ coefficients)
        coefficients[column] = (
            np.sign(pull) * max(abs(pull) - penalty, 0) / (table[:, column] @ table[:, column] + ridge)
        )
    return coefficients
