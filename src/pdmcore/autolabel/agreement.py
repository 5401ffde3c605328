"""Comparing the shapes of a set: which disagree with the rest, and which few stand for them all."""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.shape.oddness import LEAST_SHAPES, ODD, RARE_SHARE, Oddness, unit_shape


def outliers(shapes: Array) -> Array:
    """Marks (n,) the `shapes` (n, points, 2) that are odd, and far from all but a few others.

    Position, size, rotation and handedness do not count, so a left hand agrees with right ones.
    A labeller repeats its mistake on similar frames, so a few such neighbours vouch for nothing.
    """
    if len(shapes) < LEAST_SHAPES:
        return np.zeros(len(shapes), bool)
    oddness = Oddness(shapes)
    return np.asarray((oddness.scores > ODD) & oddness.isolated(share=RARE_SHARE))


def varied(shapes: Array, count: int) -> Array:
    """The sorted indices of up to `count` of `shapes`, each the least like those taken before it.

    Rotation counts as a difference; position and size do not.
    """
    units = np.array([unit_shape(shape) for shape in shapes])
    to_chosen = np.full(len(units), np.inf)
    chosen = []
    for _ in range(min(count, len(units))):
        farthest = int(to_chosen.argmax())
        chosen.append(farthest)
        to_chosen = np.minimum(to_chosen, np.linalg.norm(units - units[farthest], axis=(1, 2)))
        to_chosen[farthest] = -np.inf
    return np.sort(chosen)
