"""Learning what a fit says beside its points: confidence, presence and attributes."""
