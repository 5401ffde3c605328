"""Labelling an open hand from its outline."""
