from collections import Counter, defaultdict
from itertools import product
from math import exp, log, sinh, sqrt
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import relrl
from relrl.learners.self_play.after_states import trajectory_of
from relrl.regressors.svrrl.experience import ON_POLICY
from relrl.regressors.svrrl.faa import information
from relrl.regressors.svrrl.learned import Tables
from relrl.regressors.svrrl.settings import TableSettings
from relrl.regressors.svrrl.value import RelationalValue
from relrl.worlds.views import GOES_ON, AtomCoder
from tests.worlds_for_tests import Switches

NUMBERS = st.sampled_from("01234")
STATES = st.sets(st.tuples(st.just("r"), NUMBERS, NUMBERS) | st.just(("flag",)), max_size=4)
EPISODES = st.lists(
    st.tuples(st.lists(st.tuples(STATES, st.integers(0, 1)), min_size=1, max_size=5), st.sampled_from([0, 0.5, 1])),
    max_size=6,
)


def new_value(relations=None, **settings):
    return RelationalValue(TableSettings(**settings), AtomCoder(relations or {}))


def log_odds(value, state):
    return value.log_odds(value.index.encode([state], [GOES_ON]))[0]


def teach(value, steps, result):
    record = []
    for state, player in steps:
        value.log_odds(states := value.index.encode([state], [GOES_ON]))
        record.append((value.atoms_of(states, 0), player, ON_POLICY))
    value.learn(trajectory_of(record, result, 1.0, None), [])


def logit(p):
    return log(p / (1 - p))


def cells(state, bias):
    for name, *terms in sorted(state):
        yield from [(name, None, None)] if bias or not terms else []
        yield from ((name, position, int(term)) for position, term in enumerate(terms))


@given(EPISODES, STATES)
def test_naive_bayes_equals_its_twin(episodes, query):
    prototypes, totals = {}, np.array([100.0, 100.0])

    def matches(cell):
        def distance(other):
            return (
                0
                if other == cell
                else 1
                if other[:2] != cell[:2] or 0 in (other[2], cell[2])
                else abs(other[2] - cell[2]) / 24
            )

        return {other: 1 - distance(other) for other in prototypes if distance(other) <= 0.05}

    def meet(state):
        for cell in cells(state, bias=False):
            if not matches(cell):
                prototypes[cell] = np.ones(2)

    def rates(cell):
        near = matches(cell)
        return np.minimum(sum(w * prototypes[other] for other, w in near.items()) / sum(near.values()) / totals, 0.99)

    value = new_value({"r": [relrl.Attribute("x", 24), relrl.Attribute("y", 24)]}, fit="bayes", structure="none")
    for steps, result in episodes:
        teach(value, steps, result)
        for state, _ in steps:
            meet(state)
        for state, player in steps:
            totals += (share := np.array([result, 1 - result])[:: -1 if player else 1])
            for cell in cells(state, bias=False):
                for other, weight in matches(cell).items():
                    prototypes[other] += weight * share
    meet(query)
    expected = sum(logit(rates(cell)[0]) - logit(rates(cell)[1]) for cell in cells(query, bias=False))
    assert log_odds(value, query) - log_odds(value, set()) == pytest.approx(expected, abs=1e-9)


@given(EPISODES, STATES, st.sampled_from(["td", "winnow"]))
def test_td_and_winnow_equal_their_twins(episodes, query, fit):
    weights, states = defaultdict(float), defaultdict(float)

    def total(state):
        return sum(weights[cell] for cell in cells(state, bias=True))

    value = new_value(fit=fit, structure="none", rate=0.5, trace=0.7)
    for steps, result in episodes:
        teach(value, steps, result)
        for_first = result
        for state, player in reversed(steps):
            active, target = list(cells(state, bias=True)), 1 - for_first if player else for_first
            error, sign = target - 1 / (1 + exp(-total(state))), (2 * result - 1) * (-1 if player else 1)
            sign = sign or -np.sign(round(total(state), 9))
            mistaken = sign * total(state) < 1
            for cell in active:
                pace = 0.1 if cell == ("r", None, None) else 1
                if fit == "td":
                    states[cell] += error**2
                    weights[cell] += pace * 0.5 * error / sqrt(len(active) * (states[cell] + 1))
                elif mistaken:
                    states[cell] += pace * sign * 0.5 * 0.08 / len(active)
                    weights[cell] = 2 * sinh(states[cell])
            target = 0.7 * target + 0.3 / (1 + exp(-total(state)))
            for_first = 1 - target if player else target
    assert log_odds(value, query) == pytest.approx(total(query), abs=1e-9)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3), st.integers(0, 1)), min_size=1))
def test_information_follows_its_definition(samples):
    def count(*positions):
        return Counter(tuple(sample[i] for i in positions) for sample in samples)

    expected = sum(
        n * log(n * count(2)[w,] / (count(0, 2)[a, w] * count(1, 2)[b, w])) for (a, b, w), n in count(0, 1, 2).items()
    )
    a, b, w = np.array(samples).T
    assert information(a, b, np.column_stack([w, 1 - w]).astype(float)) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("fit", ["bayes", "td"])
@pytest.mark.parametrize("structure", ["faa", "tan"])
def test_the_two_attributes_that_matter_together_are_joined(fit, structure):
    value, rng = new_value(fit=fit, structure=structure, conjunctions=0), Random(0)
    for _ in range(1500):
        terms = rng.choices("01", k=3)
        teach(value, [({("r", *terms)}, 0)], float(terms[0] == terms[2]))
    assert [(join.first, join.second) for join in value.joins] == [(("r", "#1", "", ""), ("r", "", "", "#3"))]
    assert all(log_odds(value, {("r", a, "0", a)}) > log_odds(value, {("r", a, "0", b)}) + 2 for a, b in ("01", "10"))


def test_a_conjunction_gives_naive_bayes_the_exact_joint_odds():
    value, rng = new_value(fit="bayes"), Random(0)
    chances = {(False, False): 0.2, (False, True): 0.7, (True, False): 0.9, (True, True): 0.4}
    states = {key: {(name,) for name, true in zip("ab", key, strict=True) if true} for key in chances}
    for key in rng.choices(list(chances), k=12_000):
        teach(value, [(states[key], 0)], float(rng.random() < chances[key]))
    assert [log_odds(value, state) for state in states.values()] == pytest.approx(
        list(map(logit, chances.values())), abs=0.2
    )


def test_fc_finds_the_pair_and_wins_where_plain_naive_bayes_cannot():
    for learner in ("svrrl", "svrrl-td", "svrrl:structure=tan"):
        model = relrl.train(Switches(), learner, episodes=1500)
        assert [sorted(join[2:4]) for join in model.learned.values["joins"]] == [[["on", "a"], ["on", "b"]]]
        assert relrl.evaluate(model, Switches(), episodes=300).solved >= 0.95
    plain = relrl.train(Switches(), "svrrl:structure=none", episodes=1500)
    assert relrl.evaluate(plain, Switches(), episodes=300).solved < 0.8


@pytest.mark.parametrize(("learner", "seed"), list(product(["svrrl", "svrrl-td"], range(3))))
def test_no_join_is_made_on_pure_noise(learner, seed):
    assert "No joins." in relrl.train(Switches(noise=True), learner, episodes=2000, seed=seed).explain()


@pytest.mark.parametrize(
    "learner", ["svrrl", "svrrl:structure=tan", "svrrl:structure=fc", "svrrl-td:average=0", "svrrl:fit=winnow"]
)
def test_a_saved_value_scores_as_before(learner, tmp_path):
    game = relrl.make("backgammon")
    model = relrl.train(game, learner, episodes=120, output=tmp_path / "model")
    assert relrl.load(tmp_path / "model") == model
    live = Tables(model.learned.config).regressor(game)
    teacher = model.recipe.build(game, live, model.learning, seed=0)
    for _ in range(120):
        teacher.run_episode(game)
    match, loaded = game.new_match(1), relrl.load(tmp_path / "model").learned.regressor(game)
    for _ in range(10):
        ours, theirs = (value.log_odds(value.index.after_states(match)) for value in (live, loaded))
        assert ours == pytest.approx(theirs)
        match.play(0)


@pytest.mark.parametrize("learner", ["svrrl", "svrrl-td"])
def test_damaged_tables_are_refused_or_still_safe_to_run(learner, tmp_path):
    model, rng = relrl.train(Switches(), learner, episodes=200), Random(0)
    refused = 0
    for _ in range(150):
        values, arrays = model.learned.pack()
        name = rng.choice(sorted(arrays))
        arrays[name] = arrays[name].copy()
        arrays[name].flat[rng.randrange(arrays[name].size)] = rng.choice([-1, 0, 1, 5, 10**6])
        arrays[name] = arrays[name][: rng.choice([None, None, -1])]
        try:
            learned = Tables.unpack(values, arrays)
        except (ValueError, LookupError):
            refused += 1
        else:
            assert list(learned.explain())
    assert refused > 50


@pytest.mark.parametrize("seed", range(3))
def test_noise_that_lasts_through_an_episode_makes_no_join_either(seed):
    value, rng = new_value(fit="bayes"), Random(seed)
    for _ in range(600):
        lasting = rng.choices("012", k=2)
        teach(value, [({("r", *lasting, rng.choice("012345"))}, 0) for _ in range(20)], float(rng.random() < 0.5))
    assert value.joins == []


def test_attributes_that_do_not_fit_the_atoms_are_refused():
    with pytest.raises(relrl.WorldError, match="lists 1 attribute for 'r'"):
        log_odds(new_value({"r": [relrl.Attribute("x")]}), {("r", "1", "2")})
    with pytest.raises(relrl.WorldError, match="must be a whole number"):
        log_odds(new_value({"r": [relrl.Attribute("x", 5)]}), {("r", "high")})
