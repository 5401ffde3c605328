"""Labelled samples, and how their landmarks are joined and paired."""
