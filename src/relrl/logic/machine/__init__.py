"""Running the conditions and effects that are more than STRIPS, and the derived predicates."""
