"""OpenSpiel's games. The library is an extra, and is imported when a game is made."""

from relrl.worlds.open_spiel.adapter import OpenSpielGame
from relrl.worlds.open_spiel.connect_four import ConnectFour

__all__ = ["ConnectFour", "OpenSpielGame"]
