"""Augmentations of light, focus and noise.

The constants span what ordinary cameras and rooms do to a picture; none is finely tuned.
"""

from functools import cache

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.training.examples.augmentation import Augmentation, Picture, Sometimes
from pdmcore.training.examples.crops import GREY_WEIGHTS

_MOST_GAMMA = 0.6  # octaves either way
_MOST_GAIN = 1.15
_GAIN_SPAN = 0.75  # from the highest gain of contrast down to the lowest
_MOST_LIFT = 0.6  # of the black level, as a share of the range that the gain leaves unused
_TINT = 0.04  # the deviation of each channel's gain

_SHADE_NODES = (4, 4)  # uneven light is interpolated between this many values
_FULL_LIGHT = 128  # the level of light that leaves a pixel as it is
_LIGHT_RANGE = (70, 160)  # relative to _FULL_LIGHT

_MOST_BLUR = 0.012  # a Gaussian's deviation, as a share of the object's size
_LEAST_BLUR = 0.4  # pixels; less would change nothing
_LONGEST_STREAK = 0.1  # as a share of the object's size

_MOST_NOISE = 5  # a deviation, in grey levels
_GRAIN_SIDE = 1024  # pixels of the one stored picture of noise, of which each image gets a piece
_GRAIN_MEAN = 128  # grey levels
_GRAIN_DEVIATION = 32  # grey levels

_LEVELS = np.arange(256, dtype=np.float32) / 255
_TO_GREY = np.tile(GREY_WEIGHTS, (3, 1))


def change_tone(picture: Picture, rng: np.random.Generator) -> None:
    """Another gamma, contrast, black level and white balance."""
    gamma, contrast, lift = rng.random(3)
    exponent = 2 ** (_MOST_GAMMA * (2 * gamma - 1))
    gain = _MOST_GAIN - _GAIN_SPAN * contrast**2
    curve = (_LEVELS**exponent * gain + _MOST_LIFT * lift * (1 - gain)) * 255
    if picture.image.ndim == 3:
        curve = curve[:, None, None] * rng.normal(1, _TINT, 3)
    picture.image = cv2.LUT(picture.image, curve.clip(0, 255).astype(np.uint8))


def remove_colour(picture: Picture, _: np.random.Generator) -> None:
    """Grey, in as many channels as before, so that a colour model also works on grey frames."""
    if picture.image.ndim == 3:
        picture.image = cv2.transform(picture.image, _TO_GREY)


def invert(picture: Picture, _: np.random.Generator) -> None:
    """The negative, as the next background may lie on the other side of the object's brightness."""
    picture.image = 255 - picture.image


def shade(picture: Picture, rng: np.random.Generator) -> None:
    """Uneven light."""
    nodes = rng.integers(*_LIGHT_RANGE, _SHADE_NODES, np.uint8)
    light = cv2.resize(nodes, picture.image.shape[1::-1], interpolation=cv2.INTER_LINEAR)
    if picture.image.ndim == 3:
        light = cv2.merge([light] * 3)
    picture.image = cv2.multiply(picture.image, light, scale=1 / _FULL_LIGHT)


def defocus(picture: Picture, rng: np.random.Generator) -> None:
    """A Gaussian blur."""
    deviation = _MOST_BLUR * picture.size * rng.random()
    if deviation > _LEAST_BLUR:
        picture.image = cv2.GaussianBlur(picture.image, (0, 0), deviation)


def blur_by_motion(picture: Picture, rng: np.random.Generator) -> None:
    """A blur along a line."""
    reach = max(1, round(_LONGEST_STREAK * picture.size / 2))
    end = rng.integers(2 * reach + 1, size=2)
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    cv2.line(kernel, end.tolist(), (2 * reach - end).tolist(), [1])
    picture.image = cv2.filter2D(picture.image, -1, kernel / kernel.sum())


def add_noise(picture: Picture, rng: np.random.Generator) -> None:
    """A sensor's noise."""
    height, width = picture.image.shape[:2]
    if max(height, width) >= _GRAIN_SIDE:
        return
    place, strength = rng.random(2)
    top, left = int(place * (_GRAIN_SIDE - height)), int(place * (_GRAIN_SIDE - width))
    grain = _grain(picture.image.shape[2:])[top : top + height, left : left + width]
    weight = _MOST_NOISE * strength / _GRAIN_DEVIATION
    picture.image = cv2.addWeighted(picture.image, 1, grain, weight, -_GRAIN_MEAN * weight)


@cache
def _grain(channels: tuple[int, ...]) -> Array:
    size = (_GRAIN_SIDE, _GRAIN_SIDE, *channels)
    values = np.random.default_rng(0).standard_normal(size, np.float32)
    return (values * _GRAIN_DEVIATION + _GRAIN_MEAN).clip(0, 255).astype(np.uint8)


RELIGHT: tuple[Augmentation, ...] = (
    change_tone,
    Sometimes(0.1, remove_colour),
    Sometimes(0.3, shade),
    Sometimes(0.2, defocus),
    Sometimes(0.4, add_noise),
)
"""Other light and another camera. Nearly every list of augmentations ends with these."""
