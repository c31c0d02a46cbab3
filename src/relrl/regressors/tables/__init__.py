"""SVRRL's value: a sum of table entries over the true atoms of an after-state, with learned structure."""

from relrl.regressors.tables.learned import Tables
from relrl.regressors.tables.settings import TableSettings
from relrl.regressors.tables.value import RelationalValue

__all__ = ["RelationalValue", "TableSettings", "Tables"]
