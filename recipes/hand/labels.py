"""A hand's labels, as the recipe keeps them."""

import cv2
import numpy as np

from recipes.arrays import Array
from recipes.workspace import Labels, Picture


def either_way(
    image: Array, hands: Array, are_right: Array, subject: str, rng: np.random.Generator
) -> Picture:
    """The picture or its mirror image, so that left and right hands are equally common.

    `hands` are (hands, joints, 3). `are_right` is 1, 0 or NaN for each.
    """
    if rng.random() < 0.5:
        image, hands, are_right = cv2.flip(image, 1), mirrored(hands, image), 1 - are_right
    height, width = image.shape[:2]
    are_inside = np.asarray(
        ((hands[..., :2] > -0.5) & (hands[..., :2] < (width, height))).all(axis=-1)
    )
    return image, [
        Labels(points=joints, visible=inside, attributes={"right_hand": side}, subject=subject)
        for joints, inside, side in zip(hands, are_inside, are_right, strict=True)
    ]


def mirrored(hands: Array, image: Array) -> Array:
    """Where joints (..., 3) lie in the picture's mirror image."""
    return np.asarray(hands * (-1, 1, 1) + (image.shape[1] - 1, 0, 0))
