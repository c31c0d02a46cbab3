"""The world protocol, its checker, and the worlds that come with relrl."""
