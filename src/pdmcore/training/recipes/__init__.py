"""One recipe for each fitter, and the assembly of what a recipe makes into a model file."""
