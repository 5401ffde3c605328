"""Compactness, generalisation and specificity (Davies, Learning Shape, 2002).

Each takes a Dataset or an array (n, points, dims) and gives a curve indexed by the number of modes,
from 0.
"""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.shape.alignment import centroid_sizes
from pdmcore.shape.model import ShapeModel
from pdmcore.shape.model_error import estimate_model_error
from pdmcore.shape.samples import Samples, ShapeSet


def compactness(data: ShapeSet) -> Array:
    """The share of the variance that the first k modes hold, for each k from 0."""
    return ShapeModel.train(data, variance=1.0).compactness


def generalisation(data: ShapeSet, *, splits: int = 30, seed: int = 0) -> Array:
    """The mean point distance from a held-out shape to its model shape, for each k from 0.

    It is in the labels' units. Each of `splits` random splits trains on nine tenths of the set.
    """
    return np.asarray(
        estimate_model_error(data, train_sizes=1, splits=splits, seed=seed).mean_error[-1]
    )


def specificity(data: ShapeSet, *, samples: int = 200, seed: int = 0) -> Array:
    """The mean point distance from a random model shape to the nearest real one, by k from 0.

    It is in the labels' units, and is averaged over `samples` random shapes.
    """
    shapes = Samples.of(data).shapes
    model = ShapeModel.train(shapes, variance=1.0)
    real, _ = model.decompose(shapes)
    aligned = model.instance(real)
    sizes = centroid_sizes(model.complete(shapes))
    points = model.sample(samples, seed=seed)
    drawn = np.tensordot(points - model.mean, model.modes, axes=([1, 2], [1, 2]))
    squared = np.tile((real**2).sum(axis=1), (samples, 1))
    curve = np.zeros(model.n_modes + 1)
    for k in range(model.n_modes + 1):
        if k:
            # A drawn shape's own length is the same against every real one, and is left out.
            squared -= 2 * np.outer(drawn[:, k - 1], real[:, k - 1])
        nearest = squared.argmin(axis=1)
        distances = np.linalg.norm(model.instance(drawn[:, :k]) - aligned[nearest], axis=2)
        curve[k] = (distances.mean(axis=1) * sizes[nearest]).mean()
    return curve
