"""Principal components of aligned shapes, with fewer shapes than coordinates or missing points."""

import math
from dataclasses import dataclass

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.shape.alignment import (
    fill_from_mean,
    fit_pose,
    handedness_of,
    procrustes_mean,
    similarity_basis,
)
from pdmcore.shape.gaussian import Gaussian
from pdmcore.shape.pca import ABSOLUTE_ZERO, count_holding, principal_components

# While training, missing points are predicted from the modes that hold this share of the variance.
# With all of them, a guess would explain itself and never move.
FILLING_VARIANCE = 0.98
# A model of shapes with missing points is built this many times, each from the last one's guesses.
FILLING_ROUNDS = 6
# Noise of at least this share of the largest variance keeps a guess from two points solvable.
LEAST_NOISE_SHARE = 1e-8
# The first round predicts from a model of at most this many shapes, enough for the strong modes.
FIRST_GUESS_SHAPES = 1000


@dataclass(frozen=True, eq=False)
class Components:
    """A mean (points, dims), all its modes (k, points * dims) and their variances (k,)."""

    mean: Array
    modes: Array
    variances: Array

    def count_for(self, variance: float) -> int:
        """The fewest modes that hold the share `variance` of the total."""
        return count_holding(self.variances, variance)

    def noise_beyond(self, count: int) -> float:
        """The variance, per coordinate, that the first `count` modes leave out."""
        return max(float(self.variances[count:].sum()) / self.mean.size, ABSOLUTE_ZERO)

    def standard_scores(self, shapes: Array, mirrored: Array) -> Array:
        """The parameters (n, k) of (n, points, dims), in standard deviations."""
        filled = self.fill(shapes, mirrored)
        offsets = fit_pose(filled, self.mean, mirrored).invert(filled) - self.mean
        return np.asarray(offsets.reshape(len(shapes), -1) @ self.modes.T / np.sqrt(self.variances))

    def fill(self, shapes: Array, mirrored: Array | bool | None, *, rounds: int = 2) -> Array:
        """`shapes` (n, points, dims), with missing points predicted from the strong modes."""
        count = self.count_for(FILLING_VARIANCE)
        strong = Components(self.mean, self.modes[:count], self.variances[:count])
        return fill_missing(shapes, strong, self.noise_beyond(count), mirrored, rounds=rounds)


def analyse(shapes: Array, mirrored: Array, *, rounds: int = FILLING_ROUNDS) -> Components:
    """Aligns (n, points, dims) and decomposes them, re-estimating missing points `rounds` times."""
    complete = ~np.isnan(shapes[..., 0]).any(axis=1)
    if complete.all():
        return _analyse_complete(shapes, mirrored)
    # Where they are the majority, start from the complete shapes: a poor guess becomes a mode.
    if np.count_nonzero(complete) > len(shapes) / 2:
        start = shapes[complete]
        handedness = mirrored[complete]
    else:
        start = fill_from_mean(shapes, mirrored)
        handedness = mirrored
    step = math.ceil(len(start) / FIRST_GUESS_SHAPES)
    components = _analyse_complete(start[::step], handedness[::step])
    for _ in range(rounds):
        components = _analyse_complete(components.fill(shapes, mirrored), mirrored)
    return components


def _analyse_complete(shapes: Array, mirrored: Array) -> Components:
    mean = procrustes_mean(shapes, mirrored)
    offsets = (fit_pose(shapes, mean, mirrored).invert(shapes) - mean).reshape(len(shapes), -1)
    similarities = similarity_basis(mean)
    offsets -= offsets @ similarities.T @ similarities
    return Components(mean, *principal_components(offsets))


def fill_missing(
    shapes: Array,
    components: Components,
    noise: float,
    mirrored: Array | bool | None,
    *,
    rounds: int = 4,
) -> Array:
    """Replaces each NaN point of (n, points, dims) by its expectation given the shape's others.

    The modes have their Gaussian prior, the pose a flat one, and each coordinate independent
    `noise`. The pose enters linearly, so it is estimated again in each of `rounds`.
    """
    partial = np.flatnonzero(np.isnan(shapes[..., 0]).any(axis=1))
    if not len(partial):
        return shapes
    mean, variances = components.mean, components.variances
    given = shapes[partial]
    missing = np.isnan(given)
    noise = max(noise, LEAST_NOISE_SHARE * variances.max(initial=0.0))
    gaussian = Gaussian(components.modes, variances, noise, free=similarity_basis(mean))
    pose = fit_pose(given, mean, handedness_of(mirrored, partial))
    handedness = pose.mirrored
    for round_ in range(rounds):
        offsets = gaussian.fill((pose.invert(given) - mean).reshape(len(given), -1))
        filled = np.where(missing, pose.apply(mean + offsets.reshape(given.shape)), given)
        if round_ + 1 < rounds:
            pose = fit_pose(filled, mean, handedness)
    result = shapes.copy()
    result[partial] = filled
    return result
