"""Laying rendered objects on a background, with their shadows."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from recipes.arrays import Array
from recipes.backgrounds import random_square

_ON_WALL_SHARE = 0.15
_SHADOWED_SHARE = 0.25
# These lengths are shares of the object's size.
_SHADOW_SHIFT = 0.07  # a deviation
_SHADOW_BLUR_RANGE = (0.01, 0.06)
_SHADOW_DEPTH_RANGE = (0.1, 0.55)


def staged(
    layers: Sequence[Array], size: float, backgrounds: list[Path], rng: np.random.Generator
) -> Array:
    """Square BGRA renders of objects of this `size` in pixels, on a wall or on a background."""
    side = len(layers[0])
    is_on_wall = rng.random() < _ON_WALL_SHARE
    image = wall(side, rng) if is_on_wall else random_square(backgrounds, side, rng)
    for layer in layers:
        if rng.random() < _SHADOWED_SHARE:
            image = image * _shadow_of(layer, size, rng)
        image = laid_over(layer, image)
    return image


def laid_over(drawn: Array, behind: Array) -> Array:
    """A render's image on a BGR picture or colour."""
    colours, alpha = drawn[..., :3], drawn[..., 3:]
    return np.asarray((colours + (1 - alpha / np.float32(255)) * behind).clip(0, 255), np.uint8)


def wall(side: int, rng: np.random.Generator) -> Array:
    """Plain but unevenly lit. Some are white, and some the colour of skin or wood."""
    any_colour = rng.uniform(10, 240) * rng.normal(1, 0.15, 3)
    colours = np.array([(250, 250, 250), (130, 160, 200), any_colour])
    light = rng.normal(1, rng.uniform(0, 0.15), (3, 3, 1))
    nodes = (light * colours[rng.choice(3, p=[0.2, 0.2, 0.6])]).clip(0, 255).astype(np.uint8)
    return np.asarray(cv2.resize(nodes, (side, side), interpolation=cv2.INTER_CUBIC))


def _shadow_of(drawn: Array, size: float, rng: np.random.Generator) -> Array:
    """(side, side, 1): the share of the light that reaches the background."""
    move = np.column_stack([np.eye(2), rng.normal(0, _SHADOW_SHIFT * size, 2)])
    outline = cv2.warpAffine(drawn[..., 3], move, drawn.shape[:2])
    blurred = cv2.GaussianBlur(outline, (0, 0), size * rng.uniform(*_SHADOW_BLUR_RANGE))
    return np.asarray(1 - rng.uniform(*_SHADOW_DEPTH_RANGE) / 255 * blurred[..., None])
