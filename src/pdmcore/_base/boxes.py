"""The box round points."""

import numpy as np
from numpy.typing import ArrayLike

from pdmcore._base.arrays import Array, Box


def bounding_boxes(shapes: ArrayLike) -> Array:
    """(..., 4): left, top, right and bottom of shapes (..., points, 2).

    A missing point (NaN) is left out. A shape with no other point has a box of NaN.
    """
    points = np.asarray(shapes)
    low = np.fmin.reduce(points, axis=-2)
    high = np.fmax.reduce(points, axis=-2)
    return np.concatenate([low, high], axis=-1)


def bounding_box(points: ArrayLike) -> Box:
    """The box of one shape (points, 2), as four floats."""
    left, top, right, bottom = bounding_boxes(points).tolist()
    return left, top, right, bottom
