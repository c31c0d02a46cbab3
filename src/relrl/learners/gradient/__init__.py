"""Policy gradient over weighted rules."""

from relrl.learners.gradient.learner import GradientLearner, GradientSettings
from relrl.learners.gradient.policy import RulePolicy

__all__ = ["GradientLearner", "GradientSettings", "RulePolicy"]
