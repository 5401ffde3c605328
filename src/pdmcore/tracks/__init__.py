"""Whole recordings: tracking them both ways, and the table of results."""
