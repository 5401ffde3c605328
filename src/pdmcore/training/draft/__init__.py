"""The parts of the draft model, which `recipes/draft.py` puts together."""
