"""Searching a game's tree, for the built-in opponents and for a model that thinks."""
