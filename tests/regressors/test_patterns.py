from itertools import product
from random import Random

import numpy as np
import pytest

import relrl
from relrl.examples.breakthrough import Breakthrough
from relrl.learners.self_play.after_states import trajectory_of
from relrl.regressors.svrrl.experience import ON_POLICY
from relrl.regressors.svrrl.explanation import explain
from relrl.regressors.svrrl.learned import Tables
from relrl.regressors.svrrl.patterns.language import (
    AT,
    COMPARISONS,
    PLACES,
    SOMEWHERE,
    WHERE,
    Bound,
    Condition,
    Selector,
    with_prefixes,
)
from relrl.regressors.svrrl.patterns.text import pattern_text
from relrl.regressors.svrrl.patterns.weighted import descend
from relrl.worlds.views import GOES_ON
from tests.models.test_model import STORED
from tests.regressors.test_svrrl import log_odds, new_value, teach


def selects(selector, atom):
    def within(term, comparison, value):
        if comparison == "=" or term == "king":
            return comparison == "=" and term == value
        return int(term) >= int(value) if comparison == ">=" else int(term) <= int(value)

    return atom[0] == selector.relation and all(within(atom[1 + at], *rest) for at, *rest in selector.bounds)


def matches(pattern, state):
    def holds(condition, x, y):
        kind, selector, dx, dy, negated = condition
        atoms = [("", str(x), str(y))] if kind == WHERE else state
        atoms = [atom for atom in atoms if kind != AT or atom[1:3] == (str(x + dx), str(y + dy))]
        return any(selects(selector, atom) for atom in atoms) != negated

    places = {(int(x), int(y)) for _, x, y, _ in state} if pattern[0].kind == AT else {(0, 0)}
    return sum(all(holds(condition, *place) for condition in pattern) for place in places)


def random_condition(rng, kind, is_first=False):
    position = rng.randrange(2) if kind == WHERE else 2 if kind == AT else rng.randrange(3)
    bounds = (Bound(position, rng.choice(COMPARISONS), str(rng.randrange(4))),)
    selector = Selector(*PLACES, bounds) if kind == WHERE else Selector(rng.choice("ab"), 3, bounds[: rng.randrange(2)])
    if is_first and kind == AT:
        return Condition(kind, selector)
    return Condition(kind, selector, *(rng.randint(-3, 3) * (kind == AT) for _ in "xy"), rng.random() < 0.5)


@pytest.mark.parametrize("size", [3, 12])
def test_matches_and_a_step_of_descent_equal_their_twins(size):
    rng, value = Random(size), new_value(structure="patterns")
    patterns = with_prefixes(
        [
            (random_condition(rng, kinds[0], True), *(random_condition(rng, rng.choice(kinds)) for _ in range(3)))
            for kinds in [(AT, AT, SOMEWHERE, WHERE)] * 20 + [(SOMEWHERE,)] * 4
        ]
    )
    log_odds(value, {("a", "0", "0", "1"), ("b", "1", "0", "1")})  # The board then grows, on every side.
    value.patterns.assign({pattern: np.array([rng.random(), 0, 3, 0.5, 1]) for pattern in patterns})
    places = list(product(map(str, range(-1, size)), repeat=2))
    states = [
        {(rng.choice("ab"), *place, rng.choice([*"0123", "king"])) for place in rng.sample(places, rng.randrange(16))}
        for _ in range(70)
    ]
    expected = np.array([[matches(pattern, state) for state in states] for pattern in patterns])
    weights, coded = value.patterns.weights.copy(), value.index.encode(states, [GOES_ON] * len(states))
    assert value.log_odds(coded) == pytest.approx(weights @ expected)
    assert [log_odds(value, state) for state in states] == pytest.approx(weights @ expected)
    atoms, numbers = value.meet(coded.codes), value.patterns.numbers
    assert (value.patterns.counts(atoms, coded.starts) == expected).all()
    errors = np.array([rng.uniform(-1, 1) for _ in states])
    constant = descend(
        value.patterns.matcher.boards, numbers, atoms, coded.starts, errors, 0.1, 0.03, np.zeros(numbers.shape)
    )
    gradient = (expected - 0.5) @ errors
    assert value.patterns.weights - weights == pytest.approx(
        step := 0.1 * (weights + 0.03) * gradient / np.sqrt(4 + gradient**2)
    )
    assert constant == pytest.approx(-0.5 * step.sum())


def scattered(rng, size):
    places = rng.sample(list(product(map(str, range(size)), repeat=2)), 12)
    return {(name, *place) for name, place in zip("abc" * 4, places, strict=True)}


def test_a_planted_pattern_of_three_atoms_is_found_and_holds_on_a_larger_board():
    planted = tuple(
        Condition(AT, Selector(name, 2), *offset) for name, offset in zip("abc", [(0, 0), (1, 1), (2, 0)], strict=True)
    )
    value, rng = new_value(structure="patterns", interval=300, replay=2, scale=0.3), Random(0)
    for _ in range(1500):
        state, x, y = scattered(rng, 6), rng.randrange(4), rng.randrange(5)
        whole = {(each.selector.relation, str(x + each.dx), str(y + each.dy)) for each in planted}
        state |= whole if (wins := rng.random() < 0.4) else set(rng.sample(sorted(whole), 2))
        teach(value, [(state, 0)], float(wins))
    far = [("a", "20", "20"), ("b", "21", "21"), ("c", "22", "20")]
    assert all(log_odds(value, far) > log_odds(value, [*far[:at], *far[at + 1 :]]) + 1 for at in range(3))
    assert any(all(f"  {name}(X" in line or f", {name}(X" in line for name in "abc") for line in explain(value))


def test_a_model_keeps_the_average_of_its_weights():
    value, history = new_value(structure="none", average=1), []
    for episode in range(1, 41):
        teach(value, [({("flag",)}, 0)], float(episode <= 20))
        history += [log_odds(value, {("flag",)})] * (episode % 10 == 0)
    assert value.kept_weights().sum() == pytest.approx(np.mean(history))


def test_the_move_before_a_games_end_gets_its_result_or_that_of_the_best_move():
    atoms = np.zeros(1, np.int32)
    for passed_over, movers, target in ((ON_POLICY, (1, 0), 0), (ON_POLICY, (0, 0), 1), (0.75, (1, 0), 0.25)):
        steps = [(atoms, movers[0], ON_POLICY), (atoms, movers[1], passed_over)]
        shorter = trajectory_of(steps, 1.0, 1.0, None).before_the_end()
        assert (shorter.last_target, len(shorter.atoms), len(shorter.players)) == (target, 1, 1)


def test_no_pattern_grows_on_pure_noise():
    value, rng = new_value(structure="patterns", interval=300), Random(0)
    for _ in range(900):
        teach(value, [(scattered(rng, 6), 0)], float(rng.random() < 0.5))
    assert not value.patterns


def test_a_pattern_reads_in_the_games_terms():
    value = new_value(
        {"own": [relrl.Attribute("point", coordinate=True), relrl.Attribute("checkers")]}, structure="patterns"
    )
    log_odds(value, {("own", "3", "2"), ("king", "1", "2")})
    blot, king = Selector("own", 2, (Bound(1, "=", "1"),)), Selector("king", 2, (Bound(1, ">=", "4"),))
    pattern = (
        Condition(AT, blot),
        Condition(SOMEWHERE, king),
        Condition(WHERE, Selector(*PLACES, (Bound(0, "=", "9"),)), negated=True),
        Condition(WHERE, Selector(*PLACES, (Bound(0, ">=", "7"),)), negated=True),
        Condition(AT, Selector("own", 2), -6, 0, True),
    )
    assert pattern_text(pattern, value.layout) == "own(X, checkers=1), no own(X-6), X < 7, king(_, >=4)"


def test_stored_patterns_keep_playing_carry_on_and_stay_within_their_limit():
    model = relrl.load(STORED / "format-3-patterns.relrl")
    assert relrl.evaluate(model, Breakthrough(), against="search-2", episodes=20).win_rate >= 0.8
    later = relrl.train(Breakthrough(), "svrrl-td:conjunctions=40,interval=1", episodes=150, start_from=model)
    assert len(later.learned.values["patterns"]) == 40


def test_damaged_patterns_are_refused_or_still_safe_to_run():
    model, rng, refused = relrl.load(STORED / "format-3-patterns.relrl"), Random(0), 0
    for _ in range(60):
        values, arrays = model.learned.pack()
        values["patterns"] = [list(entry) for entry in values["patterns"]]
        rng.choice(values["patterns"])[rng.randrange(8)] = rng.choice([-1, 0, 2, 99, "at", "where", [[5, "=", "1"]]])
        try:
            value = Tables.unpack(values, arrays).regressor(game := Breakthrough())
        except (ValueError, LookupError, TypeError):
            refused += 1
        else:
            assert np.isfinite(value.log_odds(value.index.after_states(game.new_match(0)))).all()
    assert refused > 30


def test_patterns_need_td():
    with pytest.raises(relrl.OptionError, match="need fit=td"):
        relrl.train("backgammon", "svrrl:structure=patterns", episodes=1)


@pytest.mark.parametrize("limit", ["MAX_PLACED_PAIRS", "MAX_LAYERS"])
def test_patterns_that_would_fill_the_memory_are_refused(limit, monkeypatch, tmp_path):
    relrl.train(Breakthrough(), episodes=110, output=tmp_path / "model")
    monkeypatch.setattr(f"relrl.regressors.svrrl.patterns.matching.{limit}", 1)
    with pytest.raises(relrl.ModelError, match="limit of 1"):
        relrl.load(tmp_path / "model")


def test_a_value_can_be_saved_after_an_error_among_new_atoms():
    value = new_value(fit="td")
    log_odds(value, {("h", "1")})
    with pytest.raises(relrl.LimitError):
        log_odds(value, {("h", "2"), ("wide", *"x" * 40)})
    assert ("h", "2") in Tables.unpack(*Tables(value.settings).snapshot(value).pack())._detached.layout.atoms
