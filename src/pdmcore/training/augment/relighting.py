"""Random changes of light, focus and noise.

The constants span what ordinary cameras and rooms do to a picture; none is finely tuned.
"""

from functools import cache

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.training.augment.crops import GREY_WEIGHTS

_MOST_GAMMA = 0.6  # octaves either way
_MOST_GAIN = 1.15
_GAIN_SPAN = 0.75  # the least gain is this much below the most
_MOST_LIFT = 0.6  # of the black level, as a share of the range that the gain leaves unused
_GREY_SHARE = 0.1  # of colour pictures, which lose their colour
_TINT = 0.04  # the deviation of each channel's gain

_SHADED_SHARE = 0.3
_SHADE_NODES = (4, 4)  # uneven light is interpolated between this many values
_FULL_LIGHT = 128
_LIGHT_RANGE = (70, 160)  # relative to _FULL_LIGHT

_BLURRED_SHARE = 0.2
_MOST_BLUR = 0.012  # a Gaussian's deviation, as a share of the object's size
_LEAST_BLUR = 0.4  # pixels; less would change nothing

_NOISY_SHARE = 0.4
_MOST_NOISE = 5  # a deviation, in grey levels
_GRAIN_SIDE = 1024  # pixels of the one stored picture of noise, of which each image gets a piece
_GRAIN_MEAN = 128  # grey levels
_GRAIN_DEVIATION = 32  # grey levels

_LEVELS = np.arange(256, dtype=np.float32) / 255


def relight(image: Array, object_size: float, rng: np.random.Generator) -> Array:
    """A uint8 image under other light and another camera. `object_size` is in its pixels."""
    gamma, contrast, lift, shade, blur, noise, grey, grain_place = rng.random(8)
    curve = _tone_curve(gamma, contrast, lift)
    if image.ndim == 3:
        if grey < _GREY_SHARE:
            image = cv2.transform(image, np.tile(GREY_WEIGHTS, (3, 1)))
            tint = np.ones(3)
        else:
            tint = rng.normal(1, _TINT, 3)
        curve = curve[:, None, None] * tint
    image = cv2.LUT(image, curve.clip(0, 255).astype(np.uint8))
    if shade < _SHADED_SHARE:
        image = _shaded(image, rng)
    if blur < _BLURRED_SHARE:
        image = _blurred(image, _MOST_BLUR * object_size * blur / _BLURRED_SHARE)
    if noise < _NOISY_SHARE and max(image.shape) < _GRAIN_SIDE:
        image = _noisy(image, _MOST_NOISE * noise / _NOISY_SHARE, grain_place)
    return image


def _tone_curve(gamma: float, contrast: float, lift: float) -> Array:
    """The new value of each grey level. The arguments run from 0 to 1."""
    exponent = 2 ** (2 * _MOST_GAMMA * gamma - _MOST_GAMMA)
    gain = _MOST_GAIN - _GAIN_SPAN * contrast**2
    black = _MOST_LIFT * lift * (1 - gain)
    return np.asarray((_LEVELS**exponent * gain + black) * 255)


def _shaded(image: Array, rng: np.random.Generator) -> Array:
    nodes = rng.integers(*_LIGHT_RANGE, _SHADE_NODES, np.uint8)
    light = cv2.resize(nodes, image.shape[1::-1], interpolation=cv2.INTER_LINEAR)
    if image.ndim == 3:
        light = cv2.merge([light] * 3)
    return cv2.multiply(image, light, scale=1 / _FULL_LIGHT)


def _blurred(image: Array, deviation: float) -> Array:
    return cv2.GaussianBlur(image, (0, 0), deviation) if deviation > _LEAST_BLUR else image


def _noisy(image: Array, deviation: float, place: float) -> Array:
    """`place`, from 0 to 1, chooses the piece of the stored noise."""
    height, width = image.shape[:2]
    top = int(place * (_GRAIN_SIDE - height))
    left = int(place * (_GRAIN_SIDE - width))
    grain = _grain(image.shape[2:])[top : top + height, left : left + width]
    weight = deviation / _GRAIN_DEVIATION
    return cv2.addWeighted(image, 1, grain, weight, -_GRAIN_MEAN * weight)


@cache
def _grain(channels: tuple[int, ...]) -> Array:
    size = (_GRAIN_SIDE, _GRAIN_SIDE, *channels)
    values = np.random.default_rng(0).standard_normal(size, np.float32)
    return (values * _GRAIN_DEVIATION + _GRAIN_MEAN).clip(0, 255).astype(np.uint8)
