"""Smooth warps that turn one labelled photo into many, with labels that stay exact.

A warp is a grid of offsets over the model's frame: the new z shows the old z + offset(z).
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from pdmcore.arrays import Array
from pdmcore.train.crops import CONTEXT
from pdmcore.train.space import Space, as_complex, corners

_CELLS_ACROSS = 12  # grid cells along the object's longer side
# No warp stretches by more than this between neighbouring nodes, so that none folds.
_STEEPEST = 0.6
# Deviations of the random parts: stretch and shear; and ripples, as a share of the object's size.
_STRETCH = 0.035
_RIPPLE = 0.008
_RIPPLE_WIDTH = 2.0  # cells


@dataclass(frozen=True)
class Grid:
    """Nodes (rows, columns) `step` apart, round the mean shape and its surroundings."""

    nodes: Array
    step: float

    @classmethod
    def around(cls, shapes: Array, extent: float) -> "Grid":
        """The grid for shapes (n, points) in the model's frame."""
        step = extent / _CELLS_ACROSS
        low, high = corners(shapes.ravel())
        margin = CONTEXT * extent
        x = np.arange(low.real - margin, high.real + margin + step, step)
        y = np.arange(low.imag - margin, high.imag + margin + step, step)
        return cls((x + 1j * y[:, None]).astype(np.complex64), step)

    def interpolate(self, offsets: Array, points: Array) -> Array:
        """Each of the warps (n, rows, columns) at its own points (n, points)."""
        place = (points - self.nodes[0, 0]) / self.step
        rows, columns = self.nodes.shape
        x, y = np.clip(place.real, 0, columns - 1.001), np.clip(place.imag, 0, rows - 1.001)
        left, top, warp = x.astype(int), y.astype(int), np.arange(len(points))[:, None]
        x, y = x - left, y - top
        upper = offsets[warp, top, left] * (1 - x) + offsets[warp, top, left + 1] * x
        lower = offsets[warp, top + 1, left] * (1 - x) + offsets[warp, top + 1, left + 1] * x
        return np.asarray(upper * (1 - y) + lower * y)


def bend(
    grid: Grid, space: Space, shape: Array, strengths: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """One warp of `shape` for each strength: the offsets, and where its points then lie.

    A warp moves the landmarks some way towards a random instance of the shape model, and adds a
    little stretch and ripple that the training shapes may not have shown.
    """
    count, nodes = len(strengths), grid.nodes
    own = space.states(shape[None])[0, 4:]
    other = rng.standard_normal((count, len(own))) * space.deviations
    moves = (0.5 * other - 0.15 * own) @ space.modes
    gaps = (nodes.reshape(-1, 1) - shape.astype(np.complex64)) / grid.step
    nearness = 1 / (gaps.real**2 + gaps.imag**2 + 0.5)
    weights = nearness * nearness * np.sqrt(nearness)
    weights /= weights.sum(axis=1, keepdims=True)
    offsets = -(moves.astype(np.complex64) @ weights.T).reshape(count, *nodes.shape)

    def noise(*size: int) -> Array:
        return as_complex(rng.standard_normal((count, *size, 2), np.float32))

    offsets += _STRETCH * noise(1, 1) * nodes.conj()
    down, across = (_smoother(side) for side in nodes.shape)
    offsets += _RIPPLE * space.extent * (down @ noise(down.shape[1], across.shape[1]) @ across.T)
    offsets *= strengths[:, None, None]
    slopes = [abs(np.diff(offsets, axis=axis)).max(axis=(1, 2)) / grid.step for axis in (1, 2)]
    offsets /= np.maximum(1, np.maximum(*slopes) / _STEEPEST)[:, None, None]

    points = np.tile(shape, (count, 1))
    for _ in range(8):  # a contraction, since the warp is never steep
        points = shape - grid.interpolate(offsets, points)
    return offsets.astype(np.complex64), points


@cache
def _smoother(size: int) -> Array:
    """A matrix that turns coarse white noise into `size` smooth values of unit variance."""
    bumps = np.arange(size)[:, None] - np.arange(0, size + 1, _RIPPLE_WIDTH)
    weights = np.exp(-0.5 * (bumps / _RIPPLE_WIDTH) ** 2)
    return np.asarray(weights / np.linalg.norm(weights, axis=1, keepdims=True), np.float32)
