"""Training: Python builds the tensors, sampling images through the same C++ code that fits.

`pipeline.py` is the course of every training. docs/training.md describes it, and these folders.
"""
