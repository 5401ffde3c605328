"""Numbers that a file uses to mark a missing point, such as (-1, -1), taken as real points."""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.errors import InputError
from pdmcore.shape.oddness import LEAST_SHAPES, Oddness

# What people write for a missing point.
_MARKS = (0, -1, -9, -99, -100, -999, -1000, -9999, 999, 9999, 99999)
# What a reader may have taken off a mark, as formats put the first pixel at 0, 0.5 or 1.
_ORIGINS = (0, 0.5, 1)
_VALUES = np.subtract.outer(_MARKS, _ORIGINS).ravel()
# A point with such a value is real if it is within this share of the shape's RMS radius from
# where the other points put it.
_NEAR_ITS_PLACE = 0.25
# The fewest points that fix a shape's pose with some to spare.
_LEAST_POINTS = 3


def find_placeholders(shapes: Array) -> Array:
    """Marks (n, points) the points that have a mark's value and are far from where they belong."""
    candidates = _have_mark_values(shapes)
    elsewhere = ~candidates & ~np.isnan(shapes[..., 0])
    # A point that is there in every shape is the one on which they were registered.
    candidates &= elsewhere.any(axis=0)
    if not candidates.any():
        return candidates
    without = np.where(candidates[..., None], np.nan, shapes)
    radii = _radii(without)
    judged = (np.count_nonzero(~np.isnan(without[..., 0]), axis=1) >= _LEAST_POINTS) & (radii > 0)
    known = ~np.isnan(without[judged, :, 0]).all(axis=0)
    if np.count_nonzero(judged) < LEAST_SHAPES:
        return candidates & _far_outside(shapes, without, radii)
    try:
        expected = Oddness(without[judged][:, known]).expected()
    except InputError:
        return candidates & _far_outside(shapes, without, radii)
    distances = np.linalg.norm(expected - shapes[judged][:, known], axis=2)
    candidates[np.ix_(judged, known)] &= distances > _NEAR_ITS_PLACE * radii[judged, None]
    return candidates


def _have_mark_values(shapes: Array) -> Array:
    x = shapes[..., 0]
    equal_coordinates = (shapes == x[..., None]).all(axis=2)
    # With y turned over, a mark's y depends on the image's height, but is the same many times.
    is_whole = (shapes == np.rint(shapes)).all(axis=2)
    doubtful = np.isin(x, _VALUES) & (x <= 0) & is_whole
    _, which, counts = np.unique(shapes[doubtful], axis=0, return_inverse=True, return_counts=True)
    repeated = np.zeros_like(doubtful)
    repeated[doubtful] = counts[which.ravel()] > 1
    return np.asarray(np.isin(x, _VALUES) & (equal_coordinates | repeated))


def _radii(shapes: Array) -> Array:
    """Each shape's RMS radius (n,); 0 for one with no points."""
    placed = np.ma.masked_invalid(shapes)
    return np.asarray(np.sqrt(placed.var(axis=1).sum(axis=1).filled(0)))


def _far_outside(shapes: Array, others: Array, radii: Array) -> Array:
    """Marks the points beyond the box round the others, for when there is no model to ask."""
    low = np.fmin.reduce(others, axis=1, keepdims=True)
    high = np.fmax.reduce(others, axis=1, keepdims=True)
    outside = np.maximum(low - shapes, shapes - high).max(axis=2)
    return np.asarray(outside > radii[:, None])
