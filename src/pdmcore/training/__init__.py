"""Training: Python builds the tensors, sampling images through the same C++ code that fits.

Imports run one way: `recipes`, then `parts`, then `augment` and `regress`, then the modules here.
docs/training.md tells the whole course.
"""
