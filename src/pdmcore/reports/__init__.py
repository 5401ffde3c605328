"""Plots, and self-contained HTML pages, of shape models, studies and evaluations."""
