import hashlib
import json
from collections import Counter
from random import Random

import numpy as np
import pytest
from scipy.stats import chisquare

import relrl
from relrl.worlds.backgammon import Backgammon, BackgammonMatch, pubeval_weights
from relrl.worlds.backgammon.board import is_race, roll
from relrl.worlds.backgammon.players import pubeval, pubeval_2000
from tests.shared import BACKGAMMON, needs_backgammon
from tests.worlds.backgammon import twins


def match_of(points, dice):
    return BackgammonMatch(0, [points.get(index, 0) for index in range(28)], dice)


def names(points, dice):
    match = match_of(points, dice)
    return sorted(map(match.name, range(match.moves)))


def results(match):
    return sorted(tuple(match.after(move).tolist()) for move in range(match.moves))


def cases(name):
    return [json.loads(line) for line in (BACKGAMMON / name).read_text().splitlines()]


@needs_backgammon
def test_all_reference_moves_match():
    references = cases("moves.jsonl")
    assert len(references) == 589
    for case in references:
        found = [
            after
            for after in results(BackgammonMatch(0, case["position"], case["dice"]))
            if list(after) != case["position"]
        ]
        text = "\n".join(",".join(map(str, after)) for after in found)
        assert (len(found), hashlib.sha256(text.encode()).hexdigest()) == (case["count"], case["sha256"])


@needs_backgammon
def test_all_reference_scores_match():
    references = cases("pubeval-scores.jsonl")
    assert len(references) == 20
    for case in references:
        position = np.array(case["position"], np.int8)
        assert is_race(position) == case["is_race"]
        assert pubeval(position, True, 0) == pytest.approx(case["race_score"], abs=1e-4)
        assert pubeval(position, False, 0) == pytest.approx(case["contact_score"], abs=1e-4)


def test_moves_and_scores_equal_their_twins_in_played_games():
    for match in twins.played_positions(25):
        position = match.position.tolist()
        assert results(match) == twins.results(position, *match.dice)
        weights = pubeval_weights.CONTACT if max(position[7:26]) > 0 else pubeval_weights.RACE
        assert pubeval_2000(match.position) == pytest.approx(twins.pubeval(position, weights, bar_input=27))
        assert pubeval(match.position, True, 0) == pytest.approx(twins.pubeval(position, pubeval_weights.RACE))


def test_larger_die_is_forced_when_only_one_can_be_played():
    assert names({20: 1, 9: -2}, (6, 5)) == ["20/14"]


def test_both_dice_must_be_played_if_they_can():
    assert names({24: 1, 10: 1, 19: -2, 13: -2}, (6, 5)) == ["24/18 10/5"]


def test_a_checker_on_the_bar_must_enter_first():
    assert names({25: 1, 10: 1, 19: -2, 20: -2}, (6, 5)) == ["pass"]
    assert names({25: 2, 10: 1, 19: -2}, (6, 5)) == ["bar/20"]


def test_a_larger_die_bears_off_only_from_the_highest_point():
    assert names({4: 1, 2: 2, 24: -1}, (6, 5)) == ["4/off 2/off"]
    assert names({6: 1, 2: 1, 1: -2, 3: -2}, (5, 3)) == ["pass"]


def test_dice_are_fair_and_the_opening_roll_is_no_double():
    later, opening = (Counter(roll(seed, turn) for seed in range(20_000)) for turn in (7, 0))
    assert chisquare(list(later.values()), [20_000 * (1 if a == b else 2) / 36 for a, b in later]).pvalue > 0.001
    assert len(opening) == 15
    assert chisquare(list(opening.values())).pvalue > 0.001


@pytest.mark.parametrize("pair", [("random", "random"), ("pubeval", "pubeval-2000"), ("random", "pubeval")])
def test_a_whole_game_in_one_kernel_equals_the_loop(pair):
    game = Backgammon()
    seats = tuple(game.players()[name]() for name in pair)
    for seed in range(20):
        assert game.play_out(seats, seed, Random(0)) == relrl.Game.play_out(game, seats, seed, Random(0))


def test_pubeval_2000_is_as_weak_as_is_known():
    assert relrl.evaluate("pubeval-2000", Backgammon(), episodes=5000).win_rate == pytest.approx(0.315, abs=0.02)


def test_every_move_can_be_read_back_from_its_name():
    for match in twins.played_positions(2):
        assert [match.find(match.name(move)) for move in range(min(match.moves, 20))] == list(
            range(min(match.moves, 20))
        )


@pytest.mark.parametrize("text", ["bar/22 22/16*", "Bar/16", "25/22/16", "bar-22, 22-16", " bar / 22*/16* "])
def test_a_move_may_be_written_in_any_usual_way(text):
    match = match_of({25: 1, 8: 2, 16: -1, 19: -2}, (6, 3))
    assert match.name(match.find(text)) == "bar/16*"


def test_a_hit_on_the_way_must_be_named_unless_it_is_forced():
    match = match_of({24: 1, 18: -1}, (6, 5))
    assert [match.after(match.find(text))[0] for text in ("24/13", "24/18/13")] == [0, -1]
    assert match_of({24: 1, 18: -1, 19: -2}, (6, 5)).find("24/13") == 0
    with pytest.raises(relrl.IllegalActionError, match="more than one place"):
        match_of({24: 1, 18: -1, 19: -1}, (6, 5)).find("24/13")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("8/2 8/5", "from the bar first"),
        ("bar/19 8/5", "point 19 is blocked"),
        ("bar/22 9/3", "no checker to move from point 9"),
        ("bar/22", "not a whole legal move"),
        ("bar/22 8/4/2", "cannot move a checker by 4"),
        ("bar/22 8/14", "higher points to lower"),
        ("bar/22 8/off", "all your checkers are home"),
        ("knight to e4", "cannot read"),
    ],
)
def test_an_illegal_move_gets_its_reason(text, reason):
    with pytest.raises(relrl.IllegalActionError, match=reason):
        match_of({25: 1, 8: 2, 19: -2}, (6, 3)).find(text)


def test_a_game_is_a_world_too():
    relrl.check_world(Backgammon())
    assert relrl.evaluate(relrl.train(Backgammon(), "q", episodes=2), Backgammon(), episodes=2).episodes == 2
