"""Shapes alone: alignment, the point distribution model, and its cross-validated error."""
