"""First-order regression trees: TILDE, TG and Trendi."""

from relrl.regressors.trees.tg import TgTree
from relrl.regressors.trees.tilde import TildeTree
from relrl.regressors.trees.trendi import TrendiTree

__all__ = ["TgTree", "TildeTree", "TrendiTree"]
