"""Labelling a face from its skin, eyes and mouth."""
