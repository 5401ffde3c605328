"""Regression of each landmark by itself, on its own descriptor.

It has far fewer weights than a regression of the whole shape on all descriptors, so a few photos
are enough for it. The experts are made of it, and each stage of the Cascade starts from it.
"""

from dataclasses import dataclass

import numpy as np

from pdmcore.arrays import Array
from pdmcore.train.descriptors import DESCRIPTOR_SIZE
from pdmcore.train.examples import FOLDS
from pdmcore.train.ridge import without_each
from pdmcore.train.space import as_pairs

REACH = 3.0
"""A descriptor learns moves of up to this many samples."""

MIDDLE = 24
"""Subtracted from descriptors before regression: about the mean of their values."""

_PENALTY = 0.05  # relative to the descriptors' mean variance
# Neighbouring descriptors overlap and err together, so each counts for this much of its precision.
_TRUST = 0.5
# Every direction keeps this much precision, relative to the prior's; or points slide along edges.
_LEAST_PRECISION = 0.25


class Blocks:
    """Rows of descriptors, regrouped by fold and landmark."""

    def __init__(self, raw: Array, folds: Array) -> None:
        self._rows = [np.flatnonzero(folds == fold) for fold in range(FOLDS)]
        self._inputs = []
        for rows in self._rows:
            block = np.ones(
                (raw.shape[1] // DESCRIPTOR_SIZE, len(rows), DESCRIPTOR_SIZE + 1), np.float32
            )
            block[..., :-1] = (
                raw[rows].reshape(len(rows), len(block), DESCRIPTOR_SIZE).transpose(1, 0, 2)
            )
            block[..., :-1] -= MIDDLE
            self._inputs.append(block)

    def regress(self, targets: Array, weights: Array) -> tuple[Array, Array]:
        """For targets (points, rows, outputs) and weights (points, rows): each version's weights
        (versions, points, descriptor + 1, outputs), and the held-out predictions."""
        grams, moments = [], []
        for rows, inputs in zip(self._rows, self._inputs, strict=True):
            weighted = (inputs * weights[:, rows, None].astype(np.float32)).transpose(0, 2, 1)
            grams.append(weighted @ inputs)
            moments.append(weighted @ targets[:, rows].astype(np.float32))
        gram = without_each(np.array(grams, float))
        unit = np.trace(gram, axis1=-2, axis2=-1)[..., None, None] / DESCRIPTOR_SIZE
        ridge = np.diag([_PENALTY] * DESCRIPTOR_SIZE + [0]) * unit + 1e-6 * np.eye(
            DESCRIPTOR_SIZE + 1
        )
        solved = np.linalg.solve(gram + ridge, without_each(np.array(moments, float))).astype(
            np.float32
        )
        predicted = np.zeros(targets.shape, np.float32)
        for rows, inputs, own in zip(self._rows, self._inputs, solved[:FOLDS], strict=True):
            predicted[:, rows] = inputs @ own
        return solved, predicted


@dataclass(frozen=True)
class Movers:
    """Each landmark's measurement of the move to its true place, in model units.

    The prior that a regression absorbs is taken out again. A landmark on a straight edge then has
    little precision along it, and leaves that direction to the shape model.
    """

    weights: Array  # (versions, points, descriptor + 1, 2)
    unbias: Array  # (points, 2, 2), from the regression's output to the measurement
    precisions: Array  # (points, 2, 2)

    @classmethod
    def train(cls, blocks: Blocks, moves: Array, usable: Array, scale: float) -> "Movers":
        """`moves` and `usable` are (points, rows); `scale` is in samples to a model unit."""
        usable = usable & (abs(moves) * scale < REACH)
        wanted = as_pairs(np.where(usable, moves, 0))
        weights, predicted = blocks.regress(wanted, usable)
        roots = (usable / np.sqrt(np.maximum(usable.sum(axis=1, keepdims=True), 1)))[..., None]
        prior, posterior = (
            np.linalg.inv(
                (values * roots).transpose(0, 2, 1) @ (values * roots)
                + np.eye(2) * (0.02 / scale) ** 2
            )
            for values in (wanted, wanted - predicted)
        )
        strengths, axes = np.linalg.eigh(posterior - prior)
        strengths = np.maximum(
            strengths, _LEAST_PRECISION * np.trace(prior, axis1=1, axis2=2)[:, None]
        )
        precisions = axes * strengths[:, None] @ axes.transpose(0, 2, 1)
        return cls(weights, np.linalg.solve(precisions, posterior), _TRUST * precisions)
