"""Whether the samples of a set share any order of their points."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from pdmcore._base.arrays import Array

NO_COMMON_ORDER = (
    "the samples have no common order of points: a model needs each point to be the same landmark "
    "in all. Give each landmark a label of its own, or place them in one order"
)

_EXAMINED = 16  # About this many shapes are compared, evenly spread through the set.
_LEAST_SHAPES = 3
_LEAST_POINTS = 4  # Any two triangles are much alike.
_MOST_POINTS = 500  # Matching takes time that grows with the cube of the points.
# Two shapes of unit size are unlike if this far apart after alignment.
_UNLIKE = 0.4
# Two shapes are in different orders if matching their points leaves this share of their distance.
_SHARE_AFTER_MATCHING = 0.5


def lacks_common_order(shapes: Array) -> bool:
    """Whether most pairs of shapes are unlike as they are ordered, and alike as they lie."""
    whole = shapes[~np.isnan(shapes).any(axis=(1, 2))]
    if len(whole) < _LEAST_SHAPES or not _LEAST_POINTS <= shapes.shape[1] <= _MOST_POINTS:
        return False
    some = whole[:: max(1, len(whole) // _EXAMINED)]
    some = some - some.mean(axis=1, keepdims=True)
    some /= np.linalg.norm(some, axis=(1, 2), keepdims=True)
    verdicts = []
    for first, second in zip(some, np.roll(some, 1, axis=0), strict=True):
        ordered = _distance(first, second)
        gaps = ((first[:, None] - second) ** 2).sum(axis=2)
        matched = _distance(first, second[linear_sum_assignment(gaps)[1]])
        verdicts.append(ordered > _UNLIKE and matched < _SHARE_AFTER_MATCHING * ordered)
    return bool(np.mean(verdicts) > 0.5)


def _distance(first: Array, second: Array) -> float:
    """Their full Procrustes distance, with reflection allowed."""
    agreement = np.linalg.svd(first.T @ second, compute_uv=False).sum()
    return float(np.sqrt(max(0, 1 - agreement**2)))
