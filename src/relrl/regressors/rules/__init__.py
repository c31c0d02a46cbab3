"""Weighted rules that score actions, and the compiled machinery that runs them."""

from relrl.regressors.rules.learned import RuleBook, Rules

__all__ = ["RuleBook", "Rules"]
