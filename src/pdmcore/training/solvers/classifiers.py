"""Two linear classifiers: a support vector machine, and logistic regression."""

import numpy as np
from scipy.special import expit

from pdmcore._base.arrays import Array
from pdmcore.training.folds import rows_by_fold
from pdmcore.training.solvers.ridge import FoldedRidge
from pdmcore.training.workers import ONE_THREAD, Workers

_SVM_ITERATIONS = 3  # each is a Newton step; more barely change which windows are found
_FIRST_NEGATIVE_STRIDE = 3  # the first step only has to show which negatives are near the margin
_ALWAYS_ACTIVE_STRIDE = 101  # such rows stay in, so that a clean separation leaves some to solve
_SVM_CONSTANT_GAIN = 1000  # makes the constant input so large that the bias is all but free
_LOGISTIC_ITERATIONS = 25  # Newton's method has converged long before
_LONGEST_STEP = 2  # a longer one could overshoot, where the chances are already near 0 and 1
_LEAST_DEVIATION = 1e-6  # so that a constant input can be standardised
_INTERCEPT_DEVIATION = 10  # of the intercept's prior, where the other weights' is 1


def fit_svm(
    inputs: Array,
    is_positive: Array,
    *,
    folds: Array,
    row_weights: Array,
    penalty: float,
    iterations: int = _SVM_ITERATIONS,
    workers: Workers = ONE_THREAD,
) -> list[tuple[Array, float]]:
    """Each model's weights and bias, which minimise Σ row weight × hinge loss² + penalty × |w|².

    Each iteration is least squares on the float32 rows that lie within the margin (Keerthi and
    DeCoste, 2005). A fold model is the last of them again, without that fold's rows.
    """
    labels = np.where(is_positive, 1, -1).astype(np.float32)
    roots = np.sqrt(row_weights).astype(np.float32)[:, None]
    constant = np.float32(_SVM_CONSTANT_GAIN * np.sqrt(penalty / len(inputs)))
    always_active = np.arange(len(inputs)) % _ALWAYS_ACTIVE_STRIDE == 0
    active = is_positive | (np.arange(len(inputs)) % _FIRST_NEGATIVE_STRIDE == 0)

    def design(rows: Array) -> Array:
        values = np.empty((len(rows), inputs.shape[1] + 1), np.float32)
        values[:, :-1] = inputs[rows]
        values[:, -1] = constant
        values *= roots[rows]
        return values

    def least_squares(active: Array) -> FoldedRidge:
        by_fold = [rows[active[rows]] for rows in rows_by_fold(folds)]
        targets = [labels[rows, None] * roots[rows] for rows in by_fold]
        return FoldedRidge(workers.map(design, by_fold), targets, workers)

    ridge = least_squares(active)
    for _ in range(iterations - 1):
        line = ridge.solve(penalty / ridge.unit)[:, 0]
        scores = inputs @ line[:-1] + constant * line[-1]
        ridge = least_squares((labels * scores < 1) | always_active)
    lines = ridge.solve_each(penalty / ridge.unit)
    return [(line[:-1, 0], float(constant * line[-1, 0])) for line in lines]


def fit_logistic(
    inputs: Array, is_positive: Array, *, row_weights: Array, offsets: Array | None = None
) -> Array:
    """The weights of the log odds, under a unit normal prior on those of standardised inputs.

    The last column of `inputs` must be the constant 1. With `offsets`, which are log odds that are
    already about right, the weights are a correction, and the intercept has that prior too.
    """
    intercept_deviation = _INTERCEPT_DEVIATION if offsets is None else 1
    known = 0 if offsets is None else offsets
    labels = np.where(is_positive, 1.0, 0.0)
    centre = np.append(inputs[:, :-1].mean(axis=0), 0)
    spread = np.append(inputs[:, :-1].std(axis=0) + _LEAST_DEVIATION, 1 / intercept_deviation)
    standardised = (inputs - centre) / spread
    weights = np.zeros(inputs.shape[1])
    for _ in range(_LOGISTIC_ITERATIONS):
        chance = expit(known + standardised @ weights)
        gradient = standardised.T @ (row_weights * (labels - chance)) - weights
        curvature = row_weights * chance * (1 - chance)
        hessian = (standardised.T * curvature) @ standardised + np.eye(len(weights))
        step = np.linalg.solve(hessian, gradient)
        weights += step / max(1, abs(step).max() / _LONGEST_STEP)
    weights /= spread
    weights[-1] -= weights @ centre
    return weights
