"""Running a model: evaluating it, and solving problems with it."""
