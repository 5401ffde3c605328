"""Learning where to look for objects."""
