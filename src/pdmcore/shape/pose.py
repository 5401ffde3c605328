"""Similarity transforms, which may be mirrored, in 2-D and 3-D."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pdmcore.arrays import Array


@dataclass(frozen=True, eq=False)
class Pose:
    """Takes a model point `p` to `scale * rotation @ p + translation` in the image.

    `rotation` is an orthogonal (dims, dims) matrix, with determinant -1 when the pose is mirrored.
    A mirrored 2-D pose negates the model's x, then turns by `angle`. A batch of poses has one more
    leading axis on each field, and `poses[i]` picks from it.
    """

    scale: Any
    rotation: Array
    translation: Array

    def __post_init__(self) -> None:
        object.__setattr__(self, "scale", np.asarray(self.scale, dtype=float)[()])
        object.__setattr__(self, "rotation", np.asarray(self.rotation, dtype=float))
        object.__setattr__(self, "translation", np.asarray(self.translation, dtype=float))

    @classmethod
    def from_angle(
        cls,
        scale: float = 1.0,
        angle: float = 0.0,
        translation: ArrayLike = (0.0, 0.0),
        *,
        mirrored: bool = False,
    ) -> "Pose":
        """A 2-D pose; `angle` is in radians, from x towards y (clockwise on a screen)."""
        cos, sin, flip = np.cos(angle), np.sin(angle), -1.0 if mirrored else 1.0
        return cls(scale, np.array([[flip * cos, -sin], [flip * sin, cos]]), np.array(translation))

    @property
    def mirrored(self) -> Any:
        """Whether the pose changes handedness; an array for a batch."""
        mirrored = np.linalg.det(self.rotation) < 0
        return mirrored if mirrored.ndim else bool(mirrored)

    @property
    def angle(self) -> Any:
        """The turn about z in radians, from x towards y; an array for a batch."""
        return np.arctan2(-self.rotation[..., 0, 1], self.rotation[..., 1, 1])

    def apply(self, points: ArrayLike) -> Array:
        """Takes (..., points, dims) from the model's frame to the image."""
        linear = np.swapaxes(self.rotation, -1, -2) * self.scale[..., None, None]
        return _shifted(np.asarray(points) @ linear, self.translation)

    def invert(self, points: ArrayLike) -> Array:
        """Takes (..., points, dims) from the image back to the model's frame."""
        linear = self.rotation / self.scale[..., None, None]
        shift = (self.translation[..., None, :] @ linear)[..., 0, :]
        return _shifted(np.asarray(points) @ linear, -shift)

    def __getitem__(self, index: Any) -> "Pose":
        return Pose(self.scale[index], self.rotation[index], self.translation[index])


def _shifted(points: Array, shift: Array) -> Array:
    """Adds in place, an axis at a time: NumPy broadcasts slowly over a last axis this short."""
    for axis in range(points.shape[-1]):
        points[..., axis] += shift[axis] if shift.ndim == 1 else shift[:, axis, None]
    return points
