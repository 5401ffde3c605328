"""Training: Python builds the tensors, sampling images through the same C++ code that fits."""
