"""A shape model as the core sees it.

Throughout training, points are complex numbers x + iy, and a shape in an image is a *state*: a row
of the pose's a, b, x and y, then the shape's parameters.
"""

import numpy as np

from pdmcore import _core
from pdmcore.arrays import Array
from pdmcore.model_file import Tensors, encode
from pdmcore.shape.model import ShapeModel

POSE_TERMS = 4


def as_complex(pairs: Array) -> Array:
    """(..., 2) as (...) complex numbers."""
    return np.asarray(pairs[..., 0] + 1j * pairs[..., 1])


def as_pairs(points: Array) -> Array:
    """The inverse of `as_complex`."""
    return np.stack([points.real, points.imag], axis=-1)


def corners(points: Array) -> tuple[Array, Array]:
    """The top-left and bottom-right corners of the box round each shape."""
    x, y = points.real, points.imag
    return x.min(-1) + 1j * y.min(-1), x.max(-1) + 1j * y.max(-1)


def longer_side(points: Array) -> Array:
    """The longer side of the box round each shape."""
    return np.asarray(np.maximum(np.ptp(points.real, axis=-1), np.ptp(points.imag, axis=-1)))


def transformed(states: Array, linear: Array | complex, shift: Array | complex = 0) -> Array:
    """The states of the same shapes after the image is mapped by z -> linear * z + shift."""
    moved = np.array(states, np.float32, order="C")
    pose = moved[..., :POSE_TERMS].view(np.complex64)
    pose[..., 0] *= linear
    pose[..., 1] = pose[..., 1] * linear + shift
    return moved


class Space:
    """Converts between points and states, and reaches the core's samplers."""

    def __init__(self, model: ShapeModel) -> None:
        self.model = model
        self.mean = as_complex(model.mean)
        self.modes = as_complex(model.modes)
        self.deviations = np.sqrt(model.variances)
        self.extent = float(longer_side(self.mean))
        self.n_points = len(self.mean)
        self.n_terms = POSE_TERMS + len(self.modes)
        self._geometry = self.sampler()

    def sampler(self, **parts: Tensors) -> _core.Sampler:
        """The core's sampler for some parts of a model file."""
        return _core.Sampler(encode({"shape": self.model.to_arrays(), **parts}))

    def states(self, points: Array) -> Array:
        """The states (n, terms) nearest to shapes (n, points), not held within the limits."""
        shift = points.mean(axis=-1)
        linear = (points - shift[:, None]) @ self.mean.conj()
        local = (points - shift[:, None]) / linear[:, None]
        parameters = (local @ self.modes.conj().T).real
        return np.hstack([as_pairs(linear), as_pairs(shift), parameters]).astype(np.float32)

    def points(self, states: Array) -> Array:
        """The shapes (n, points) of states."""
        local = self.mean + states[:, POSE_TERMS:] @ self.modes
        return np.asarray(
            local * as_complex(states[:, None, :2]) + as_complex(states[:, None, 2:4])
        )

    def changes(self, states: Array, targets: Array) -> Array:
        """What `advance` needs to take each state to its target, in model units."""
        linear = as_complex(states[:, :2])
        turn = as_complex(targets[:, :2]) / linear - 1
        shift = as_complex(targets[:, 2:4] - states[:, 2:4]) / linear * np.sqrt(self.n_points)
        bend = targets[:, POSE_TERMS:] - states[:, POSE_TERMS:]
        return np.hstack([as_pairs(turn), as_pairs(shift), bend]).astype(np.float32)

    def advance(self, states: Array, changes: Array) -> Array:
        """Applies changes as a fit does, limits included."""
        return self._geometry.advance(states, changes)

    def in_boxes(self, low: Array, high: Array) -> Array:
        """The states from which fits begin, for boxes with these corners."""
        poses = self._geometry.poses_in(np.hstack([as_pairs(low), as_pairs(high)]).tolist())
        return np.pad(poses, [(0, 0), (0, len(self.modes))])

    def spread_points(self, gap: float, most: int) -> Array:
        """Indices of landmarks that cover the mean shape, no two nearer than `gap` model units."""
        chosen = [int(np.argmax(abs(self.mean)))]
        distances = abs(self.mean - self.mean[chosen[0]])
        while len(chosen) < most and distances.max() > gap:
            chosen.append(int(np.argmax(distances)))
            distances = np.minimum(distances, abs(self.mean - self.mean[chosen[-1]]))
        return np.sort(chosen)
