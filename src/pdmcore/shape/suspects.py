"""Ranking samples by how likely they are to be mislabelled."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pdmcore.arrays import Array
from pdmcore.shape.alignment import find_mirrored
from pdmcore.shape.model import ShapeModel
from pdmcore.shape.samples import Samples
from pdmcore.shape.splits import deal_folds

FOLDS = 10
# A handedness that fewer than this share of the samples have is itself suspect.
RARE_HANDEDNESS = 0.1


@dataclass(frozen=True, eq=False)
class Suspect:
    """A sample that a model of the other samples explains badly.

    Attributes:
        point: the point farthest from where that model puts it, and `distance` how far, in the
            labels' units.
        score: that distance, for the shape's size, as a multiple of the median sample's.
        expected: (points, dims), the nearest valid shape.
    """

    index: int
    name: str
    point: int
    distance: float
    score: float
    expected: Array = field(repr=False)


def find_suspects(data: Any, *, count: int = 10, seed: int = 0) -> list[Suspect]:
    """The `count` most suspect samples of a Dataset or an array, worst first.

    Each is judged by a model that was built without it, since an outlier earns a mode of its own.
    """
    samples = Samples.of(data)
    shapes, everything = samples.shapes, np.arange(len(samples.shapes))
    mirrored = find_mirrored(shapes)
    reflect = bool(mirrored.mean() >= RARE_HANDEDNESS)
    usual = everything if reflect else everything[~mirrored]
    expected = np.zeros_like(shapes)
    # Filling once keeps a point that only the held-out samples have from stopping a fold.
    filled = ShapeModel.train(shapes[usual], reflect=reflect).complete(shapes)
    for test in deal_folds(everything, FOLDS, seed):
        model = ShapeModel.train(filled[np.setdiff1d(usual, test)], reflect=reflect)
        expected[test] = model.project(shapes[test])
    distances = np.nan_to_num(np.linalg.norm(expected - shapes, axis=2))
    sizes = np.linalg.norm(filled - filled.mean(axis=1, keepdims=True), axis=(1, 2))
    relative = distances.max(axis=1) / sizes
    scores = relative / max(np.median(relative), 1e-9)
    return [
        Suspect(
            index,
            samples.names[index],
            int(distances[index].argmax()),
            float(distances[index].max()),
            float(scores[index]),
            expected[index],
        )
        for index in np.argsort(-scores, kind="stable")[:count].tolist()
    ]
