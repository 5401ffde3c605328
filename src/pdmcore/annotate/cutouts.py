"""What a draft keeps of a labelled picture: the object and its surroundings, reduced."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.boxes import bounding_box
from pdmcore._base.opencv import cv2

_MOST_PIXELS = 320  # across the object: two to each sample of the finest level
_MARGIN = 0.75  # on each side, as a share of the object's size


@dataclass(frozen=True, kw_only=True, eq=False)
class Cutout:
    """One labelled object."""

    image: Array
    points: Array  # (points, 2) in the cutout's pixels; NaN where missing
    visible: Array  # (points,)
    reduction: float  # the picture's pixels to one of the cutout's
    share: float  # the object's size over the picture's shorter side

    @classmethod
    def of(cls, image: Array, points: Array, visible: Array) -> Self:
        """Cuts the object out of its picture, of which at least one pixel is kept."""
        low, high = np.reshape(bounding_box(points), (2, 2))
        size = float((high - low).max())
        sides = np.array(image.shape[1::-1])
        start = np.clip(low - _MARGIN * size, 0, sides - 1).astype(int)
        end = np.clip(high + _MARGIN * size, start + 1, sides).astype(int)
        reduction = max(1.0, size / _MOST_PIXELS)
        width, height = np.ceil((end - start) / reduction).astype(int).tolist()
        region = image[start[1] : end[1], start[0] : end[0]]
        return cls(
            image=cv2.resize(region, (width, height), interpolation=cv2.INTER_AREA),
            points=(points - start + 0.5) * (width, height) / (end - start) - 0.5,
            visible=visible,
            reduction=reduction,
            share=size / int(sides.min()),
        )

    def flipped(self, order: tuple[int, ...] | None = None) -> Self:
        """Its mirror image, with the points in this order."""
        chosen = slice(None) if order is None else list(order)
        points = self.points * (-1, 1) + (self.image.shape[1] - 1, 0)
        return replace(
            self, image=cv2.flip(self.image, 1), points=points[chosen], visible=self.visible[chosen]
        )
