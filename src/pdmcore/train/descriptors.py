"""Descriptors as a model file states them, and their main components."""

import numpy as np

from pdmcore.arrays import Array
from pdmcore.model_file import Tensors

DESCRIPTOR_SIZE = 72
CONTRAST_FLOOR = 2.0
"""Gradients weaker than this, in grey levels, are not normalised up: they are mostly noise."""

_PCA_ROWS = 3000


def descriptors(scale: float, points: Array) -> Tensors:
    """Descriptors at these landmarks, at `scale` samples to a model unit."""
    return {"scale": scale, "points": points, "floor": CONTRAST_FLOOR}


class Reducer:
    """Centres features and, if there are more than `most`, keeps each descriptor's main components.

    That makes the regression several times cheaper. The components are folded back into the
    weights, so a fit never sees them.
    """

    def __init__(self, raw: Array, mean: Array, most: int | None) -> None:
        # Scattered rows, since any even stride could fall in step with an example's kinds of start.
        some = raw[np.random.default_rng(0).permutation(len(raw))[:_PCA_ROWS]] - mean
        self._mean = mean
        self._bases: Array | None = None
        self.size = raw.shape[1]
        if most is not None and self.size > most:
            blocks = self._blocks(some)
            kept = most // len(blocks)
            self._bases = np.linalg.eigh(blocks.transpose(0, 2, 1) @ blocks)[1][..., -kept:].copy()
            self.size = len(blocks) * kept
        self.spread = max(float(np.sqrt(np.square(self._reduce(some)).mean())), 1e-3)

    def __call__(self, raw: Array) -> Array:
        return self._reduce(raw - self._mean)

    def expand(self, weights: Array) -> Array:
        """Weights (size, targets) on the components, as weights on the features."""
        if self._bases is None:
            return weights
        blocks = weights.reshape(len(self._bases), -1, weights.shape[1])
        return np.asarray(self._bases @ blocks).reshape(-1, weights.shape[1])

    def _reduce(self, centred: Array) -> Array:
        if self._bases is None:
            return centred
        return (
            np.asarray(self._blocks(centred) @ self._bases)
            .transpose(1, 0, 2)
            .reshape(len(centred), -1)
        )

    @staticmethod
    def _blocks(rows: Array) -> Array:
        return rows.reshape(len(rows), -1, DESCRIPTOR_SIZE).transpose(1, 0, 2)
