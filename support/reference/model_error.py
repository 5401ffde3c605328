"""The model error of one split, with a model of its own for every number of modes."""

import numpy as np

from pdmcore import ShapeModel


def split_errors(train, test, n_modes):
    """The mean and the maximal model error, each averaged over the `test` shapes."""
    model = ShapeModel.train(train, n_modes=n_modes)
    distances = [np.linalg.norm(model.instance(*model.decompose(x)) - x, axis=1) for x in test]
    return np.mean(distances), np.max(distances, axis=1).mean()
