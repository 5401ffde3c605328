"""Cluttered backgrounds and sensor noise."""

from statistics import NormalDist

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.errors import InputError

DEFAULT_SIZE = (480, 360)
_CLUTTER = 26  # objects in a background
_HUES = (32, 150)  # OpenCV's 0..180: yellow-green round to violet, so nothing has skin's colour
_NORMAL_QUANTILES = np.array([NormalDist().inv_cdf((level + 0.5) / 256) for level in range(256)])


def background(seed: int = 0, *, size: tuple[int, int] = DEFAULT_SIZE, noise: float = 2.0) -> Array:
    """A cluttered scene with no hand in it: BGR uint8, (height, width, 3).

    `size` is (width, height) in pixels; `noise` is a standard deviation in grey levels.
    """
    rng = np.random.default_rng([seed, 1])
    return add_noise(clutter(rng, size), rng, noise)


def clutter(rng: np.random.Generator, size: tuple[int, int]) -> Array:
    """A wall with boxes, discs and cables in front of it, slightly out of focus."""
    width, height = size
    if min(size) < 16:
        raise InputError(f"a rendered picture must be at least 16 pixels each way, not {size}")
    wall = _colours(rng, 1, saturation=70)[0] + rng.normal(0, 14, (3, 4, 1))
    image = cv2.resize(wall.clip(0, 255).astype(np.uint8), size, interpolation=cv2.INTER_CUBIC)
    for colour in _colours(rng, _CLUTTER, saturation=150).tolist():
        centre = rng.uniform(0, (width, height))
        extent = rng.uniform(0.04, 0.36, 2) * min(size)
        frame = (centre.tolist(), extent.tolist(), rng.uniform(0, 180))
        kind = rng.integers(4)
        if kind == 0:
            cv2.ellipse(image, frame, colour, -1, cv2.LINE_AA)
        elif kind == 1:
            bends = (centre + rng.normal(0, 0.2 * min(size), (3, 2))).astype(np.int32)
            cv2.polylines(image, [bends], False, colour, int(rng.integers(1, 5)), cv2.LINE_AA)
        else:
            cv2.fillConvexPoly(image, cv2.boxPoints(frame).astype(np.int32), colour, cv2.LINE_AA)
    return np.asarray(cv2.GaussianBlur(image, (5, 5), 1.0))


def add_noise(image: Array, rng: np.random.Generator, deviation: float) -> Array:
    """`image` with Gaussian noise, drawn through a table because that is several times faster."""
    table = np.rint(deviation * _NORMAL_QUANTILES).astype(np.int16)
    draws = np.frombuffer(rng.bytes(image.size), np.uint8).reshape(image.shape)
    return np.asarray(cv2.add(image, cv2.LUT(draws, table), dtype=cv2.CV_8U))


def _colours(rng: np.random.Generator, count: int, *, saturation: int) -> Array:
    hsv = rng.uniform((_HUES[0], 0, 45), (_HUES[1], saturation, 215), (1, count, 3))
    return np.asarray(cv2.cvtColor(hsv.astype(np.uint8), cv2.COLOR_HSV2BGR)[0])
