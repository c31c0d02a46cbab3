"""RIB, relational instance-based regression. `docs/relational-td.md` gives our reading of it."""
