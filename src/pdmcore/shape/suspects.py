"""Ranking samples by how likely they are to be mislabelled."""

from dataclasses import dataclass, field

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.shape.alignment import centroid_sizes, find_mirrored, fit_pose
from pdmcore.shape.oddness import RARE_SHARE, Oddness
from pdmcore.shape.samples import Samples, ShapeSet

# Keeps the scores finite in a set of equal shapes.
_LEAST_MEDIAN = 1e-9


@dataclass(frozen=True, eq=False)
class Suspect:
    """A sample with a point far from where a model of the other samples puts it.

    Attributes:
        index: the sample's place in the set.
        name: the sample's name.
        point: the index of the point that is farthest from where that model puts it.
        distance: how far that is, in the labels' units.
        score: that distance, for the shape's size, as a multiple of the median sample's.
        expected: (points, dims), the nearest shape of that model.
    """

    index: int
    name: str
    point: int
    distance: float
    score: float
    expected: Array = field(repr=False)


def find_suspects(data: ShapeSet, *, count: int = 10, seed: int = 0) -> list[Suspect]:
    """The `count` samples of a Dataset or an array that are likeliest mislabelled, worst first.

    Each is judged by a model that was built without it, since an outlier earns a mode of its own.
    `seed` deals the samples into the folds for those models.
    """
    samples = Samples.of(data)
    shapes = samples.shapes
    oddness = Oddness(shapes, seed=seed)
    mirrored = find_mirrored(shapes)
    if mirrored.mean() >= RARE_SHARE:
        expected = oddness.expected()
    else:
        # A rare handedness is itself suspect, so every shape is expected to have the usual one.
        reflected = np.asarray(fit_pose(shapes, oddness.mean, None).mirrored)
        expected = oddness.expected(mirrored=bool(reflected.mean() > 0.5))
    distances = np.nan_to_num(np.linalg.norm(expected - shapes, axis=2))
    sizes = centroid_sizes(np.where(np.isnan(shapes), expected, shapes))
    relative = distances.max(axis=1) / sizes
    scores = relative / max(np.median(relative), _LEAST_MEDIAN)
    return [
        Suspect(
            index=index,
            name=samples.names[index],
            point=int(distances[index].argmax()),
            distance=float(distances[index].max()),
            score=float(scores[index]),
            expected=expected[index],
        )
        for index in np.argsort(-scores, kind="stable")[:count].tolist()
    ]
