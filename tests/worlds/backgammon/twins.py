"""Plain versions of the backgammon kernels, on positions as lists."""

from itertools import groupby, product
from random import Random

from relrl.worlds.backgammon import BackgammonMatch

ROLLS = list(product(range(1, 7), repeat=2))


def played_positions(games):
    """Every position of some random games."""
    rng = Random(0)
    for seed in range(games):
        match = BackgammonMatch(seed)
        while match.result is None:
            yield match
            match.play(rng.randrange(match.moves))


def turned(position):
    return [-count for count in position[25::-1]] + [-position[27], -position[26]]


def steps(position, die):
    own = [point for point in range(1, 26) if position[point] > 0]
    for source in [25] if 25 in own else own:
        target, after = source - die, list(position)
        after[source] -= 1
        if target > 0 and position[target] >= -1:
            after[0] -= position[target] == -1
            after[target] = max(position[target], 0) + 1
            yield after
        elif target <= 0 and max(own) <= 6 and (target == 0 or source == max(own)):
            after[26] += 1
            yield after


def layers(position, dice):
    """The positions after each die, while any can be played."""
    layer = {tuple(position)}
    for die in dice:
        if not (layer := {tuple(after) for before in layer for after in steps(before, die)}):
            return
        yield layer


def orders(high, low):
    return [[high] * 4] if high == low else [[high, low], [low, high]]


def results(position, high, low):
    plays = [list(layers(position, order)) for order in orders(high, low)]
    most = max(map(len, plays))
    longest = [play[-1] for play in plays if play and len(play) == most]
    return sorted(set().union(*(longest[:1] if most == 1 else longest))) or [tuple(position)]


def shots(position):
    """For each of the 36 rolls, the mover's points where the opponent can hit a blot, if it may stop after any step."""
    theirs = turned(position)
    return [
        {25 - p for order in orders(*dice) for layer in layers(theirs, order) for after in layer
         for p in range(1, 25) if theirs[p] == -1 and after[p] >= 0}
        for dice in ROLLS
    ]  # fmt: skip


def escapes(blocked):
    return sum(a + b not in blocked and not {a, b} <= blocked for a, b in ROLLS)


def pubeval(position, weights, bar_input=0):
    inputs = [
        value for n in position[24:0:-1] for value in (n == -1, n == 1, n >= 2, n == 3, (n - 3) / 2 if n >= 4 else 0)
    ]
    inputs += [-position[bar_input] / 2, position[26] / 15]
    return 1e8 if position[26] == 15 else sum(w * x for w, x in zip(weights, inputs, strict=True))


def sanner_atoms(before, after):
    def atom(name, point, *middle, hit=0):
        ahead = [-min(count, 0) for count in after[:point]]
        return name, *map(str, (25 - point, sum(ahead), *middle, sum(ahead[-6:]), -after[0] - hit))

    atoms = {atom("expose", point) for point in range(1, 25) if after[point] == 1}
    atoms |= {atom("attack", point, hit=1) for point in range(1, 25) if before[point] == -1 and after[point] > 0}
    runs = (list(run) for made, run in groupby(range(1, 25), lambda point: after[point] > 1) if made)
    return atoms | {atom("block", run[0], min(len(run), 7)) for run in runs}
