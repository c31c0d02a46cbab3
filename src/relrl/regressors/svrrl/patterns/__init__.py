"""Patterns: conjunctions of any length over atoms at relative places, grown by the TD error that they remove."""
