"""A Gaussian of a few modes plus noise (probabilistic PCA), and what it says of missing values."""

import numpy as np

from pdmcore._base.arrays import Array

# A free direction is shrunk by this much. It keeps the system solvable from only two points.
FREE_SHRINKAGE = 1 - 1e-13


class Gaussian:
    """Zero-mean offsets that vary along some modes, and by independent noise in each column.

    Methods take offsets (n, columns), in which NaN is a missing value.

    Args:
        modes: (k, columns), orthonormal.
        variances: (k,), along each mode.
        noise: the variance of each column by itself; above 0.
        free: orthonormal rows, orthogonal to the modes, along which any offset is as likely as
            any other. For shapes these are the small changes of pose: see `similarity_basis`.
    """

    def __init__(
        self, modes: Array, variances: Array, noise: float, *, free: Array | None = None
    ) -> None:
        self.modes = modes
        self.variances = variances
        self.noise = noise
        rows = modes * np.sqrt(variances / (variances + noise))[:, None]
        if free is not None:
            rows = np.concatenate([rows, free * FREE_SHRINKAGE])
        self.basis = rows.T
        """B, (columns, k + free), such that the precision matrix is (I - B B') / noise."""

    def fill(self, offsets: Array) -> Array:
        """A copy with each missing value at its expectation, given the row's other values."""
        missing = np.isnan(offsets)
        filled = np.where(missing, 0.0, offsets)
        counts = missing.sum(axis=1)
        # Rows that miss equally many values have systems of one size, which are solved together.
        for count in np.unique(counts[counts > 0]):
            rows = np.flatnonzero(counts == count)
            columns = np.flatnonzero(missing[rows]).reshape(len(rows), count) % missing.shape[1]
            scores = filled[rows] @ self.basis
            filled[rows[:, None], columns] = _expected(self.basis[columns], scores[..., None])
        return filled

    def explained(self, offsets: Array) -> Array:
        """The part (n, columns) of the offsets that the modes most likely gave, without noise."""
        return np.asarray(self.fill(offsets) @ self.basis @ self.basis.T)

    def residuals(self, offsets: Array) -> tuple[Array, Array]:
        """The squared Mahalanobis distances (n,), and what the modes leave (n, columns).

        Both concern the values that are there: a missing one adds nothing, and its residual is 0.
        """
        filled = self.fill(offsets)
        left = filled - filled @ self.basis @ self.basis.T
        return (filled * left).sum(axis=1) / self.noise, left

    def spread(self, given: Array) -> Array:
        """How the modes' part still varies once the columns marked in `given` are known.

        The rows (k, columns) are independent, and each is one standard deviation long. Free
        directions are taken to be known.
        """
        scaled = self.modes * np.sqrt(self.variances)[:, None]
        energies, axes = np.linalg.eigh(scaled[:, given] @ scaled[:, given].T)
        precisions = 1 + np.maximum(energies, 0) / self.noise
        return np.asarray((axes / np.sqrt(precisions)).T @ scaled)


def _expected(unseen: Array, scores: Array) -> Array:
    """(I - U U')^-1 U s for a batch, solved in whichever of U's two sizes is smaller."""
    across = unseen.transpose(0, 2, 1)
    _, columns, size = unseen.shape
    if columns <= size:
        return np.linalg.solve(np.eye(columns) - unseen @ across, unseen @ scores)[..., 0]
    return np.asarray(unseen @ np.linalg.solve(np.eye(size) - across @ unseen, scores))[..., 0]
