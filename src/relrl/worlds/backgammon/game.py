"""Backgammon as a game."""

from collections.abc import Callable, Mapping
from functools import partial
from random import Random

import numpy as np

from relrl.base.options import Options
from relrl.logic.vocabulary import Vocabulary
from relrl.worlds.backgammon import players
from relrl.worlds.backgammon.board import SIZE
from relrl.worlds.backgammon.board_view import BoardView, FullView, MeasuresView
from relrl.worlds.backgammon.gnubg import PLIES, GnubgPlayer
from relrl.worlds.backgammon.match import BackgammonMatch
from relrl.worlds.backgammon.moves import new_moves
from relrl.worlds.backgammon.players import KINDS, BuiltInPlayer
from relrl.worlds.backgammon.sanner_view import SannerView
from relrl.worlds.game_search.opponents import Roster
from relrl.worlds.games import LOSS, WIN, Game, Match, Player, View


class Backgammon(Game):
    name = "backgammon"
    has_chance = True
    default_opponent = "pubeval"
    vocabulary = Vocabulary(frozenset({"own/2", "opponent/2"}), frozenset({"play/1"}))

    def __init__(self) -> None:
        self._room = new_moves(), np.empty((2, SIZE), np.int8)

    def new_match(self, seed: int) -> Match:
        return BackgammonMatch(seed)

    def views(self) -> Mapping[str, Callable[[], View]]:
        return {"measures": MeasuresView, "full": FullView, "board": BoardView, "sanner": SannerView}

    def players(self) -> Mapping[str, Callable[[], Player]]:
        built_in = {name: partial(BuiltInPlayer, name) for name in KINDS}
        return Roster({**built_in, **{name: partial(GnubgPlayer, plies) for name, plies in PLIES.items()}})

    def published_settings(self, system: str, earlier: str | None) -> Options:
        return {"view": "sanner", "structure": "faa"} if system == "svrrl" else {}

    def play_out(self, seats: tuple[Player, Player], seed: int, rng: Random) -> tuple[float, int]:
        first, second = seats
        if not (isinstance(first, BuiltInPlayer) and isinstance(second, BuiltInPlayer)):
            return super().play_out(seats, seed, rng)
        turns = players.play_out((first.kind, second.kind), seed, *self._room)
        return WIN if turns % 2 else LOSS, turns
