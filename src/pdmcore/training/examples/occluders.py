"""Patches that hide part of an object."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2

_SIDE_RANGE = (0.75, 1.33)  # half an occluder's width or height, over its nominal radius
_MOST_OFF_CENTRE = 0.3  # how far the hidden point is from the centre, over that radius
_RECTANGLE_SHARE = 0.5
_PATTERN_SIDES = (1, 1, 1, 3, 6, 24)  # random values across an occluder; half of them are flat
_CONTRAST_RANGE = (10, 70)  # the pattern's deviation, in grey levels
_TINT_RANGE = (0.7, 1.3)  # each channel's gain


@dataclass(frozen=True, kw_only=True, eq=False)
class Occluder:
    """A flat or textured ellipse or rectangle, in the model's frame."""

    centre: complex
    half_size: complex
    is_rectangle: bool
    pattern: Array  # a few grey levels, which are stretched over it at every resolution
    tint: Array  # each channel's gain

    @classmethod
    def over(cls, point: complex, radius: float, rng: np.random.Generator) -> Self:
        """An occluder of about this radius that hides `point`."""
        side = _PATTERN_SIDES[rng.integers(len(_PATTERN_SIDES))]
        pattern = rng.normal(rng.uniform(0, 255), rng.uniform(*_CONTRAST_RANGE), (side, side))
        return cls(
            centre=complex(point) + _MOST_OFF_CENTRE * radius * complex(*rng.uniform(-1, 1, 2)),
            half_size=radius * complex(*rng.uniform(*_SIDE_RANGE, 2)),
            is_rectangle=rng.random() < _RECTANGLE_SHARE,
            pattern=pattern.clip(0, 255).astype(np.uint8),
            tint=rng.uniform(*_TINT_RANGE, 3),
        )

    def depth(self, points: Array) -> Array:
        """How far under it points lie: 1 at its centre, 0 at its edge, and negative beyond."""
        offsets = points - self.centre
        x = abs(offsets.real) / self.half_size.real
        y = abs(offsets.imag) / self.half_size.imag
        return np.asarray(1 - (np.maximum(x, y) if self.is_rectangle else np.hypot(x, y)))

    def paint(self, image: Array, zoom: float, shift: complex) -> None:
        """Draws it in place, on a uint8 image that shows the model's z at zoom * z + shift."""
        centre, half = self.centre * zoom + shift, self.half_size * zoom
        low, high = centre - half, centre + half
        left, top = max(0, math.ceil(low.real)), max(0, math.ceil(low.imag))
        right, bottom = max(left, math.ceil(high.real)), max(top, math.ceil(high.imag))
        piece = image[top:bottom, left:right]
        if piece.size == 0:
            return
        height, width = piece.shape[:2]
        pattern = self.pattern
        if image.ndim == 3:
            pattern = (pattern[..., None] * self.tint).clip(0, 255).astype(np.uint8)
        pixels = cv2.resize(pattern, (width, height), interpolation=cv2.INTER_LINEAR)
        if self.is_rectangle:
            piece[:] = pixels
            return
        x = (np.arange(left, left + width) - centre.real) / half.real
        y = (np.arange(top, top + height) - centre.imag) / half.imag
        hidden = x * x < (1 - y * y)[:, None]
        np.copyto(piece, pixels, where=hidden[..., None] if image.ndim == 3 else hidden)
