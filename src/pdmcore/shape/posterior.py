"""A shape model conditioned on some of its points."""

from dataclasses import dataclass, field

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.errors import InputError
from pdmcore.shape.alignment import similarity_basis
from pdmcore.shape.components import Components
from pdmcore.shape.gaussian import Gaussian
from pdmcore.shape.pose import Pose

# In the mean's units. A pose that may be off by the object's whole size is as good as unknown.
FREE_POSE_VARIANCE = 1.0
# In the mean's units. A model that has every mode has no noise, and the precision divides by it.
LEAST_NOISE = 1e-12


@dataclass(frozen=True, eq=False)
class Posterior:
    """A Gaussian over shapes, from `ShapeModel.posterior`, in the frame of the given points.

    Attributes:
        mean: (points, dims), the most likely shape.
        modes: (m, points, dims), the independent ways in which points still move together, each
            one standard deviation long.
        noise_variances: (points,), the variance of each point by itself, per coordinate.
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
    points: Array,
    *,
    model_noise: float,
    label_noise: float,
    pose: Pose,
    pose_is_free: bool,
) -> Posterior:
    """Conditions on those `points` that are not NaN. A free pose is linearised about `pose`.

    `model_noise` is a variance in the mean's units; `label_noise` a deviation in the points'.
    """
    if not 0 <= label_noise < np.inf:
        raise InputError(f"noise must be 0 or more, not {label_noise}")
    mean, modes, variances = components.mean, components.modes, components.variances
    if pose_is_free:
        similarities = similarity_basis(mean)
        modes = np.concatenate([modes, similarities])
        variances = np.append(variances, np.full(len(similarities), FREE_POSE_VARIANCE))
    model_noise = max(model_noise, LEAST_NOISE)
    gaussian = Gaussian(modes, variances, model_noise + (label_noise / float(pose.scale)) ** 2)
    offsets = pose.invert(points) - mean
    explained = gaussian.explained(offsets.reshape(1, -1)).reshape(mean.shape)
    given = ~np.isnan(points[:, 0])
    spread = gaussian.spread(np.repeat(given, mean.shape[1])).reshape(-1, *mean.shape)
    # A given point keeps this share of what the modes do not explain.
    kept = np.where(given, model_noise / gaussian.noise, 0.0)[:, None]
    expected = (1 - kept) * explained + kept * np.nan_to_num(offsets)
    return Posterior(
        mean=pose.apply(mean + expected),
        modes=pose.scale * ((1 - kept) * spread) @ pose.rotation.T,
        noise_variances=pose.scale**2 * model_noise * (1 - kept[:, 0]),
    )
