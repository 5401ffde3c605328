"""Regressions and classifiers, on arrays alone."""
