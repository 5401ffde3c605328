"""Regression of each landmark by itself, on its own descriptor.

It has far fewer weights than a regression of the whole shape on all descriptors, so a few photos
are enough for it. The experts are made of it, and each stage of the Cascade starts from it.
The constants were tuned on the training images of the data sets in support/trials.py.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._core import DESCRIPTOR_SIZE
from pdmcore.training.folds import rows_by_fold, training_sums
from pdmcore.training.states import as_pairs
from pdmcore.training.workers import ONE_THREAD, Workers, blocks_of

REACH = 3.0
"""A descriptor learns offsets of up to this many samples."""

DESCRIPTOR_MEAN = 24
"""Subtracted from descriptors before regression: about the mean of their values."""

_PENALTY = 0.05  # relative to the descriptors' mean variance
_LEAST_PENALTY = 1e-6  # keeps the system solvable for a landmark with no usable row
_LEAST_DEVIATION = 0.02  # samples; no offset is taken to be known better than this
# Neighbouring descriptors overlap and err together, so each counts for this much of its precision.
_INDEPENDENCE = 0.5
# Every direction keeps this much precision, relative to the prior's, lest points slide along edges.
_LEAST_PRECISION = 0.25
_POINTS_AT_ONCE = 4  # so that their descriptors stay in the cache while they are floats


class LocalRegression:
    """A ridge regression for each landmark, on rows of descriptors that are each in a fold."""

    def __init__(self, descriptors: Array, folds: Array, workers: Workers = ONE_THREAD) -> None:
        n_points = descriptors.shape[1] // DESCRIPTOR_SIZE
        self._descriptors = descriptors.reshape(len(descriptors), n_points, DESCRIPTOR_SIZE)
        self._fold_rows = rows_by_fold(folds)
        self._workers = workers

    def fit(self, targets: Array, row_weights: Array) -> tuple[Array, Array]:
        """Regresses targets (points, rows, outputs), with weights (points, rows) on the rows.

        Returns each model's weights (models, points, descriptor + 1, outputs), of which the last
        is the intercept; and the held-out predictions, shaped like the targets.
        """
        fitted = self._workers.map(
            lambda points: self._fit_some(points, targets[points], row_weights[points]),
            blocks_of(len(targets), _POINTS_AT_ONCE),
        )
        weights, predictions = zip(*fitted, strict=True)
        return np.concatenate(weights, axis=1), np.concatenate(predictions)

    def _fit_some(self, points: slice, targets: Array, row_weights: Array) -> tuple[Array, Array]:
        designs = [_design(self._descriptors[rows, points]) for rows in self._fold_rows]
        roots = np.sqrt(row_weights, dtype=np.float32)[..., None]
        grams, moments = [], []
        for rows, design in zip(self._fold_rows, designs, strict=True):
            weighted = design * roots[:, rows]
            transposed = weighted.transpose(0, 2, 1)
            grams.append(transposed @ weighted)
            moments.append(transposed @ (targets[:, rows].astype(np.float32) * roots[:, rows]))
        gram = training_sums(np.array(grams, float))
        moment = training_sums(np.array(moments, float))

        mean_variance = np.trace(gram, axis1=-2, axis2=-1)[..., None, None] / DESCRIPTOR_SIZE
        all_but_intercept = np.diag([_PENALTY] * DESCRIPTOR_SIZE + [0])
        ridge = all_but_intercept * mean_variance + _LEAST_PENALTY * np.eye(DESCRIPTOR_SIZE + 1)
        weights = np.linalg.solve(gram + ridge, moment).astype(np.float32)

        predictions = np.zeros(targets.shape, np.float32)
        for fold, rows in enumerate(self._fold_rows):
            predictions[:, rows] = designs[fold] @ weights[fold]
        return weights, predictions


@dataclass(frozen=True, kw_only=True)
class OffsetRegressors:
    """Each landmark's measurement of the offset to its true place, in model units.

    A regression shrinks towards the prior of its training offsets, and that is taken out again.
    A landmark on a straight edge then has little precision along it, and leaves that direction to
    the shape model.
    """

    weights: Array  # (models, points, descriptor + 1, 2)
    unbias: Array  # (points, 2, 2), from the regression's output to the measurement
    precisions: Array  # (points, 2, 2)

    @classmethod
    def train(
        cls, regression: LocalRegression, offsets: Array, *, usable: Array, scale: float
    ) -> Self:
        """`offsets` and `usable` are (points, rows); `scale` is in samples to a model unit."""
        usable = usable & (abs(offsets) * scale < REACH)
        targets = as_pairs(np.where(usable, offsets, 0))
        weights, predictions = regression.fit(targets, usable)
        prior = _precisions(targets, usable, scale)
        posterior = _precisions(targets - predictions, usable, scale)

        # What the descriptor itself tells is the posterior's precision less the prior's.
        strengths, axes = np.linalg.eigh(posterior - prior)
        least = _LEAST_PRECISION * np.trace(prior, axis1=1, axis2=2)
        strengths = np.maximum(strengths, least[:, None])
        measured = axes * strengths[:, None] @ axes.transpose(0, 2, 1)
        return cls(
            weights=weights,
            unbias=np.linalg.solve(measured, posterior),
            precisions=_INDEPENDENCE * measured,
        )


def _design(descriptors: Array) -> Array:
    """(rows, points, descriptor) as (points, rows, descriptor + 1): centred, and ending in a 1."""
    n_rows, n_points, _ = descriptors.shape
    design = np.zeros((n_points, n_rows, DESCRIPTOR_SIZE + 1), np.float32)
    design[..., :-1] = descriptors.transpose(1, 0, 2)
    design -= DESCRIPTOR_MEAN
    design[..., -1] = 1
    return design


def _precisions(offsets: Array, usable: Array, scale: float) -> Array:
    """For each point, the inverse of the second moments of its usable offsets (points, rows, 2)."""
    counts = np.maximum(usable.sum(axis=1, keepdims=True), 1)
    scaled = offsets * np.where(usable, 1 / np.sqrt(counts), 0)[..., None]
    floor = np.eye(2) * (_LEAST_DEVIATION / scale) ** 2
    return np.linalg.inv(scaled.transpose(0, 2, 1) @ scaled + floor)
