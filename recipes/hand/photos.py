"""Photographs of hands, model-labelled by the teacher.

The teacher sees each one and its mirror image. Their mean is less noisy than either, and a
photograph on which they disagree is left out.
"""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from recipes.arrays import Array
from recipes.cameras import reduced
from recipes.hand.labels import either_way, mirrored
from recipes.teacher import Teacher
from recipes.workspace import Picture

# The teacher misses a hand that fills its picture, so it is shown these margins in turn.
_MARGINS = (0, 0.3)  # of the picture's height
_MOST_DISAGREEMENT = 0.08  # the mean distance between the two labels, as a share of the hand's size
_LARGEST_HAND = 104  # pixels. Training holds every hand in memory, and its crop shows no more.


def labelled_photos(paths: list[Path], subject: str, rng: np.random.Generator) -> Iterator[Picture]:
    """Whole frames, reduced, with every hand that the teacher finds."""
    with Teacher("hand", most_objects=2) as teacher:
        for path in paths:
            image = np.asarray(cv2.imread(str(path)))
            views = (_agreed(image, round(share * len(image)), teacher) for share in _MARGINS)
            if found := next(filter(None, views), None):
                hands, are_right = found
                picture = either_way(image, hands, are_right, subject, rng)
                yield reduced(picture, _LARGEST_HAND / _sizes(hands).min())


def _agreed(image: Array, margin: int, teacher: Teacher) -> tuple[Array, Array] | None:
    """The hands (hands, joints, 3), and whether each is a right one: NaN if the views differ."""
    shown = cv2.copyMakeBorder(image, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
    hands, are_right = teacher.label_with_sides(shown)
    if len(hands) == 0:
        return None
    twins, are_left = teacher.label_with_sides(cv2.flip(shown, 1))
    if len(twins) != len(hands):
        return None
    twins = mirrored(twins, shown)
    distances = np.linalg.norm((hands[:, None] - twins)[..., :2], axis=-1).mean(axis=-1)
    own, order = linear_sum_assignment(distances)
    if np.any(distances[own, order] > _MOST_DISAGREEMENT * _sizes(hands)):
        return None
    sides = np.where(np.take(are_left, order) != are_right, are_right, np.nan)
    return (hands + twins[order]) / 2 - (margin, margin, 0), sides


def _sizes(hands: Array) -> Array:
    return np.asarray(np.ptp(hands[..., :2], axis=1).max(axis=1))
