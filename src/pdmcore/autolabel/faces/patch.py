"""A face cut out upright at a standard size, and the maps that show its features.

Face coordinates have their origin midway between the eyes and the distance between the eyes as
their unit; x runs towards the eye on the image's right, and y towards the chin.
"""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.autolabel.photo import View, sample

UNIT = 40  # samples between the eyes
EYES = np.array([[-0.5, 0.0], [0.5, 0.0]])
LASHES = np.array([0, 0.055])  # the eye map peaks on the upper lashes, this far above the centre
_ORIGIN = np.array([1.5, 1.0]) * UNIT
_SIZE = (3 * UNIT + 1, round(3.5 * UNIT))
XS = (np.arange(_SIZE[0]) - _ORIGIN[0]) / UNIT
YS = (np.arange(_SIZE[1]) - _ORIGIN[1]) / UNIT


def blur(image: Array, deviation: float, down: float | None = None) -> Array:
    """Gaussian smoothing, by `deviation` samples across and, if it is given, `down` vertically."""
    return cv2.GaussianBlur(image, (0, 0), deviation, sigmaY=down or deviation)


def bump(xs: Array, ys: Array, centre: ArrayLike, across: float, down: float) -> Array:
    """A Gaussian of height 1 on the grid (len(ys), len(xs)), with the given deviations."""
    x, y = np.asarray(centre)
    return np.outer(np.exp(-0.5 * ((ys - y) / down) ** 2), np.exp(-0.5 * ((xs - x) / across) ** 2))


def lightness(pixels: Array) -> Array:
    """Log luma, float32, in which a feature has the same contrast on dark skin as on light."""
    return np.asarray(np.log(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY) + np.float32(16)))


class FacePatch:
    """The surroundings of two `eyes` (2, 2) in `photo`, the image's left one first."""

    def __init__(self, photo: Array, eyes: Array) -> None:
        self.eyes = eyes
        dx, dy = (eyes[1] - eyes[0]) / UNIT
        linear = np.array([[dx, -dy], [dy, dx]])
        matrix = np.column_stack([linear, eyes.mean(axis=0) - linear @ _ORIGIN])
        self.view = View.of(photo, matrix, _SIZE)

    def to_samples(self, points: Array) -> Array:
        """Face coordinates (..., 2) as positions in the patch and its maps."""
        return np.asarray(points * UNIT + _ORIGIN)

    def to_photo(self, points: Array) -> Array:
        """Face coordinates (..., 2) as pixels of the photo."""
        return self.view.to_photo(self.to_samples(points))

    def from_photo(self, points: Array) -> Array:
        """Pixels (..., 2) of the photo as face coordinates."""
        return np.asarray((self.view.from_photo(points) - _ORIGIN) / UNIT)

    def read(self, feature_map: Array, points: Array) -> Array:
        """The values of one of the maps at face coordinates (rows, columns, 2)."""
        return sample(feature_map, self.to_samples(points))

    @cached_property
    def lightness(self) -> Array:
        """Log luma."""
        return blur(lightness(self.view.pixels), 0.7)

    @cached_property
    def darkness(self) -> Array:
        """How much darker each sample is than the skin above and below it."""
        closed = cv2.morphologyEx(self.lightness, cv2.MORPH_CLOSE, np.ones((13, 5), np.uint8))
        return np.asarray(closed - self.lightness)

    @cached_property
    def chroma_map(self) -> Array:
        """The paper's EyeMap (equation 3), from 0 to 1: high where Cb is high and Cr low."""
        _, cr, cb = cv2.split(
            cv2.cvtColor(self.view.pixels, cv2.COLOR_BGR2YCrCb).astype(np.float32)
        )
        middle = (
            slice(round(0.6 * UNIT), round(1.5 * UNIT)),
            slice(round(0.7 * UNIT), round(2.3 * UNIT)),
        )
        terms = [cb**2, (255 - cr) ** 2, cb / (cr + 1)]
        scaled = [(term - term[middle].min()) / (np.ptp(term[middle]) + 1e-6) for term in terms]
        return np.asarray(np.mean(scaled, axis=0).clip(0, 1))

    @cached_property
    def eye_map(self) -> Array:
        """The EyeMap times a luma cue, as Hsu et al. do: an eye has dark and light side by side."""
        strip = np.ones((3, 7), np.uint8)
        spread = cv2.morphologyEx(self.lightness, cv2.MORPH_GRADIENT, strip)
        return blur((self.darkness + 0.7 * spread) * (0.3 + self.chroma_map), 1.0)

    @cached_property
    def lip_map(self) -> Array:
        """Saturation towards red rather than yellow: plain saturation is as high in shaded skin."""
        blue, green, red = cv2.split(np.log(self.view.pixels + np.float32(16)))
        return blur(red - green - 0.7 * (green - blue), 1.0)
