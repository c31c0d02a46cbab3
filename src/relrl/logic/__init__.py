"""Atoms, states, interning and conjunctive queries."""
