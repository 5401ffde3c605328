"""Shrinking the inputs of a regression, whose cost is their square."""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._core import DESCRIPTOR_SIZE
from pdmcore.training.workers import ONE_THREAD, Workers, blocks_of

ROWS_AT_ONCE = 128
"""So many rows of features stay in the cache while they are floats."""

_SAMPLED_ROWS = 1500  # ample for the second moments of one descriptor
_DESCRIPTORS_AT_ONCE = 8
_LEAST_SPREAD = 1e-3  # so that blank images still give a usable scale


def strongest_directions(rows: Array) -> Array:
    """The eigenvectors of the rows' second moments, as columns, strongest first.

    Unlike principal components, they are taken about zero, and always form a complete basis.
    """
    _, vectors = np.linalg.eigh((rows.T @ rows).astype(float))
    return vectors[:, ::-1].astype(np.float32)


class FeatureCompression:
    """Centres features and, if there are more than `most`, keeps each descriptor's main directions.

    The directions are folded back into the learned weights, so a fit never sees them.

    Attributes:
        size: the number of values in a compressed row.
        spread: their root mean square.
    """

    def __init__(
        self, features: Array, mean: Array, most: int | None, workers: Workers = ONE_THREAD
    ) -> None:
        # The rows are scattered, since a stride could fall in step with an example's starts.
        sampled = features[np.random.default_rng(0).permutation(len(features))[:_SAMPLED_ROWS]]
        self._mean = mean
        self._bases: Array | None = None
        self.size = features.shape[1]
        if most is not None and self.size > most:
            variances, directions = _principal_axes(sampled, mean, workers)
            kept = max(1, most // len(directions))
            self._bases = directions[..., -kept:].astype(mean.dtype)
            self.size = len(directions) * kept
            variance = variances[:, -kept:].mean()
        else:
            variance = np.square(sampled - mean).mean()
        self.spread = float(np.sqrt(max(variance, _LEAST_SPREAD**2)))

    def compress(self, features: Array, *, beside: Array | None = None) -> Array:
        """Rows of features as rows of `size` values, which are followed by those of `beside`."""
        n_beside = 0 if beside is None else beside.shape[1]
        rows = np.empty((len(features), self.size + n_beside), self._mean.dtype)
        for block in blocks_of(len(features), ROWS_AT_ONCE):
            rows[block, : self.size] = self._project(features[block] - self._mean)
        if beside is not None:
            rows[:, self.size :] = beside
        return rows

    def expand(self, weights: Array) -> Array:
        """Weights (size, targets) on compressed rows, as weights on centred features."""
        if self._bases is None:
            return weights
        n_targets = weights.shape[1]
        blocks = weights.reshape(len(self._bases), -1, n_targets)
        return np.asarray(self._bases @ blocks).reshape(-1, n_targets)

    def _project(self, centred: Array) -> Array:
        if self._bases is None:
            return centred
        projected = np.asarray(_by_descriptor(centred) @ self._bases)
        return projected.transpose(1, 0, 2).reshape(len(centred), -1)


def _principal_axes(features: Array, mean: Array, workers: Workers) -> tuple[Array, Array]:
    """Each descriptor's variances, and their directions as columns, weakest first."""

    def analyse(columns: slice) -> tuple[Array, Array]:
        centred = _by_descriptor(features[:, columns] - mean[columns])
        return np.linalg.eigh(centred.transpose(0, 2, 1) @ centred / len(features))

    blocks = blocks_of(features.shape[1], _DESCRIPTORS_AT_ONCE * DESCRIPTOR_SIZE)
    variances, directions = zip(*workers.map(analyse, blocks), strict=True)
    return np.concatenate(variances), np.concatenate(directions)


def _by_descriptor(rows: Array) -> Array:
    """(rows, all values) as (descriptors, rows, one descriptor's values)."""
    return rows.reshape(len(rows), -1, DESCRIPTOR_SIZE).transpose(1, 0, 2)
