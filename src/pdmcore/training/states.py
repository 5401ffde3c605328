"""A shape model as the core sees it.

Throughout training, points are complex numbers x + iy, so that a similarity transform is
z -> linear * z + shift. A shape in an image is a *state*: a row of the real and imaginary parts of
its pose's linear and shift, then the shape's parameters.
"""

from dataclasses import dataclass

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore._base.boxes import bounding_boxes
from pdmcore.model.file import encode
from pdmcore.model.parts.base import Detector, Part
from pdmcore.model.parts.features import Descriptors, Features, Profiles, Texture
from pdmcore.shape.model import ShapeModel

POSE_TERMS = _core.POSE_TERMS


def as_complex(pairs: Array) -> Array:
    """(..., 2) as (...) complex numbers."""
    return np.asarray(pairs[..., 0] + 1j * pairs[..., 1])


def as_pairs(points: Array) -> Array:
    """The inverse of `as_complex`."""
    return np.stack([points.real, points.imag], axis=-1)


def corners(points: Array) -> tuple[Array, Array]:
    """The top-left and bottom-right corners of the box round each shape, as complex numbers."""
    box = bounding_boxes(as_pairs(points))
    return as_complex(box[..., :2]), as_complex(box[..., 2:])


def longer_side(points: Array) -> Array:
    """The longer side of the box round each shape."""
    low, high = corners(points)
    size = high - low
    return np.asarray(np.maximum(size.real, size.imag))


def linear_of(states: Array) -> Array:
    """Each state's scale and rotation, as one complex number."""
    return as_complex(states[:, :2])


def shift_of(states: Array) -> Array:
    """Where each state's centroid is."""
    return as_complex(states[:, 2:POSE_TERMS])


def transformed(states: Array, linear: Array | complex, shift: Array | complex = 0) -> Array:
    """The states of the same shapes after the image is mapped by z -> linear * z + shift."""
    moved = np.array(states, np.float32, order="C")
    pose = moved[..., :POSE_TERMS].view(np.complex64)
    pose[..., 0] *= linear
    pose[..., 1] = pose[..., 1] * linear + shift
    return moved


@dataclass(frozen=True, kw_only=True, eq=False)
class _SampledParts(Part):
    """What the core's sampler can be given."""

    shape: ShapeModel
    features: Features | None
    texture: Texture | None
    profiles: Profiles | None
    detector: Detector | None


class ShapeBasis:
    """Converts between points and states, and reaches the core's samplers.

    Attributes:
        mean, modes: the shape model's, as complex numbers.
        deviations: each mode's standard deviation.
        extent: the longer side of the mean shape, in model units.
        n_terms: the length of a state.
    """

    def __init__(self, model: ShapeModel) -> None:
        self.model = model
        self.mean = as_complex(model.mean)
        self.modes = as_complex(model.modes)
        self.deviations = np.sqrt(model.variances)
        self.extent = float(longer_side(self.mean))
        self.n_points = len(self.mean)
        self.n_terms = POSE_TERMS + len(self.modes)
        self._geometry = self.sampler()

    def sampler(
        self,
        *,
        features: Descriptors | Texture | None = None,
        texture: Texture | None = None,
        profiles: Profiles | None = None,
        detector: Detector | None = None,
    ) -> _core.Sampler:
        """The core's sampler for these parts."""
        parts = _SampledParts(
            shape=self.model,
            features=None if features is None else Features.of(features),
            texture=texture,
            profiles=profiles,
            detector=detector,
        )
        return _core.Sampler(encode(parts.tensors()))

    def states(self, points: Array) -> Array:
        """The states (n, terms) nearest to shapes (n, points), not held within the limits."""
        shift = points.mean(axis=-1)
        centred = points - shift[:, None]
        linear = centred @ self.mean.conj()
        aligned = centred / linear[:, None]
        parameters = (aligned @ self.modes.conj().T).real
        return np.hstack([as_pairs(linear), as_pairs(shift), parameters]).astype(np.float32)

    def mean_states(self, linear: Array, shift: Array) -> Array:
        """The states of the mean shape in these poses."""
        states = np.zeros((len(linear), self.n_terms), np.float32)
        states[:, :POSE_TERMS] = np.hstack([as_pairs(linear), as_pairs(shift)])
        return states

    def points(self, states: Array) -> Array:
        """The shapes (n, points) of states."""
        aligned = self.mean + states[:, POSE_TERMS:] @ self.modes
        return np.asarray(aligned * linear_of(states)[:, None] + shift_of(states)[:, None])

    def offsets(self, states: Array, points: Array) -> Array:
        """The move from each state's points to these points, in the state's own model frame."""
        return np.asarray((points - self.points(states)) / linear_of(states)[:, None])

    def pose_change(self, linear: Array, shift: Array) -> Array:
        """The changes that apply z -> linear * z + shift in each state's own model frame."""
        # A change is in an orthonormal basis, in which a unit shift moves each point by 1 / √n.
        return self.mean_states(linear - 1, shift * np.sqrt(self.n_points))

    def changes(self, states: Array, targets: Array) -> Array:
        """What `advance` needs to take each state to its target."""
        linear = linear_of(states)
        changes = self.pose_change(linear_of(targets) / linear, shift_of(targets - states) / linear)
        changes[:, POSE_TERMS:] = targets[:, POSE_TERMS:] - states[:, POSE_TERMS:]
        return changes

    def advance(self, states: Array, changes: Array) -> Array:
        """Applies changes as a fit does, limits included."""
        return self._geometry.advance(states, changes)

    def in_boxes(self, low: Array, high: Array) -> Array:
        """The states from which fits begin, for boxes with these corners."""
        poses = self._geometry.poses_in(np.hstack([as_pairs(low), as_pairs(high)]).tolist())
        return self.mean_states(linear_of(poses), shift_of(poses))

    def spread_points(self, gap: float, most: int) -> Array:
        """Indices of landmarks that cover the mean shape, no two nearer than `gap` model units."""
        chosen = [int(np.argmax(abs(self.mean)))]
        distances = abs(self.mean - self.mean[chosen[0]])
        while len(chosen) < most and distances.max() > gap:
            chosen.append(int(np.argmax(distances)))
            distances = np.minimum(distances, abs(self.mean - self.mean[chosen[-1]]))
        return np.sort(chosen)
