"""Training each part of a model: its steps, its judge and its detector."""
