"""The blocks world of Rodrigues, Gérard and Rouveirol, and its edit distance."""

from relrl.worlds.blocks.world import Blocks

__all__ = ["Blocks"]
