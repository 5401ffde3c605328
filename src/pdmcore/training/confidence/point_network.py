"""The judge's network: from each point's cues to its error, and to whether it is hidden or astray.

It has one layer of rectified units, which all points share but for their biases.
The constants were tuned on the training images of the data sets in support/trials.py.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from pdmcore import _core
from pdmcore._base.arrays import Array

ERROR, HIDDEN, ASTRAY = range(3)
"""The outputs: the logarithm of the expected error, and two log odds."""

_UNITS = 8
_STEPS = 700
_BATCH = 512  # points
_LEARNING_RATE = 0.02  # for the first half of the steps; then it falls to nothing
_WEIGHT_DECAY = 1e-3
_POINT_DECAY = 0.15  # of each point's own biases, which would otherwise learn a few photos by heart
_FIRST_OUTPUT_DEVIATION = 0.1  # of the random weights from which the outputs start
_FIRST_LOG_ODDS = -2
_ERROR_WEIGHT = 0.5  # of the error's loss, beside the two chances'
_MOST_ERROR_RATIO = 20  # an error counts up to this many times the expected, which keeps steps calm
_LEAST_DEVIATION = 1e-3  # so that a constant cue can be standardised

_MEAN_DECAY = 0.9  # Adam's β₁ (Kingma and Ba, 2015)
_SQUARE_DECAY = 0.99  # Adam's β₂; below the paper's 0.999, as there are few steps
_EPSILON = 1e-8  # Adam's ε


@dataclass(frozen=True, kw_only=True)
class PointNetwork:
    """The weights, as the core reads them."""

    unit_weights: Array  # (units, cues)
    unit_biases: Array  # (units, points)
    output_weights: Array  # (outputs, units)
    output_biases: Array  # (outputs,)

    def __call__(self, cues: Array) -> Array:
        """The outputs (fits, outputs, points) for cues (fits, cues, points)."""
        units = np.maximum(self.unit_weights @ cues + self.unit_biases, 0)
        outputs = self.output_weights @ units + self.output_biases[:, None]
        return np.asarray(outputs.clip(-_core.MAX_JUDGE_OUTPUT, _core.MAX_JUDGE_OUTPUT))

    @classmethod
    def train(
        cls,
        cues: Array,
        *,
        errors: Array,
        hidden: Array,
        astray: Array,
        fit_weights: Array,
        rng: np.random.Generator,
    ) -> Self:
        """Learns from cues (fits, cues, points) and truths (fits, points). An error may be NaN."""
        n_fits, n_cues, n_points = cues.shape
        mean = cues.mean(axis=(0, 2), dtype=float)
        deviation = cues.std(axis=(0, 2), dtype=float) + _LEAST_DEVIATION
        rows = cues.transpose(0, 2, 1).reshape(-1, n_cues)
        targets = np.stack([errors, hidden, astray], axis=-1).reshape(len(rows), -1)

        first_outputs = [np.log(np.nanmean(errors)), _FIRST_LOG_ODDS, _FIRST_LOG_ODDS]
        parameters = [
            rng.normal(0, n_cues**-0.5, (n_cues, _UNITS)),
            np.zeros(_UNITS),
            np.zeros((n_points, _UNITS)),
            rng.normal(0, _FIRST_OUTPUT_DEVIATION, (_UNITS, len(first_outputs))),
            np.array(first_outputs),
        ]
        adam = _Adam(parameters)
        fits = rng.choice(n_fits, (_STEPS, _BATCH), p=fit_weights / fit_weights.sum())
        for step in range(_STEPS):
            points = rng.integers(n_points, size=_BATCH)
            batch = fits[step] * n_points + points
            inputs = (rows[batch] - mean) / deviation
            gradients = _gradients(parameters, inputs, points, targets[batch])
            adam.step(gradients, _LEARNING_RATE * min(1, 2 * (1 - step / _STEPS)))

        weights, shared_biases, own_biases, output_weights, output_biases = parameters
        weights = weights / deviation[:, None]
        return cls(
            unit_weights=weights.T.astype(np.float32),
            unit_biases=(shared_biases + own_biases - mean @ weights).T.astype(np.float32),
            output_weights=output_weights.T.astype(np.float32),
            output_biases=output_biases.astype(np.float32),
        )


def _gradients(
    parameters: list[Array], inputs: Array, points: Array, targets: Array
) -> list[Array]:
    """Of the mean loss: cross-entropy for the chances, and the gamma deviance for the error.

    The latter is least where the exponential of the output is the mean error.
    """
    weights, shared_biases, own_biases, output_weights, output_biases = parameters
    units = np.maximum(inputs @ weights + shared_biases + own_biases[points], 0)
    outputs = units @ output_weights + output_biases

    by_output = expit(outputs) - targets
    ratios = np.minimum(targets[:, ERROR] * np.exp(-outputs[:, ERROR]), _MOST_ERROR_RATIO)
    by_output[:, ERROR] = _ERROR_WEIGHT * np.nan_to_num(1 - ratios)
    by_output /= len(inputs)
    by_unit = np.where(units > 0, by_output @ output_weights.T, 0)
    by_point = np.zeros_like(own_biases)
    np.add.at(by_point, points, by_unit)
    return [
        inputs.T @ by_unit + _WEIGHT_DECAY * weights,
        by_unit.sum(axis=0),
        by_point + _POINT_DECAY / len(own_biases) * own_biases,
        units.T @ by_output + _WEIGHT_DECAY * output_weights,
        by_output.sum(axis=0),
    ]


class _Adam:
    """Changes the parameters in place."""

    def __init__(self, parameters: list[Array]) -> None:
        self._parameters = parameters
        self._means = [np.zeros_like(values) for values in parameters]
        self._squares = [np.zeros_like(values) for values in parameters]
        self._steps = 0

    def step(self, gradients: list[Array], rate: float) -> None:
        self._steps += 1
        unbiased = np.sqrt(1 - _SQUARE_DECAY**self._steps) / (1 - _MEAN_DECAY**self._steps)
        for values, gradient, mean, square in zip(
            self._parameters, gradients, self._means, self._squares, strict=True
        ):
            mean += (1 - _MEAN_DECAY) * (gradient - mean)
            square += (1 - _SQUARE_DECAY) * (gradient**2 - square)
            values -= rate * unbiased * mean / (np.sqrt(square) + _EPSILON)
