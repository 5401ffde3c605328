"""Painting on grey pictures of floats. A *cover* says how much of each pixel is painted, 0 to 1."""

from collections.abc import Iterable

import cv2
import numpy as np

from recipes.arrays import Array

_FRACTION_BITS = 4  # of the coordinates that OpenCV draws with


def grey_of(image: Array) -> Array:
    """The grey levels of a BGR picture, weighted as pdmcore weights them."""
    return cv2.transform(image, np.array([[0.25, 0.5, 0.25]]))


def areas(image: Array, outlines: Iterable[Array], blur: float = 0) -> Array:
    """The cover of some polygons, each (corners, 2 or more)."""
    mask = np.zeros(image.shape, np.uint8)
    for outline in outlines:
        cv2.fillPoly(mask, [_fixed_point(outline)], (255,), cv2.LINE_AA, _FRACTION_BITS)
    return _cover(mask, blur)


def strokes(image: Array, lines: Iterable[Array], width: int = 1, blur: float = 0) -> Array:
    """The cover of some open lines."""
    mask = np.zeros(image.shape, np.uint8)
    vertices = [_fixed_point(line) for line in lines]
    cv2.polylines(mask, vertices, False, (255,), width, cv2.LINE_AA, _FRACTION_BITS)
    return _cover(mask, blur)


def paint(image: Array, cover: Array, tones: Array | float) -> None:
    """Paints the image in place."""
    image += cover * (np.asarray(tones, np.float32) - image)


def shade(image: Array, cover: Array, gain: Array | float) -> None:
    """Darkens or lightens the image in place, and keeps its texture."""
    image *= 1 + cover * (np.asarray(gain, np.float32) - 1)


def mottle(image: Array, grain: float, rng: np.random.Generator) -> Array:
    """Noise of the image's size and about unit spread, whose blots are `grain` pixels across."""
    height, width = image.shape
    coarse = rng.standard_normal((2 + int(height / grain), 2 + int(width / grain)), np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def tone_at(image: Array, points: Array) -> float:
    """The median grey level at some points."""
    x, y = np.rint(points[:, :2]).astype(int).clip(0, np.array(image.shape[::-1]) - 1).T
    return float(np.median(image[y, x]))


def _fixed_point(points: Array) -> Array:
    return np.asarray(np.rint(points[:, :2] * 2**_FRACTION_BITS), np.int32)


def _cover(mask: Array, blur: float) -> Array:
    soft = cv2.GaussianBlur(mask, (0, 0), blur) if blur > 0 else mask
    return np.asarray(soft * np.float32(1 / 255))
