"""Descriptions of states and actions that do not depend on the names of objects."""
