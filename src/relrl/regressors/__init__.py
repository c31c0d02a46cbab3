"""Regressors generalise values over (state, action) pairs."""
