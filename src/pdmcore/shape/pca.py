"""Principal component analysis of any rows: aligned shapes, textures, or their parameters."""

import numpy as np

from pdmcore._base.arrays import Array

# In float64, a variance under this share of the largest is the eigensolver's rounding.
RELATIVE_ZERO_DOUBLE = 1e-12
# In float32, a variance under this share of the largest is the eigensolver's rounding.
RELATIVE_ZERO_SINGLE = 1e-6
# A variance under this is rounding in the labels, for shapes of unit size.
ABSOLUTE_ZERO = 1e-20


def principal_components(offsets: Array, *, variance: float = 1.0) -> tuple[Array, Array]:
    """The orthonormal modes (k, columns) and the falling variances (k,) of `offsets` (n, columns).

    The offsets are rows from which their mean has been taken, so k is at most n - 1. The modes
    are the fewest that hold the share `variance` of the total, and have the offsets' precision.
    A row's scores are `offsets @ modes.T`.
    """
    n, columns = offsets.shape
    if n > columns:
        energies, vectors = _falling_eigenpairs(offsets.T @ offsets)
        count = _count_kept(energies, offsets, variance)
        modes = vectors[:count].astype(offsets.dtype)
    elif offsets.dtype == np.float32:
        # Long rows, such as textures, are decomposed far sooner through their inner products.
        energies, vectors = _falling_eigenpairs(offsets @ offsets.T)
        count = _count_kept(energies, offsets, variance)
        mixtures = vectors[:count] / np.sqrt(energies[:count, None])
        modes = mixtures.astype(np.float32) @ offsets
    else:
        # Inner products would square the condition number, and spoil the weakest modes.
        _, strengths, vectors = np.linalg.svd(offsets, full_matrices=False)
        energies = strengths**2
        count = _count_kept(energies, offsets, variance)
        modes = vectors[:count]
    # An eigenvector's sign is arbitrary. Fix it, so that the same data gives the same model.
    largest = modes[np.arange(count), abs(modes).argmax(axis=1)]
    return modes * np.sign(largest)[:, None], energies[:count] / max(n - 1, 1)


def count_holding(variances: Array, share: float) -> int:
    """The fewest of the falling `variances` that hold this share of their total."""
    if share >= 1:
        return len(variances)
    held = np.concatenate([[0.0], np.cumsum(variances)])
    return int(held.searchsorted(share * held[-1]))


def _falling_eigenpairs(symmetric: Array) -> tuple[Array, Array]:
    """The eigenvalues, largest first, and the eigenvectors as rows."""
    values, vectors = np.linalg.eigh(symmetric.astype(float, copy=False))
    return values[::-1], vectors.T[::-1]


def _count_kept(energies: Array, offsets: Array, share: float) -> int:
    """How many modes to keep, once those that are only rounding have been left out."""
    most = len(offsets) - 1
    relative = RELATIVE_ZERO_SINGLE if offsets.dtype == np.float32 else RELATIVE_ZERO_DOUBLE
    zero = max(relative * energies[0], ABSOLUTE_ZERO * most)
    return count_holding(energies[energies > zero][:most], share)
