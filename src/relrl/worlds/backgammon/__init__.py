"""Backgammon without the doubling cube, where a gammon counts as a plain win."""

from relrl.worlds.backgammon.game import Backgammon
from relrl.worlds.backgammon.match import BackgammonMatch

__all__ = ["Backgammon", "BackgammonMatch"]
