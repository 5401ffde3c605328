"""One learned update: a matrix from [features, parameters, 1] to a change of pose and shape.

With patches it begins as the update that an ASM would make, landmark by landmark, which a few
photos suffice for. A ridge regression on all the features at once then corrects that as far as the
data allows. The two add up to one matrix, so a fit pays for only one.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._core import DESCRIPTOR_SIZE
from pdmcore.model.parts.features import Descriptors, Features, Texture
from pdmcore.model.parts.steps import RegressionStep
from pdmcore.training.folds import FOLDS, MODELS, rows_by_fold
from pdmcore.training.solvers.compression import (
    ROWS_AT_ONCE,
    FeatureCompression,
    strongest_directions,
)
from pdmcore.training.solvers.local import DESCRIPTOR_MEAN, LocalRegression, OffsetRegressors
from pdmcore.training.solvers.quantising import quantise
from pdmcore.training.solvers.ridge import FoldedRidge, RidgePath
from pdmcore.training.states import POSE_TERMS, ShapeBasis, as_pairs
from pdmcore.training.workers import ONE_THREAD, Workers, blocks_of

# Shape parameters enter the regression with this many times the features' spread, so that its
# penalty barely shrinks them.
_PARAMETER_GAIN = 3
# The constant input is this many times the features' spread, so that the bias is barely shrunk.
_CONSTANT_GAIN = 10


@dataclass(frozen=True, kw_only=True)
class Patches:
    """The features that lie round each of some landmarks, as many as a descriptor has."""

    points: Array  # (patches,) landmark indices
    columns: Array  # (patches × DESCRIPTOR_SIZE,) feature indices, patch after patch
    scale: float

    @classmethod
    def of(cls, descriptors: Descriptors) -> Self:
        """Each descriptor is its landmark's patch."""
        columns = np.arange(len(descriptors.points) * DESCRIPTOR_SIZE)
        return cls(points=descriptors.points, columns=columns, scale=descriptors.scale)


class Stage:
    """Each model's update, as it is learned from features that were sampled at some states.

    Args:
        values: (rows, features), what `features` gave at `states`, which is (rows, terms).
        folds: each row's fold.
    """

    def __init__(
        self,
        basis: ShapeBasis,
        features: Descriptors | Texture,
        *,
        values: Array,
        states: Array,
        folds: Array,
        workers: Workers = ONE_THREAD,
    ) -> None:
        self._workers = workers
        self._basis = basis
        self._features = Features.of(features)
        self._values = values
        self._states = states
        self._folds = folds
        self._fold_rows = rows_by_fold(folds)
        self._mean = values.mean(axis=0, dtype=np.float32)
        constant = np.ones((len(states), 1), np.float32)
        self._shape_inputs = np.hstack([states[:, POSE_TERMS:], constant])
        # An update is (values − mean) @ feature_weights + shape_inputs @ shape_weights.
        self._feature_weights = np.zeros((MODELS, values.shape[1], basis.n_terms), np.float32)
        self._shape_weights = np.zeros((MODELS, len(basis.modes) + 1, basis.n_terms), np.float32)
        # Each state's change, by the model that has not seen its fold.
        self._held_out = np.zeros_like(states)

    def add_local(self, patches: Patches, labels: Array, rows: Array) -> None:
        """Each landmark learns its offset from these rows, and the shape model is fitted to all.

        That fit is the core's weighted least squares under the prior, written out as a matrix.
        """
        basis = self._basis
        offsets = basis.offsets(self._states[rows], labels[rows]).T[patches.points]
        values = self._values[rows].take(patches.columns, axis=1)
        regressors = OffsetRegressors.train(
            LocalRegression(values, self._folds[rows], self._workers),
            offsets,
            usable=np.ones(offsets.shape, bool),
            scale=patches.scale,
        )
        jacobian = _jacobian(basis, patches.points)
        weighted = regressors.precisions @ jacobian
        prior = np.append(np.ones(POSE_TERMS), basis.deviations**-2)
        hessian = np.tensordot(jacobian, weighted, axes=((0, 1), (0, 1))) + np.diag(prior)
        covariance = np.linalg.inv(hessian)
        offsets_to_change = regressors.unbias.transpose(0, 2, 1) @ weighted @ covariance

        solved = regressors.weights @ offsets_to_change.astype(np.float32)
        slopes = np.zeros_like(self._feature_weights)
        # Patches may share features, whose slopes then add up.
        for patch, columns in enumerate(patches.columns.reshape(-1, DESCRIPTOR_SIZE)):
            slopes[:, columns] += solved[:, patch, :-1]
        intercepts = solved[:, :, -1].sum(axis=1)
        pull_to_mean_shape = (prior[:, None] * covariance)[POSE_TERMS:]
        self._feature_weights += slopes
        self._shape_weights[:, :-1] -= pull_to_mean_shape
        self._shape_weights[:, -1] += intercepts + (self._mean - DESCRIPTOR_MEAN) @ slopes
        self._workers.map(self._predict, range(FOLDS))

    def add_global(
        self,
        changes: Array,
        row_weights: Array,
        *,
        most_inputs: int | None,
        first_penalty: float,
    ) -> float:
        """Regresses what is still missing from `changes`, and returns the best penalty.

        Every direction of change gets the penalty that suits it: detail needs more than the pose.

        Args:
            row_weights: (rows, 1), by which each row is multiplied.
            most_inputs: descriptors are compressed to this many values.
        """
        compression = FeatureCompression(self._values, self._mean, most_inputs, self._workers)
        gains = np.append(_PARAMETER_GAIN / self._basis.deviations, _CONSTANT_GAIN)
        gains *= compression.spread
        shape_inputs = self._shape_inputs * gains.astype(np.float32)
        missing = (changes - self._held_out) * row_weights

        def inputs_of(rows: Array) -> Array:
            inputs = compression.compress(self._values[rows], beside=shape_inputs[rows])
            inputs *= row_weights[rows]
            return inputs

        inputs = self._workers.map(inputs_of, self._fold_rows)
        targets = [missing[rows] for rows in self._fold_rows]
        path = FoldedRidge(inputs, targets, self._workers).best_path(first_penalty)

        projections = _projections_by_penalty(path, np.concatenate(targets))
        for model, by_penalty in enumerate(path.weights):
            weights = (by_penalty @ projections).sum(axis=0)
            self._feature_weights[model] += compression.expand(weights[: compression.size])
            self._shape_weights[model] += weights[compression.size :] * gains[:, None]
        rows = np.concatenate(self._fold_rows)
        self._held_out[rows] += (path.predictions @ projections).sum(axis=0) / row_weights[rows]
        return float(path.penalties[path.best])

    def finish(self, row_weights: Array, most_rank: int) -> tuple[Array, list[RegressionStep]]:
        """Cuts the update to its main directions: the held-out changes, and each model's step."""
        directions = strongest_directions(self._held_out * row_weights)[:, :most_rank]
        steps = [self._step(model, directions) for model in range(MODELS)]
        return self._held_out @ directions @ directions.T, steps

    def _predict(self, fold: int) -> None:
        for block in blocks_of(len(self._fold_rows[fold]), ROWS_AT_ONCE):
            rows = self._fold_rows[fold][block]
            from_features = (self._values[rows] - self._mean) @ self._feature_weights[fold]
            from_shape = self._shape_inputs[rows] @ self._shape_weights[fold]
            self._held_out[rows] = from_features + from_shape

    def _step(self, model: int, directions: Array) -> RegressionStep:
        byte_weights, gains = quantise((self._feature_weights[model] @ directions).T)
        to_directions = np.vstack([np.diag(gains), self._shape_weights[model] @ directions])
        return RegressionStep(
            features=self._features,
            weights=byte_weights,
            centres=np.rint(byte_weights @ self._mean.astype(float)).astype(np.int32),
            update=to_directions @ directions.T,
        )


def _jacobian(basis: ShapeBasis, points: Array) -> Array:
    """How the x and y of some landmarks move with each term of a change: (points, 2, terms)."""
    unit_shift = np.full(basis.n_points, basis.n_points**-0.5)
    moves = np.vstack([basis.mean, 1j * basis.mean, unit_shift, 1j * unit_shift, basis.modes])
    return as_pairs(moves[:, points]).transpose(1, 2, 0)


def _projections_by_penalty(path: RidgePath, targets: Array) -> Array:
    """(penalties, terms, terms): each direction of change goes to its own best penalty."""
    directions = strongest_directions(path.predictions[path.best])
    best = np.square((path.predictions - targets) @ directions).sum(axis=1).argmin(axis=0)
    own = [directions[:, best == index] for index in range(len(path.penalties))]
    return np.array([columns @ columns.T for columns in own])
