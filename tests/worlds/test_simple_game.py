import random
from dataclasses import dataclass
from functools import cached_property

import pytest

import relrl
from relrl.examples.breakthrough import Breakthrough
from tests.worlds_for_tests import Nim, Wager


def test_a_game_is_learned_to_perfection():
    player, match = relrl.train(Nim(), episodes=400).player(Nim()), Nim().new_match(0)
    while match.result is None:
        match.play(player.move(match, random.Random(0)) if match.mover == 0 else 0)
        assert match.mover == 0 or match.state[1] % 4 == 0
    assert match.result == 1


def test_chance_has_its_odds_and_the_seed_decides_it():
    def bet(seed):
        (match := Wager().new_match(seed)).play(match.find("one in six"))
        return match.state

    outcomes = [bet(seed) for seed in range(600)]
    assert 75 < outcomes.count("won") < 125
    assert outcomes[:50] == [bet(seed) for seed in range(50)]
    match = Wager().new_match(0)
    assert [(chance, each.result) for chance, each in match.branches(match.find("half"))] == [(0.5, 1), (0.5, None)]


def test_the_view_has_the_movers_atoms_after_each_move():
    game = Breakthrough()
    match, view = game.new_match(0), game.view("atoms")
    match.play(match.find("b2b3"))
    states, move = view.after_states(match), match.find("a4b3")
    atoms = set(map(view.atom, states.codes[states.starts[move] : states.starts[move + 1]]))
    match.play(move)
    assert atoms == match.atoms(1) >= {("own", "1", "2"), ("opponent", "0", "1")}
    assert len(atoms) == 19


def test_a_model_plays_on_a_larger_board(tmp_path):
    relrl.train(Breakthrough(), episodes=5, output=tmp_path / "small.relrl")
    assert relrl.evaluate(tmp_path / "small.relrl", Breakthrough(7), episodes=2).mean_steps >= 9


def _take_in_place(self, state, move):
    state[:] = 1 - state[0], state[1] - move
    return state


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"start": lambda self: [0, 10], "play": _take_in_place}, "play changed the state that it was given"),
        ({"start": lambda self: (0, random.randrange(5, 10**2))}, r"list what is random in chance\(state\)"),
        ({"start": lambda self: (0, 0)}, "must give None at the start"),
        ({"play": lambda self, state, move: None}, "play must return a state"),
        ({"play": lambda self, state, move: (0, state[1] - move)}, "mover always gave 0"),
        ({"players": ["X", "O"]}, "players hides a method"),
        ({"mover": lambda self, state: state[0] + 1}, "mover must give the player 0 or 1, but it gave 2"),
        ({"winner": lambda self, state: not state[1]}, "winner must give 0, 1 or 'draw'.* gave False"),
        ({"winner": lambda self, state: None}, "give a move that passes"),
        ({"moves": lambda self, state: [1, 1]}, "2 moves named '1'"),
        ({"moves": lambda self, state: None}, "must give a list of moves"),
        ({"atoms": lambda self, state: []}, r"atoms\(self, state, player\)"),
        ({"atoms": lambda self, state, player: ["heap"]}, "tuples that begin with a name"),
        ({"atoms": lambda self, state, player: [("heap", 0.5)]}, "whole numbers and strings"),
        ({"chance": lambda self, state: [(0.5, state)]}, "add up to 1"),
        ({"chance": lambda self, state: [(state, 1.0)]}, r"pairs \(probability, state\)"),
        ({"evaluate": lambda self, state, player: None}, "evaluate must give a finite number"),
    ],
)
def test_a_mistake_is_named_before_training(methods, message):
    with pytest.raises(relrl.WorldError, match=message):
        relrl.train(type("Mine", (Nim,), methods)(), episodes=1)


def test_what_is_only_suspect_gets_a_note(caplog):
    endless = {"play": lambda self, state, move: (1 - state[0], 5), "max_moves": 20}
    relrl.check_world(type("Suspect", (Nim,), endless | {"atoms": lambda self, state, player: [("heap", 5)]})())
    assert "winner gave None throughout" in caplog.text
    assert "both players the same atoms" in caplog.text


@dataclass(frozen=True)
class Edges:
    taken: frozenset = frozenset()

    @cached_property
    def free(self):
        return {frozenset(each) for each in ("ab", "bc", "ac")} - self.taken


@dataclass(frozen=True)
class Triangle(relrl.SimpleGame):
    def start(self):
        return Edges()

    def mover(self, state):
        return len(state.taken) % 2

    def moves(self, state):
        return state.free

    def play(self, state, move):
        return Edges(state.taken | {move})

    def winner(self, state):
        return None if state.free else 0

    def atoms(self, state, player):
        return [("taken", *sorted(edge)) for edge in state.taken]


def test_a_frozen_game_may_cache_its_moves_and_have_sets_for_them():
    relrl.check_world(Triangle())
    match = Triangle().new_match(0)
    assert [match.name(move) for move in range(3)] == ["a b", "a c", "b c"]
