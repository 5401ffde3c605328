"""Finding the values of a deep picture that should become black and white.

A picture is deep if its type is not uint8. Its range comes from the values, as the type says
little: a uint16 array may hold 12 bits, and a float array 0..1 or 0..255. One rule holds: nothing
that has detail is clipped. A flat area or a lone pixel has none, so padding and hot pixels have no
say.
"""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array, Box
from pdmcore.errors import InputError

CORE_TYPES = frozenset(map(np.dtype, (np.uint16, np.int16, np.float32, np.float64)))

# White in 0..1 floats, and in 8, 10, 12, 14 and 16 bits.
_WHITES = (1, 255, 1023, 4095, 16383, 65535)
# Cubic resampling of a float picture rings past black and white by this share of the range.
_OVERSHOOT = 0.06
# A picture that would lose levels and keep fewer than half of the 256 is stretched instead.
_FEWEST_LEVELS = 128
# Highlights that are this many times as bright as the bulk would leave it too few levels.
_HIGHLIGHT_RATIO = 4
# Neighbours in pure noise differ by over one standard deviation on average; in a picture, by less.
_NOISE_ROUGHNESS = 0.8
# Values that are sampled along a side of a whole picture.
_GRID = 256
# Values that are sampled along a side of a fit's box.
_BOX_GRID = 10
# Values that are sampled along a side of the picture, when those of a box are sampled too.
_GRID_ROUND_BOX = 4
# Values that are sampled along a side of each frame of a video, to see if its levels still hold.
_FRAME_GRID = 16


class Levels(NamedTuple):
    """The values that become 0 and 255. Those above a `knee` are compressed, and not clipped."""

    black: float
    white: float
    knee: float | None = None

    @classmethod
    def given(cls, levels: Any) -> Self | None:
        """A user's `levels=`, checked."""
        if levels is None or isinstance(levels, cls):
            return levels
        try:
            black, white = map(float, levels)
        except (TypeError, ValueError):
            black = white = math.nan
        if not -math.inf < black < white < math.inf:
            raise InputError(f"levels must be two numbers, black and then white, not {levels!r}")
        return cls(black, white)

    @classmethod
    def covering(cls, ranges: Iterable[Self]) -> Self:
        """The levels that clip nothing which any of these keeps."""
        blacks, whites, knees = zip(*ranges, strict=True)
        knee = max(white if own is None else own for own, white in zip(knees, whites, strict=True))
        black, white = min(blacks), max(whites)
        return cls(black, white, knee if _is_far_above(white, black, knee) else None)


class Statistics(NamedTuple):
    """A summary of the values on a grid over a picture."""

    low: float  # the extremes of what has detail
    high: float
    median: float
    bulk_high: float  # nearly all values lie below it
    distinct: int  # how many values there are, of those that 8 bits could tell apart
    roughness: float  # the mean difference between neighbours, in standard deviations
    standard_white: int | None  # of the smallest standard range that holds the extremes

    @classmethod
    def of(
        cls, image: Array, grid: int = _GRID, *, box: Box | None = None, ceiling: float = math.inf
    ) -> Self:
        """Of the values up to `ceiling`. With a `box`, most are from within it."""
        readable = image if image.dtype in CORE_TYPES else image.astype(float)
        low, high, *others = _core.pixel_statistics(readable, grid, box, _BOX_GRID, ceiling)
        for white in _WHITES:
            slack = _OVERSHOOT * white if white <= 255 and image.dtype.kind == "f" else 0
            if low >= -slack and high <= white + slack:
                return cls._make((low, high, *others, white))
        return cls._make((low, high, *others, None))

    def levels_under(self, white: float | None) -> float:
        """How many of the 256 levels the values would span."""
        return 255 * (self.high - self.low) / white if white else 0

    def loses_values_under(self, white: float | None) -> bool:
        """Whether scaling by `white` would merge values that a stretched range would keep apart."""
        # The margin covers both ends, and 8 bits that were shifted up rather than scaled.
        return self.distinct > 1.01 * self.levels_under(white) + 1.5

    @property
    def fills_standard_range(self) -> bool:
        """Whether the values span enough of their standard range to be scaled by it."""
        return self.levels_under(self.standard_white) >= _FEWEST_LEVELS

    @property
    def shows_something(self) -> bool:
        """Whether this is a picture, and not a blank field with a sensor's noise on it."""
        return self.fills_standard_range or self.roughness < _NOISE_ROUGHNESS

    @property
    def has_highlights(self) -> bool:
        """Whether a small part is far brighter than the rest: glare, or a fluorescent object."""
        return _is_far_above(self.high, self.low, self.bulk_high)


def find_levels(image: Array, near: Box | None = None) -> Levels:
    """A picture's levels. For an object `near` a box, a few hundred pixels mostly settle them."""
    seen = None if near is None else Statistics.of(image, _GRID_ROUND_BOX, box=near)
    if seen is None or not seen.roughness < _NOISE_ROUGHNESS or seen.has_highlights:
        seen = Statistics.of(image)
    low, high, white = seen.low, seen.high, seen.standard_white
    if seen.has_highlights:
        bulk = Statistics.of(image, ceiling=seen.bulk_high)
        if bulk.shows_something and bulk.loses_values_under(white):
            return Levels(low, high, knee=bulk.high)
    if white and (seen.fills_standard_range or not seen.loses_values_under(white)):
        return Levels(0.0, float(white))
    return Levels(low, high if high > low else low + max(1.0, abs(low)))


def _is_far_above(value: float, low: float, high: float) -> bool:
    return value - high > (_HIGHLIGHT_RATIO - 1) * max(high - low, abs(low), abs(high))


class SteadyRange:
    """One black and one white for all the deep frames of a video, so that it does not flicker.

    They are the `given` ones, or those of `frames` from all through a recording, or else those of
    the first frame that shows something. Unless given, they widen to keep a later picture.
    """

    def __init__(self, frames: Iterable[Array] = (), given: Levels | None = None) -> None:
        self.given = given
        self._levels: Levels | None = None
        self._while_blank: Levels | None = None
        for frame in () if given else frames:
            self._widen(frame)

    def levels_for(self, frame: Array) -> Levels:
        """The levels with which to convert the next frame."""
        if self.given:
            return self.given
        if self._levels is None or self._would_clip(frame, self._levels):
            self._widen(frame)
        if self._levels:
            return self._levels
        if self._while_blank is None or self._would_clip(frame, self._while_blank):
            self._while_blank = find_levels(frame)
        return self._while_blank

    def _widen(self, frame: Array) -> None:
        if Statistics.of(frame).shows_something:
            self._levels = Levels.covering(filter(None, (self._levels, find_levels(frame))))

    @staticmethod
    def _would_clip(frame: Array, levels: Levels) -> bool:
        """Whether half of the frame, or any detail that is far outside the levels, would go."""
        seen, (black, white, _) = Statistics.of(frame, _FRAME_GRID), levels
        is_far_out = max(black - seen.low, seen.high - white) > white - black
        return is_far_out or not black <= seen.median <= white
