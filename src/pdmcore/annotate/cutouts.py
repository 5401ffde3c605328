"""What a draft keeps of a labelled picture: the object and its surroundings, at a working size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.boxes import bounding_box
from pdmcore._base.opencv import cv2
from pdmcore.annotate.records import Scheme, Shape
from pdmcore.data.dataset import Dataset

# Pixels across the object. Training refuses a speck, and its finest level needs no more than this.
_SIZE_RANGE = (16, 320)
_MARGIN = 0.75  # on each side, as a share of the object's size


@dataclass(frozen=True, kw_only=True, eq=False)
class Cutout:
    """One labelled object."""

    image: Array
    shape: Shape  # in the cutout's pixels
    reduction: float  # the picture's pixels to one of the cutout's
    share: float  # the object's size over the picture's shorter side

    @classmethod
    def of(cls, image: Array, shape: Shape) -> Self:
        """Cuts the object out of its picture."""
        low, high = np.reshape(bounding_box(shape.placed), (2, 2))
        size = float((high - low).max())
        reduction = size / float(np.clip(size, *_SIZE_RANGE))
        sides = np.array(image.shape[1::-1])
        # Beyond a picture its edge repeats, so an object out there may as well touch the edge.
        move = np.clip(0, reduction - high, sides - 1 - low)
        start = np.clip(low + move - _MARGIN * size, 0, sides - 1).astype(int)
        end = np.clip(high + move + _MARGIN * size + 1, start + 1, sides).astype(int)
        wanted = np.ceil((end - start) / reduction).astype(int)
        region = image[start[1] : end[1], start[0] : end[0]]
        points = (shape.points + move - start + 0.5) * wanted / (end - start) - 0.5
        return cls(
            image=cv2.resize(region, wanted.tolist(), interpolation=cv2.INTER_AREA),
            shape=replace(shape, points=points),
            reduction=reduction,
            share=size / int(sides.min()),
        )


def dataset_of(cutouts: Sequence[Cutout], scheme: Scheme) -> Dataset:
    """The cutouts as samples, whose `scales` lead back to the pictures' pixels.

    A point that is absent from every label counts as covered, where it was last shown.
    """
    shapes = [cutout.shape for cutout in cutouts]
    placed = np.array([shape.placed for shape in shapes])
    return Dataset(
        [cutout.image for cutout in cutouts],
        np.where(np.isnan(placed).all(axis=0), [shape.points for shape in shapes], placed),
        visible=[shape.visible for shape in shapes],
        contours=scheme.contours,
        mirror=scheme.mirror,
        scales=[cutout.reduction for cutout in cutouts],
    )
