"""Smooth warps that turn one labelled photo into many, with labels that stay exact.

A warp is a grid of offsets over the model's frame: the new z shows the old z + offset(z).
The constants were tuned on the training images of the data sets in support/trials.py.
"""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.training.examples.crops import CONTEXT
from pdmcore.training.states import POSE_TERMS, ShapeBasis, as_complex, corners

_CELLS_ACROSS = 12  # grid cells along the object's longer side
_STEEPEST = 0.6  # the most that a warp stretches between neighbouring nodes, so that none folds
_RANDOM_SHAPE_SHARE = 0.5  # how much of a random instance's parameters a warp adds
_OWN_SHAPE_SHARE = 0.15  # how much of the photo's own parameters it takes away
_SOFTENING = 0.5  # squared cells added to a node's distance from a landmark, lest it be zero
_STRETCH = 0.035  # the deviation of random stretch and shear
_RIPPLE = 0.008  # the deviation of random ripples, as a share of the object's size
_RIPPLE_WIDTH = 2.0  # cells
_INVERSION_ITERATIONS = 8  # each leaves at most _STEEPEST of the error, and mostly far less


@dataclass(frozen=True)
class Grid:
    """Nodes (rows, columns) `step` apart, round the mean shape and its surroundings."""

    nodes: Array
    step: float

    @classmethod
    def around(cls, shapes: Array, extent: float) -> Self:
        """The grid for shapes (n, points) in the model's frame."""
        step = extent / _CELLS_ACROSS
        low, high = corners(shapes.ravel())
        margin = CONTEXT * extent
        x = np.arange(low.real - margin, high.real + margin + step, step)
        y = np.arange(low.imag - margin, high.imag + margin + step, step)
        return cls((x + 1j * y[:, None]).astype(np.complex64), step)

    def in_cells(self, points: Array) -> Array:
        """Points of the model's frame, counted in cells from the first node."""
        return np.asarray((points - self.nodes[0, 0]) / self.step)

    def interpolate(self, offsets: Array, points: Array) -> Array:
        """Each of the warps (n, rows, columns) at its own points (n, points), bilinearly."""
        place = self.in_cells(points)
        rows, columns = self.nodes.shape
        # Just short of the last node, so that every place has a node after it.
        x = np.clip(place.real, 0, columns - 1.001)
        y = np.clip(place.imag, 0, rows - 1.001)
        left, top = x.astype(int), y.astype(int)
        across, down = x - left, y - top
        warp = np.arange(len(points))[:, None]

        def along(row: Array) -> Array:
            first, second = offsets[warp, row, left], offsets[warp, row, left + 1]
            return np.asarray(first * (1 - across) + second * across)

        return np.asarray(along(top) * (1 - down) + along(top + 1) * down)


def random_warps(
    grid: Grid, basis: ShapeBasis, shapes: Array, strengths: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """A warp of each shape (n, points) at its strength: the offsets, and where the points go.

    A warp moves the landmarks some way towards a random instance of the shape model, and adds a
    little stretch and ripple that the training shapes may not have shown.
    """
    count = len(strengths)
    offsets = _towards_other_shapes(grid, basis, shapes, rng)
    offsets += _STRETCH * _complex_noise((count, 1, 1), rng) * grid.nodes.conj()
    offsets += _RIPPLE * basis.extent * _ripples(grid, count, rng)
    offsets *= strengths[:, None, None]
    offsets /= np.maximum(1, _steepest_slopes(grid, offsets) / _STEEPEST)[:, None, None]

    # A landmark moves to the z whose z + offset(z) is its old place: a fixed point.
    points = shapes
    for _ in range(_INVERSION_ITERATIONS):
        points = shapes - grid.interpolate(offsets, points)
    return offsets.astype(np.complex64), points


def _towards_other_shapes(
    grid: Grid, basis: ShapeBasis, shapes: Array, rng: np.random.Generator
) -> Array:
    """Random moves of the landmarks along the modes, spread over the grid."""
    own = basis.states(shapes)[:, POSE_TERMS:]
    other = rng.standard_normal(own.shape) * basis.deviations
    moves = (_RANDOM_SHAPE_SHARE * other - _OWN_SHAPE_SHARE * own) @ basis.modes
    return -np.array([_spread(grid, *each) for each in zip(shapes, moves, strict=True)])


def _spread(grid: Grid, shape: Array, moves: Array) -> Array:
    """At each node, the landmarks' moves weighted by their nearness: Shepard's method."""
    rows, columns = grid.nodes.shape
    places = grid.in_cells(shape).astype(np.complex64)
    across = (np.arange(columns, dtype=np.float32)[:, None] - places.real) ** 2
    down = (np.arange(rows, dtype=np.float32)[:, None] - places.imag) ** 2
    squares = (down[:, None] + (across + _SOFTENING)).reshape(-1, len(shape))
    weights = 1 / (squares * squares * np.sqrt(squares))  # the distance to the power of −5
    sums = weights @ np.column_stack([moves.real, moves.imag, np.ones(len(shape))]).astype(
        np.float32
    )
    return as_complex(sums[:, :2] / sums[:, 2:]).reshape(rows, columns)


def _complex_noise(size: tuple[int, ...], rng: np.random.Generator) -> Array:
    return as_complex(rng.standard_normal((*size, 2), np.float32))


def _ripples(grid: Grid, count: int, rng: np.random.Generator) -> Array:
    down, across = (_smoother(side) for side in grid.nodes.shape)
    noise = _complex_noise((count, down.shape[1], across.shape[1]), rng)
    return np.asarray(down @ noise @ across.T)


def _steepest_slopes(grid: Grid, offsets: Array) -> Array:
    down, across = (abs(np.diff(offsets, axis=axis)).max(axis=(1, 2)) for axis in (1, 2))
    return np.asarray(np.maximum(down, across) / grid.step)


@cache
def _smoother(size: int) -> Array:
    """A matrix that turns coarse white noise into `size` smooth values of unit variance."""
    distances = np.arange(size)[:, None] - np.arange(0, size + 1, _RIPPLE_WIDTH)
    weights = np.exp(-0.5 * (distances / _RIPPLE_WIDTH) ** 2)
    return np.asarray(weights / np.linalg.norm(weights, axis=1, keepdims=True), np.float32)
