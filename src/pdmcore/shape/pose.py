"""Similarity transforms, which may be mirrored, in 2-D and 3-D."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pdmcore._base.arrays import Array


@dataclass(frozen=True, eq=False)
class Pose:
    """A similarity transform. It takes a model point `p` to `scale * rotation @ p + translation`.

    A mirrored 2-D pose negates the model's x, then rotates by `angle`. A batch of poses has one
    more leading axis on each field, and `poses[i]` picks from it.

    Attributes:
        scale: the length in the image of one model unit.
        rotation: (dims, dims), orthogonal. Its determinant is -1 if the pose is mirrored.
        translation: (dims,), where the model's origin, its centroid, lies in the image.
    """

    scale: float | Array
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
        cos, sin = np.cos(angle), np.sin(angle)
        flip = -1.0 if mirrored else 1.0
        return cls(scale, np.array([[flip * cos, -sin], [flip * sin, cos]]), np.array(translation))

    @property
    def mirrored(self) -> bool | Array:
        """Whether the pose changes handedness; an array for a batch."""
        mirrored = np.linalg.det(self.rotation) < 0
        return mirrored if mirrored.ndim else bool(mirrored)

    @property
    def angle(self) -> float | Array:
        """The rotation about z in radians, from x towards y; an array for a batch."""
        angle: float | Array = np.arctan2(-self.rotation[..., 0, 1], self.rotation[..., 1, 1])
        return angle

    def apply(self, points: ArrayLike) -> Array:
        """Takes (..., points, dims) from the model's frame to the image."""
        linear = np.swapaxes(self.rotation, -1, -2) * np.asarray(self.scale)[..., None, None]
        return _shifted(np.asarray(points) @ linear, self.translation)

    def invert(self, points: ArrayLike) -> Array:
        """Takes (..., points, dims) from the image back to the model's frame."""
        linear = self.rotation / np.asarray(self.scale)[..., None, None]
        shift = (self.translation[..., None, :] @ linear)[..., 0, :]
        return _shifted(np.asarray(points) @ linear, -shift)

    def __getitem__(self, index: int | slice | Array) -> "Pose":
        return Pose(np.asarray(self.scale)[index], self.rotation[index], self.translation[index])


def _shifted(points: Array, shift: Array) -> Array:
    """Adds in place, an axis at a time: NumPy broadcasts slowly over a last axis this short."""
    for axis in range(points.shape[-1]):
        points[..., axis] += shift[axis] if shift.ndim == 1 else shift[:, axis, None]
    return points
