"""Convolutional networks: their graphs, and gradient descent on their weights."""
