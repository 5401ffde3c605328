"""Fold models, with which training measures itself on photos that it has not seen.

Every learned part comes as a list of `MODELS` models. Model k is trained without fold k, and the
last, `FINAL`, is trained on all the data. Only that one is saved. A fold may be empty.

Whatever one part learns from another's results, it learns from a fold model that has not seen the
photo. So it meets the errors that new pictures will bring.
"""

import numpy as np

from pdmcore._base.arrays import Array

FOLDS = 4
MODELS = FOLDS + 1
FINAL = FOLDS
"""The index of the model that leaves nothing out, since no fold has this number."""


def training_sums(fold_sums: Array) -> Array:
    """From sums over each fold (FOLDS, ...), the sums over each model's data (MODELS, ...)."""
    total = fold_sums.sum(axis=0, keepdims=True)
    return np.concatenate([total - fold_sums, total])


def rows_by_fold(folds: Array) -> list[Array]:
    """For each fold, the indices of the rows that are in it."""
    return [np.flatnonzero(folds == fold) for fold in range(FOLDS)]
