from itertools import islice

import numpy as np
import pytest

from relrl.worlds.backgammon import Backgammon, BackgammonMatch
from relrl.worlds.backgammon.board import is_race
from relrl.worlds.backgammon.measures import ROLLS, count_escapes, count_shots
from tests.worlds.backgammon import twins


def atoms_after(view, match, move):
    states = view.after_states(match)
    return [view.atom(code) for code in states.codes[states.starts[move] : states.starts[move + 1]].tolist()]


def mask(points):
    return sum(1 << point for point in points)


def test_sanners_atoms_equal_their_twin():
    view = Backgammon().view("sanner")
    for match in twins.played_positions(10):
        expected = twins.sanner_atoms(match.position.tolist(), match.after(0).tolist())
        assert sorted(atoms_after(view, match, 0)) == sorted(expected)


def test_a_hit_blames_the_blots_atom():
    view, match = Backgammon().view("sanner"), BackgammonMatch(0, dice=(2, 1))
    states, move = view.after_states(match), match.find("13/11 6/5")
    codes = states.codes[states.starts[move] : states.starts[move + 1]].tolist()
    match.play(move)
    reply = BackgammonMatch(0, match.position, (4, 3))
    assert view.blame(reply, reply.find("13/9 13/10"), codes) == []
    [(code, losses)] = view.blame(reply, reply.find("24/20* 13/10"), codes)
    assert (view.atom(code)[:2], losses) == (("expose", "20"), pytest.approx(10 * 20 / 24))


def test_only_sanners_view_has_a_rule_and_only_for_races_and_passes():
    sanner, full = Backgammon().view("sanner"), Backgammon().view("full")
    for match in twins.played_positions(5):
        assert full.ruled_move(match) is None
        move = sanner.ruled_move(match)
        assert (move is not None) == (is_race(match.position) or match.name(0) == "pass")
        if move is not None:
            assert match.after(move)[26] == max(match.after(other)[26] for other in range(match.moves))


def test_shots_and_escapes_equal_their_twins():
    for match in islice(twins.played_positions(6), 0, None, 3):
        position, shots = match.position.tolist(), np.zeros(25 + ROLLS, np.int64)
        blots, made, theirs = (
            {point for point in range(1, 25) if test(position[point])} for test in ((1).__eq__, (1).__lt__, (0).__gt__)
        )
        hits = twins.shots(position)
        assert count_shots(mask(blots), mask(made), mask(theirs), -position[0], shots) == (
            sum(map(bool, hits)),
            sum(len(points) > 1 for points in hits),
            sum(25 - min(points) for points in hits if points),
        )
        assert shots[:25].tolist() == [sum(point in points for points in hits) for point in range(25)]
        assert count_escapes(mask(made)) == twins.escapes(made)


def test_the_full_view_of_a_known_position():
    view, match = Backgammon().view("full"), BackgammonMatch(0, dice=(2, 1))
    assert set(atoms_after(view, match, match.find("13/11 6/5"))) >= {
        ("point", "5", "1", "2", "1"),
        ("opponent_point", "13", "5", "3", "1"),
        ("blot", "5", "4", "1", "2"),  # The 5 point is hit by 15 rolls.
        ("blot", "11", "1", "1", "2"),
        ("shots", "8", "1", "1"),
        ("home", "1", "0", "2"),
        ("rear", "24", "4", "2"),
    }


def test_the_full_view_treats_both_sides_alike_and_repeats_no_atom():
    view = Backgammon().view("full")
    for match in twins.played_positions(5):
        atoms, after = atoms_after(view, match, 0), match.after(0).tolist()
        assert len(set(atoms)) == len(atoms)
        for prefix, side in (("", after), ("opponent_", twins.turned(after))):
            points = {int(atom[1]) for atom in atoms if atom[0] in (f"{prefix}point", f"{prefix}race_point")}
            assert points == {point for point in range(1, 25) if side[point] > 0}
