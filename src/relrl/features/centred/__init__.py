"""Features centred on an action: conditions on its arguments, on their neighbours, and on the goal."""
