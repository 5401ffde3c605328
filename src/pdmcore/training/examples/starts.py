"""The starts that a model is trained on.

The constants were tuned on the training images of the data sets in support/trials.py.
"""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.training.states import POSE_TERMS, ShapeBasis, corners, transformed

WIDE_SHARE = 0.5
"""The default share of the starts that come from wide boxes."""

# An ordinary box is as careless as those of `evaluate`. A wide one is like another detector's.
_SHIFT = 0.08  # the most that an ordinary box is off, as a share of its sides
_WIDE_SHIFT = 0.17  # the most that a wide box is off, as a share of its sides
_LOG_SCALE = 0.1  # the most that an ordinary box's size is off, as a natural logarithm
_WIDE_LOG_SCALE = 0.25  # the most that a wide box's size is off, as a natural logarithm
_WIDE_ROTATION = 0.5  # the most that a wide start's object is rotated further, in radians
_SQUARE_SHARE = 0.3  # of the wide boxes
_LEAST_SIZE = 1e-3 + 1e-3j  # model units added to a box, so that a straight line has one too

_POSE_JITTER = (0.35, 0.35, 0.45, 0.45)  # each pose term's deviation, for a unit of error
_SHAPE_JITTER = 0.7  # the deviation of all the modes together, for a unit of error
_JITTER_FLATTENING = 0.7  # a power of the modes' deviations: errors are more even than the prior


def box_starts(
    basis: ShapeBasis,
    points: Array,
    rotations: Array,
    rng: np.random.Generator,
    *,
    wide_share: float = WIDE_SHARE,
    turned: bool = True,
) -> Array:
    """A start state for each shape (n, points), from a careless box round it.

    `rotations` are the objects' own in their photos, in radians. The boxes are upright there, but
    for the wide ones if those are `turned`.
    """
    count = len(points)
    wide = rng.random(count) < wide_share
    further = np.where(wide & turned, rng.uniform(-_WIDE_ROTATION, _WIDE_ROTATION, count), 0)
    to_photo = np.exp(1j * (rotations + further))
    low, high = corners(points * to_photo[:, None])
    size = high - low

    shift_x, shift_y = rng.uniform(-1, 1, (2, count)) * np.where(wide, _WIDE_SHIFT, _SHIFT)
    centre = (low + high) / 2 + shift_x * size.real + 1j * shift_y * size.imag

    side_of_equal_area = np.sqrt(size.real * size.imag)
    square = rng.uniform(side_of_equal_area, np.maximum(side_of_equal_area, _longer(size)))
    is_square = wide & (rng.random(count) < _SQUARE_SHARE)
    size = np.where(is_square, square * (1 + 1j), size) + _LEAST_SIZE

    log_scale = rng.uniform(-1, 1, count) * np.where(wide, _WIDE_LOG_SCALE, _LOG_SCALE)
    half = size / 2 * np.exp(log_scale)
    return transformed(basis.in_boxes(centre - half, centre + half), 1 / to_photo)


def jittered(
    basis: ShapeBasis, states: Array, error: Array | float, rng: np.random.Generator
) -> Array:
    """States moved at random, in pose and shape, by about `error` model units a point."""
    deviations = np.zeros(basis.n_terms)
    deviations[:POSE_TERMS] = _POSE_JITTER
    if len(basis.modes) > 0:
        shares = basis.deviations**_JITTER_FLATTENING
        deviations[POSE_TERMS:] = _SHAPE_JITTER * shares / np.linalg.norm(shares)
    size = np.reshape(error, (-1, 1)) * np.sqrt(basis.n_points)
    return basis.advance(states, rng.standard_normal(states.shape) * deviations * size)


def _longer(size: Array) -> Array:
    return np.asarray(np.maximum(size.real, size.imag))
