"""A shape model conditioned on some of its points."""

from dataclasses import dataclass, field

import numpy as np

from pdmcore.arrays import Array
from pdmcore.errors import InputError
from pdmcore.shape.alignment import similarity_basis
from pdmcore.shape.components import Components
from pdmcore.shape.pose import Pose


@dataclass(frozen=True, eq=False)
class Posterior:
    """A Gaussian over shapes, in the frame and units of the points that were given.

    Attributes:
        mean: (points, dims), the most likely shape.
        modes: (m, points, dims), the independent ways in which points still move together, each
            one standard deviation long.
        noise_variances: (points,), what each point varies by itself, per coordinate.
    """

    mean: Array
    modes: Array = field(repr=False)
    noise_variances: Array = field(repr=False)

    @property
    def covariances(self) -> Array:
        """Each point's covariance, (points, dims, dims)."""
        alone = self.noise_variances[:, None, None] * np.eye(self.mean.shape[1])
        return np.asarray(np.einsum("mpi,mpj->pij", self.modes, self.modes) + alone)

    def sample(self, n: int = 1, *, seed: int = 0) -> Array:
        """`n` shapes (n, points, dims) that agree with the given points."""
        rng = np.random.default_rng(seed)
        together = np.tensordot(rng.normal(size=(n, len(self.modes))), self.modes, axes=1)
        alone = rng.normal(size=together.shape) * np.sqrt(self.noise_variances)[:, None]
        return np.asarray(self.mean + together + alone)


def condition(
    components: Components,
    model_noise: float,
    points: Array,
    label_noise: float,
    pose: Pose,
    pose_is_free: bool,
) -> Posterior:
    """Conditions on the non-NaN `points`; a free pose is linearised about `pose`.

    `model_noise` is a variance in the mean's units; `label_noise` a deviation in the points'.
    """
    if not 0 <= label_noise < np.inf:
        raise InputError(f"noise must be 0 or more, not {label_noise}")
    mean = components.mean
    basis = components.modes * np.sqrt(components.variances)[:, None]
    if pose_is_free:
        # A pose that may be off by the object's whole size is as good as unknown.
        basis = np.concatenate([basis, similarity_basis(mean)])
    given = ~np.isnan(points[:, 0])
    offsets = np.nan_to_num(pose.invert(points) - mean)
    seen = basis[:, np.repeat(given, mean.shape[1])]
    model_noise = max(model_noise, 1e-12)
    noise = model_noise + (label_noise / pose.scale) ** 2
    energies, axes = np.linalg.eigh(seen @ seen.T)
    precisions = 1 + np.maximum(energies, 0) / noise
    weights = axes @ (axes.T @ seen @ offsets[given].ravel() / noise / precisions)
    # A given point keeps this share of what the modes do not explain.
    kept = np.where(given, model_noise / noise, 0.0)[:, None]
    expected = (1 - kept) * (weights @ basis).reshape(mean.shape) + kept * offsets
    modes = (1 - kept) * ((axes / np.sqrt(precisions)).T @ basis).reshape(-1, *mean.shape)
    return Posterior(
        pose.apply(mean + expected),
        pose.scale * modes @ pose.rotation.T,
        pose.scale**2 * model_noise * (1 - kept[:, 0]),
    )
