"""Weights as bytes, which is how a fit reads them."""

import numpy as np

from pdmcore._base.arrays import Array

_LARGEST_BYTE = 127
_LEAST_WEIGHT = 1e-20  # keeps the gain of a row of zeros above zero


def quantise(weights: Array) -> tuple[Array, Array]:
    """Rows of weights as int8, and the gain that restores each row."""
    gains = np.maximum(abs(weights).max(axis=-1), _LEAST_WEIGHT) / _LARGEST_BYTE
    return np.rint(weights / gains[..., None]).astype(np.int8), gains
