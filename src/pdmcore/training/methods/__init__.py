"""The fitters. Each says how its steps are learned, and the pipeline does the rest."""
