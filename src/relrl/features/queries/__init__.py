"""First-order queries about an action in a state: the tests of the relational trees."""
