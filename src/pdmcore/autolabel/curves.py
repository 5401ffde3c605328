"""Measuring and sampling polylines, each an array (n, 2)."""

import numpy as np

from pdmcore._base.arrays import Array


def arc_lengths(curve: Array) -> Array:
    """The distance (n,) along `curve` to each of its points."""
    return np.concatenate([[0.0], np.cumsum(np.hypot(*np.diff(curve, axis=0).T))])


def at(curve: Array, indices: Array) -> Array:
    """The points (m, 2) at fractional `indices` (m,)."""
    inside = np.minimum(np.maximum(indices, 0), len(curve) - 1)
    before = np.minimum(inside.astype(int), len(curve) - 2)
    return np.asarray(
        curve[before] + (inside - before)[:, None] * (curve[before + 1] - curve[before])
    )


def resample(curve: Array, count: int) -> Array:
    """`count` evenly spaced points from one end of `curve` to the other."""
    lengths = arc_lengths(curve)
    return at(curve, np.interp(np.linspace(0, lengths[-1], count), lengths, np.arange(len(curve))))


def distances(points: Array, origin: Array) -> Array:
    """The distance (n,) of each of `points` from `origin`, a point or as many points."""
    return np.asarray(np.hypot(*(points - origin).T))
