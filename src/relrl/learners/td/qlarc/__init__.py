"""A learner after QLARC: it learns what its actions do and earn, and looks ahead through that model."""
