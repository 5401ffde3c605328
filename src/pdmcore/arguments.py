"""Checks of what callers pass to `fit`, `find` and the tracker, into the forms the core takes."""

import operator
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from pdmcore.arrays import Array, Box
from pdmcore.errors import InputError
from pdmcore.images import as_pixels

Pins: TypeAlias = Mapping[int, Any]
Detector: TypeAlias = Callable[[Array], Iterable[Any]]

# A search, with its retries, reads no further from its start than this many times the start's size.
_SEARCH_REACH = 1.25


def as_frame(image: Any, channels: str, near: Box | None = None) -> tuple[Array, bool]:
    """An image's 8-bit pixels, and whether red comes first. `near` limits any conversion."""
    if channels not in ("bgr", "rgb"):
        raise InputError(f"channels must be 'bgr' or 'rgb', not {channels!r}")
    if not isinstance(image, np.ndarray):
        return as_pixels(image), False
    if image.dtype.char == "B" and image.ndim > 1:
        return image, channels == "rgb"  # the core checks its shape
    if near is None:
        return as_pixels(image), channels == "rgb"
    left, top, right, bottom = near
    reach = _SEARCH_REACH * max(right - left, bottom - top)
    region = (left - reach, top - reach, right + reach, bottom + reach)
    usable = reach > 0 and np.isfinite(region).all()
    return as_pixels(image, region=region if usable else None), channels == "rgb"


def as_box(box: Any) -> Box:
    """Four floats."""
    try:
        left, top, right, bottom = box
        return float(left), float(top), float(right), float(bottom)
    except (TypeError, ValueError) as error:
        raise InputError(f"a box must be (left, top, right, bottom), not {box!r}") from error


def as_start(points: Any, count: int) -> Array:
    """A (count, 2) array."""
    try:
        start = np.asarray(points, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"the start must be ({count}, 2) numbers: {error}") from error
    if start.shape != (count, 2):
        raise InputError(f"the start must have the shape ({count}, 2), not {start.shape}")
    return start


def as_pins(pinned: Pins, count: int) -> list[tuple[int, float, float]]:
    """Rows of index, x and y."""
    try:
        pins = [(operator.index(index), float(x), float(y)) for index, (x, y) in pinned.items()]
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(f"pinned must map point indices to (x, y), not {pinned!r}") from error
    for index, _, _ in pins:
        if not 0 <= index < count:
            raise InputError(f"point {index} is pinned, but the points are 0 to {count - 1}")
    return pins


def as_number(name: str, value: Any) -> float | None:
    """A float, or None."""
    if value is not None and not isinstance(value, float | Real):
        raise InputError(f"{name} must be a number, not {value!r}")
    return None if value is None else float(value)


def check_count(name: str, value: Any, least: int, most: int) -> int:
    """A whole number within limits."""
    if not isinstance(value, int | np.integer) or not least <= value <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {value!r}")
    return int(value)


def check_choice(name: str, value: Any, choices: Iterable[str]) -> None:
    """One of some words."""
    if value not in list(choices):
        raise InputError(f"{name} must be one of {', '.join(choices)}; not {value!r}")
