"""Changes of backdrop and of contrast, which keep a model from learning a few photos by heart.

With a handful of photos, whatever lies behind the object predicts its place as well as the object
does, and the object may never be seen both darker and lighter than its surroundings.
The constants were chosen on five to ten photos of hands, faces, teeth and wings.
"""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.training.augment.backgrounds import random_background
from pdmcore.training.augment.crops import GREY_WEIGHTS, Thumbnail
from pdmcore.training.states import as_pairs, longer_side

_BACKDROPS = 40
_REPLACED_SHARE = 0.5  # of the examples, at full strength
_INVERTED_SHARE = 0.15
_KEPT_RANGE = (0.03, 0.09)  # of the photo round the points' hull, as a share of the object's size


class Disguise:
    """Changes a share of grey examples. `strength` runs from 0, for none, to 1."""

    def __init__(
        self, thumbnails: list[Thumbnail], strength: float, rng: np.random.Generator
    ) -> None:
        self._strength = strength
        backdrops = [random_background(thumbnails, rng) for _ in range(_BACKDROPS)]
        self._backdrops = [
            each if each.ndim == 2 else cv2.transform(each, GREY_WEIGHTS) for each in backdrops
        ]

    def __call__(self, image: Array, points: Array, rng: np.random.Generator) -> Array:
        """The image, in which the object is at `points`, perhaps changed."""
        if rng.random() < self._strength * _REPLACED_SHARE:
            image = self._before_a_backdrop(image, points, rng)
        if rng.random() < self._strength * _INVERTED_SHARE:
            image = 255 - image
        return image

    def _before_a_backdrop(self, image: Array, points: Array, rng: np.random.Generator) -> Array:
        backdrop = np.rot90(self._backdrops[rng.integers(_BACKDROPS)], int(rng.integers(4)))
        thickness = 1 + 2 * round(rng.uniform(*_KEPT_RANGE) * float(longer_side(points)))
        hull = cv2.convexHull(as_pairs(points).astype(np.int32))
        mask = np.zeros(image.shape, np.uint8)
        cv2.fillConvexPoly(mask, hull, (255,))
        cv2.polylines(mask, [hull], True, (255,), thickness)
        share = cv2.blur(mask, (thickness, thickness)) / np.float32(255)
        return cv2.blendLinear(image, cv2.resize(backdrop, image.shape[::-1]), share, 1 - share)
