"""Checks of what callers pass to `fit`, `find` and the tracker, into the forms the core takes."""

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from pdmcore._base.arrays import Array, Box, CoreImage, ImageLike
from pdmcore.errors import InputError, InputTypeError
from pdmcore.images import Yuv, as_pixels
from pdmcore.images.depth import is_read_in_place, scaled, without_alpha
from pdmcore.images.levels import Levels, find_levels
from pdmcore.images.yuv import YUV_SHAPES, warn_of_yuv

Pins: TypeAlias = Mapping[int, ArrayLike]
"""From a point's index to its x and y."""

Detector: TypeAlias = Callable[[Array], Iterable[ArrayLike]]
"""From an image to the boxes of the objects that may be in it."""

# A search, with its retries, reads no further from its start than this many times the start's size.
_SEARCH_REACH = 1.25
_TEXT = (str, bytes)
# What `float` and NumPy raise for values that are not numbers.
_NOT_NUMBERS = (TypeError, ValueError, OverflowError)


def as_frame(image: ImageLike, channels: str, near: Box | None = None) -> tuple[CoreImage, bool]:
    """An image as the core reads it, and whether red comes first. The object is `near` a box."""
    if not isinstance(channels, str) or channels not in ("bgr", "rgb"):
        raise InputError(f"channels must be 'bgr' or 'rgb', not {channels!r}")
    if not isinstance(image, np.ndarray):
        return image if isinstance(image, Yuv) else as_pixels(image), False
    if image.dtype.char == "B" and image.ndim > 1:
        if image.shape in YUV_SHAPES:
            warn_of_yuv(image)
        return image, channels == "rgb"  # the core checks its shape
    return _any_array(image, near), channels == "rgb"


def deep_frame(image: Array, levels: Levels) -> CoreImage:
    """A deep picture as the core reads it: in place, unless its levels have a knee."""
    if levels.knee is None:
        return image, levels.black, levels.white
    return scaled(without_alpha(image), levels)


def _any_array(image: Array, near: Box | None) -> CoreImage:
    if is_read_in_place(image):
        return deep_frame(image, find_levels(image, near))
    if near is None:
        return as_pixels(image)
    left, top, right, bottom = near
    reach = _SEARCH_REACH * max(right - left, bottom - top)
    region = (left - reach, top - reach, right + reach, bottom + reach)
    usable = reach > 0 and np.isfinite(region).all()
    return as_pixels(image, region=region if usable else None)


def as_box(box: Any) -> Box:
    """Four floats."""
    try:
        if type(box) in _TEXT:  # its characters would pass for numbers
            raise TypeError
        left, top, right, bottom = box
        return float(left), float(top), float(right), float(bottom)
    except _NOT_NUMBERS as error:
        raise InputError(f"a box must be (left, top, right, bottom), not {box!r}") from error


def detected_boxes(detector: Detector, frame: CoreImage) -> list[Box]:
    """The boxes that a caller's detector gives for an image's 8-bit pixels."""
    if not callable(detector):
        raise InputTypeError(
            f"detector must be a function from an image to boxes, not {detector!r}"
        )
    if isinstance(frame, tuple):
        deep, black, white = frame
        frame = scaled(without_alpha(deep), Levels(black, white))
    return [as_box(box) for box in as_list("the detector's result", detector(np.asarray(frame)))]


def as_list(name: str, items: Any) -> list[Any]:
    """The items of any iterable but text."""
    try:
        iterator = None if isinstance(items, _TEXT) else iter(items)
    except TypeError:
        iterator = None
    if iterator is None:
        raise InputTypeError(f"{name} must be a sequence, not {type(items).__name__}")
    return list(iterator)


def as_flag(name: str, value: object) -> bool:
    """True or False. As in `if`, a whole number or None will do; text such as "no" will not."""
    if value is None or isinstance(value, int | np.integer | np.bool_):
        return bool(value)
    raise InputTypeError(f"{name} must be True or False, not {value!r}")


def as_start(points: object, count: int) -> Array:
    """A (count, 2) array."""
    try:
        start = np.asarray(points, float)
    except _NOT_NUMBERS as error:
        raise InputError(f"the start must be ({count}, 2) numbers: {error}") from error
    if start.shape != (count, 2):
        raise InputError(f"the start must have the shape ({count}, 2), not {start.shape}")
    return start


def as_pins(pinned: Any, count: int) -> list[tuple[int, float, float]]:
    """Rows of index, x and y."""
    try:
        pins = [(operator.index(index), float(x), float(y)) for index, (x, y) in pinned.items()]
    except (AttributeError, *_NOT_NUMBERS) as error:
        raise InputError(f"pinned must map point indices to (x, y), not {pinned!r}") from error
    for index, _, _ in pins:
        if not 0 <= index < count:
            raise InputError(f"point {index} is pinned, but the points are 0 to {count - 1}")
    return pins
