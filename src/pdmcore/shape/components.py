"""Principal components of aligned shapes, with fewer shapes than coordinates or missing points."""

from dataclasses import dataclass

import numpy as np

from pdmcore.arrays import Array
from pdmcore.shape.alignment import (
    fill_from_mean,
    fit_pose,
    handedness_of,
    procrustes_mean,
    similarity_basis,
)

# A variance under this share of the largest is rounding in the eigensolver; under the second, for
# shapes of unit size, it is rounding in the labels.
RELATIVE_ZERO, ABSOLUTE_ZERO = 1e-12, 1e-20
# While training, missing points are predicted from the modes that hold this share of the variance.
# With all of them, a guess would explain itself and never move.
FILLING_VARIANCE = 0.98
FILLING_ROUNDS = 6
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
        held = np.concatenate([[0.0], np.cumsum(self.variances)])
        return len(self.variances) if variance >= 1 else int(held.searchsorted(variance * held[-1]))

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


def principal_components(offsets: Array) -> tuple[Array, Array]:
    """The modes (k, coordinates) and variances (k,) of zero-mean rows; k is at most n - 1."""
    n, coordinates = offsets.shape
    if n > coordinates:
        energies, vectors = np.linalg.eigh(offsets.T @ offsets)
        energies, modes = energies[::-1], vectors.T[::-1]
    else:
        _, strengths, modes = np.linalg.svd(offsets, full_matrices=False)
        energies = strengths**2
    variances = energies / max(n - 1, 1)
    count = min(n - 1, int((variances > max(RELATIVE_ZERO * variances[0], ABSOLUTE_ZERO)).sum()))
    modes = modes[:count]
    # An eigenvector's sign is arbitrary: fix it, so that the same data gives the same model.
    signs = np.sign(modes[np.arange(count), abs(modes).argmax(axis=1)])
    return modes * signs[:, None], variances[:count]


def analyse(shapes: Array, mirrored: Array, *, rounds: int = FILLING_ROUNDS) -> Components:
    """Aligns (n, points, dims) and decomposes them, re-estimating missing points `rounds` times."""
    complete = ~np.isnan(shapes[..., 0]).any(axis=1)
    if complete.all():
        return _analyse_complete(shapes, mirrored)
    # Where they are the majority, start from the complete shapes: a poor guess becomes a mode.
    if 2 * complete.sum() > len(shapes):
        start, hands = shapes[complete], mirrored[complete]
    else:
        start, hands = fill_from_mean(shapes, mirrored), mirrored
    step = -(-len(start) // FIRST_GUESS_SHAPES)
    components = _analyse_complete(start[::step], hands[::step])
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
    counts = np.isnan(shapes[..., 0]).sum(axis=1)
    if not counts.any():
        return shapes
    mean, partial = components.mean, np.flatnonzero(counts)
    given, counts = shapes[partial], counts[partial]
    missing = np.isnan(given)
    basis = shrunk_basis(components, noise)
    pose = fit_pose(given, mean, handedness_of(mirrored, partial))
    handedness = pose.mirrored
    for round_ in range(rounds):
        offsets = np.where(missing, 0.0, pose.invert(given) - mean).reshape(len(given), -1)
        scores = offsets @ basis
        for count in np.unique(counts):
            rows = np.flatnonzero(counts == count)
            columns = np.nonzero(missing[rows].reshape(len(rows), -1))[1].reshape(len(rows), -1)
            offsets[rows[:, None], columns] = _expected(basis[columns], scores[rows, :, None])
        filled = np.where(missing, pose.apply(mean + offsets.reshape(given.shape)), given)
        if round_ + 1 < rounds:
            pose = fit_pose(filled, mean, handedness)
    result = shapes.copy()
    result[partial] = filled
    return result


def shrunk_basis(components: Components, noise: float) -> Array:
    """B, (coordinates, modes + pose), such that a shape's precision is (I - B B') / noise."""
    variances = components.variances
    # The floor and the pose's weight just under 1 keep the system solvable from two points.
    noise = max(noise, 1e-8 * variances.max(initial=0.0))
    modes = components.modes * np.sqrt(variances / (variances + noise))[:, None]
    return np.concatenate([modes, similarity_basis(components.mean) * (1 - 1e-13)]).T


def _expected(unseen: Array, scores: Array) -> Array:
    """(I - U U')^-1 U s for a batch, solved in whichever of U's two sizes is smaller."""
    across = unseen.transpose(0, 2, 1)
    _, coordinates, size = unseen.shape
    if coordinates <= size:
        return np.linalg.solve(np.eye(coordinates) - unseen @ across, unseen @ scores)[..., 0]
    return np.asarray(unseen @ np.linalg.solve(np.eye(size) - across @ unseen, scores))[..., 0]
