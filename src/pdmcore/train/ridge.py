"""Ridge regression with its cross-validation, and weights as bytes.

Every learned part of a model comes in FOLDS + 1 versions: one without each fold, then one from all
the data. The first are what held-out errors and calibration are measured with.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import blas, lapack

from pdmcore.arrays import Array

# Penalties are tried this factor apart, and the search stays within this many steps of its start.
_PENALTY_STEP = 3.0
_MOST_PENALTY_STEPS = 3


def without_each(sums: Array) -> Array:
    """From sums over each fold (folds, ...), those over all but each fold, then over all."""
    total = sums.sum(axis=0, keepdims=True)
    return np.concatenate([total - sums, total])


def quantise(weights: Array) -> tuple[Array, Array]:
    """Rows of weights as int8, and the gain that restores each row."""
    gains = np.maximum(abs(weights).max(axis=-1), 1e-20) / 127
    return np.rint(weights / gains[..., None]).astype(np.int8), gains


class FoldedRidge:
    """The normal equations of each fold, from centred float32 inputs and targets, (rows, ...)."""

    def __init__(self, inputs: Sequence[Array], targets: Sequence[Array]) -> None:
        self._grams = [blas.ssyrk(1.0, part.T, lower=True) for part in inputs]
        self._moments = [part.T @ wanted for part, wanted in zip(inputs, targets, strict=True)]
        self._gram: Array = sum(self._grams[1:], self._grams[0])
        self._moment: Array = np.sum(self._moments, axis=0)
        self._unit = max(float(np.trace(self._gram)) / len(self._gram), 1e-6)
        self._inputs, self._targets = inputs, targets
        self._solved: dict[float, tuple[list[Array], Array]] = {}

    def solve(self, penalty: float, left_out: int | None = None) -> Array:
        """The weights (inputs, targets). `penalty` is relative to the inputs' mean variance."""
        if left_out is None:
            gram, moment = self._gram.copy(order="F"), self._moment
        else:
            gram, moment = (
                self._gram - self._grams[left_out],
                self._moment - self._moments[left_out],
            )
        gram[np.diag_indices_from(gram)] += penalty * self._unit
        _, weights, failed = lapack.sposv(gram, moment, lower=True, overwrite_a=True)
        return self.solve(10 * penalty, left_out) if failed else np.asarray(weights)

    def held_out(self, penalty: float) -> tuple[list[Array], Array]:
        """The weights without each fold, and their predictions for it, fold after fold."""
        if penalty not in self._solved:
            weights = [self.solve(penalty, fold) for fold in range(len(self._grams))]
            predicted = [part @ own for part, own in zip(self._inputs, weights, strict=True)]
            self._solved[penalty] = weights, np.concatenate(predicted)
        return self._solved[penalty]

    def best_penalties(self, guess: float) -> list[float]:
        """The penalty with the least held-out error, between its two neighbours."""
        targets = np.concatenate(self._targets)

        def error(step: int) -> float:
            return float(np.square(self.held_out(guess * _PENALTY_STEP**step)[1] - targets).sum())

        step = 0
        while abs(step) < _MOST_PENALTY_STEPS:
            best = min((step, step + 1, step - 1), key=error)
            if best == step:
                break
            step = best
        return [guess * _PENALTY_STEP ** (step + offset) for offset in (-1, 0, 1)]
