from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import relrl
from relrl.features.expressions.tree import Relation
from relrl.features.queries.asking import Batch
from relrl.features.queries.boards import Boards
from relrl.features.queries.language import Language, Part, variables_in
from relrl.logic.atoms import Action
from relrl.regressors.examples import Prototype
from relrl.regressors.trees.forest import unpack_forest
from relrl.regressors.trees.induction import _best_column
from relrl.worlds.situations import Situation
from tests.worlds_for_tests import Corridor

ACTION, OBJECTS = Action("act", 2), "abcd"
SAMPLE = Situation(
    frozenset({("flag",), ("p", "a"), ("q", "a", "a")}), [("act", "a", "a")], frozenset({("q", "a", "a")})
)
objects = st.sampled_from(OBJECTS)
states = st.builds(
    lambda unary, links, flag: frozenset(
        [*(("p", x) for x in unary), *(("q", *pair) for pair in links.items()), *flag]
    ),
    st.sets(objects),
    st.dictionaries(objects, objects),
    st.sampled_from([[], [("flag",)]]),
)


def kind_of(predicate):
    if predicate.keyword != "relation":
        return predicate.keyword
    return "named" if predicate.constant else predicate.status


def is_true(predicate, names, state, goal):
    def chain(start):
        reached = [start]
        for _ in OBJECTS:
            reached += [atom[2] for atom in state if atom[:2] == ("q", reached[-1])]
        return set(reached[1:])

    atom, linked = (
        (predicate.relations()[0].name, *names),
        {obj for each in state if each[0] == "q" for obj in each[1:]},
    )
    return {
        "true": lambda: atom in state,
        "open": lambda: atom in goal - state,
        "done": lambda: atom in goal & state,
        "named": lambda: names[0] == predicate.constant,
        "chain": lambda: names[1] in chain(names[0]),
        "longer": lambda: linked >= set(names) and len(chain(names[0])) > len(chain(names[1])),
    }[kind_of(predicate)]()


@settings(max_examples=25)
@given(states, states, objects, objects)
def test_queries_have_the_answers_of_brute_force(state, goal, first, second):
    language = Language([SAMPLE], named="a".__eq__)
    tests = language.first_tests(ACTION)[::7]
    assert set(map(kind_of, language.predicates)) == {"true", "open", "done", "named", "chain", "longer"}
    batch = Batch(Boards(), ACTION, tests)
    batch.ask(Situation(goal, [], state), SAMPLE.actions)  # What the store has held before must not show.
    _, answers = batch.ask(Situation(state, [], goal), [("act", second, first), ("act", first, second)])
    pairs = [
        Prototype(goal, SAMPLE.actions[0], state, frozenset(), 0),
        Prototype(state, ("act", first, second), goal, frozenset(), 0),
    ]
    assert batch.ask_each(pairs)[1].tolist() == answers.tolist()
    others = [obj for obj in OBJECTS if obj not in (first, second)]
    for test, answer in zip(tests, answers, strict=True):
        bindings = ((first, second, *rest) for rest in product(others, repeat=variables_in(test, ACTION) - 2))
        assert answer == any(
            all(is_true(predicate, [binding[each] for each in variables], state, goal) for predicate, variables in test)
            for binding in bindings
        )


def test_the_best_split_is_the_one_that_leaves_the_least_squared_error():
    rng = np.random.default_rng(0)
    table, rows, values = rng.random((40, 30)) < 0.4, np.arange(5, 35), rng.random(30)
    errors = [sum(values[side].var() * side.sum() for side in (yes, ~yes)) for yes in table[rows].T]
    best, gain = _best_column(table, np.ones(40, bool), rows, values - values.mean(), np.ones(30), 1, np.ones((2, 30)))
    assert (best, gain) == (np.argmin(errors), pytest.approx(values.var() * 30 - min(errors)))


def test_p_learning_on_five_blocks_stacks_twenty_and_can_be_turned_off(tmp_path):
    small, large = relrl.make("blocks", size="3..5"), relrl.make("blocks", size=20)
    model = relrl.train(small, "q-rrl", episodes=500, output=tmp_path / "model")
    assert relrl.evaluate(tmp_path / "model", large, episodes=10).optimal == 1
    assert "move(A, B) if " in model.explain()
    assert relrl.train(small, "q-rrl:p_learning=false", start_from=model, episodes=0).size > model.size


def test_a_tree_keeps_to_its_most_leaves():
    assert relrl.train(Corridor(), "q", "tg:max_leaves=3", episodes=30).size == 3


@pytest.mark.parametrize(
    "test",
    [[], [[["true", "q", 2], [0]]], [[["chain", "q", 1], [0]]], [[["true", "p", 1], [-1]]], [[["odd", "p", 1], [0]]]],
)
def test_a_damaged_tree_is_refused(test):
    with pytest.raises(ValueError, match="out of range"):
        unpack_forest([["act", 2, [test, 1, 0]]])


def test_p_learning_labels_anew_when_training_carries_on():
    world = relrl.make("blocks", size=3, goal="on")
    other = relrl.train(world, "q-rrl:discount=0", episodes=200)
    assert relrl.evaluate(other, world).optimal < 0.9
    assert relrl.evaluate(relrl.train(world, "q-rrl:discount=0.9", episodes=300, start_from=other), world).optimal == 1


def test_thousands_of_bare_names_are_refused():
    with pytest.raises(relrl.LimitError, match="apart by name"):
        relrl.train(relrl.make("backgammon"), "q", "tg", episodes=1)


def test_a_trendi_that_is_loaded_has_each_prototype_in_its_leaf():
    world = relrl.make("blocks", size=4, goal="on")
    learned = relrl.train(world, "q", "trendi:min_sample=10,significance=4", episodes=40).learned
    live = learned.unpack(*learned.pack()).regressor(world)
    assert live.leaves > 4
    assert [live.predict(each.situation)[0] for each in learned.items] == [each.value for each in learned.items]
    assert live.prototypes == learned.items


def test_asking_goes_on_where_it_paused():
    """The longest path is looked for in vain among more steps than one call of the kernel takes."""
    link = Relation("q", 2, "true")
    path = tuple(Part(link, (step, step + 1)) for step in range(3))
    dense = frozenset(("q", str(one), str(other)) for one in range(35) for other in range(35))
    batch = Batch(Boards(), Action("act", 0), [(*path, Part(Relation("r", 2, "true"), (3, 0))), path])
    ends = frozenset(("r", f"x{one}", str(other)) for one in range(40) for other in range(35))
    ends |= {("r", other, one) for _, one, other in ends}
    pairs = [Prototype(state, ("act",), frozenset(), frozenset(), 0) for state in (dense | ends, frozenset(), dense)]
    assert batch.ask_each(pairs).tolist() == [[False, True], [False, False], [False, True]]
