"""Comparing the shapes of a set: which disagree with the rest, and which few stand for them all."""

import numpy as np

from pdmcore.arrays import Array

_FEWEST = 5  # shapes among which one can be outvoted
_REFERENCES = 300  # so that the time grows only in step with the set
_STRANGE = 3.0  # times the set's median distance to its neighbours
_ALIKE = 0.1  # a Procrustes distance within which two labellings never disagree


def outliers(shapes: Array) -> Array:
    """Marks (n,) the `shapes` (n, points, 2) that are far from all but a few of the others.

    Position, size, rotation and handedness do not count, so a left hand agrees with right ones.
    """
    if len(shapes) < _FEWEST:
        return np.zeros(len(shapes), bool)
    units = _units(shapes)
    others = units[:: -(-len(units) // _REFERENCES)].T
    overlap = np.maximum(np.abs(units @ others.conj()), np.abs(units @ others))
    apart = np.sort(np.sqrt(np.maximum(1 - overlap**2, 0)), axis=1)
    neighbour = apart[:, max(2, apart.shape[1] // 10)]
    return np.asarray(neighbour > max(_STRANGE * float(np.median(neighbour)), _ALIKE))


def varied(shapes: Array, count: int) -> Array:
    """The sorted indices of up to `count` of `shapes`, each the least like those taken before it.

    Rotation counts as a difference; position and size do not.
    """
    units = _units(shapes)
    apart = np.full(len(units), np.inf)
    chosen = []
    for _ in range(min(count, len(units))):
        chosen.append(int(apart.argmax()))
        apart = np.minimum(apart, np.linalg.norm(units - units[chosen[-1]], axis=1))
        apart[chosen[-1]] = -1
    return np.sort(chosen)


def _units(shapes: Array) -> Array:
    """Centred shapes of unit size, each point a complex number."""
    centred = (shapes - shapes.mean(axis=1, keepdims=True)) @ np.array([1, 1j])
    return np.asarray(centred / np.linalg.norm(centred, axis=1, keepdims=True))
