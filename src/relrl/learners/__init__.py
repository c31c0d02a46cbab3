"""Learners turn experience into targets for a regressor."""
