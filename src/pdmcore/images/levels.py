"""Finding the values of a deep picture that should become black and white.

The range comes from the values, as the type says little: a uint16 array may hold 12 bits, and a
float array 0..1 or 0..255. A picture that fills a standard range is scaled by that range, so that
it gives the same pixels in every type. One that does not (a CT slice, a narrow window of a 16-bit
sensor) is stretched between its own darkest and brightest values. Padding, glare and hot pixels
have no say in either.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array, Box

# White in 0..1 floats, and in 8, 10, 12, 14 and 16 bits.
_WHITES = (1, 255, 1023, 4095, 16383, 65535)
# Cubic resampling of a float picture rings past black and white by this share of the range.
_OVERSHOOT = 0.06
# A picture that would lose levels and keep fewer than half of the 256 is stretched instead.
_FEWEST_LEVELS = 128
# The range is read from a grid with about this many samples a side, so its cost is fixed.
_GRID = 128
# The share of the samples, at each end, that the bulk of a picture leaves out.
_TAIL = 0.03
# A quick look takes one sample in so many: a prime, so as not to keep to one column or colour.
_QUICK_STRIDE = 17
# A patch is flat if the gap that parts it from the picture is this many times its own spread.
_FLAT_PATCH_RATIO = 10
# The largest share of the samples that a patch may have, unless they are all one value.
_LARGEST_PATCH = 0.05
# The most patches and padding values that are set aside at each end of the range.
_MOST_PATCHES = 3
# Glare reaches past the bulk by this many times the bulk's size, which would leave it 64 levels.
_GLARE_REACH = 3
# Where there is glare, values up to this many times the bulk's size past it still count.
_HIGHLIGHT_REACH = 0.5
# Neighbours in pure noise differ by 1.13 standard deviations on average; in a picture, by less.
_NOISE_DIFFERENCE = 0.8


class Levels(NamedTuple):
    """The values that become 0 and 255."""

    black: float
    white: float


class Samples(NamedTuple):
    """Finite values from a grid over an image, each with its diagonal neighbour's."""

    values: Array
    neighbours: Array

    @classmethod
    def of(cls, image: Array, grid: int = _GRID) -> Self:
        """Samples (H, W) or (H, W, 3) pixels."""
        down, across = (max(1, side // grid) for side in image.shape[:2])
        step = 1 if min(image.shape[:2]) > 1 else 0
        shifted = image[step::down, step::across]
        rows, columns = shifted.shape[:2]
        values = image[::down, ::across][:rows, :columns].ravel()
        neighbours = shifted.ravel()
        if image.dtype.kind != "f":
            return cls(values, neighbours)
        finite = np.isfinite(values) & np.isfinite(neighbours)
        return cls(values[finite], neighbours[finite])

    def between(self, low: float, high: float) -> Self:
        """The pairs that lie wholly within these limits."""
        kept = np.minimum(self.values, self.neighbours) >= low
        kept &= np.maximum(self.values, self.neighbours) <= high
        return self._replace(values=self.values[kept], neighbours=self.neighbours[kept])

    def extremes(self) -> tuple[float, float]:
        """The lowest and highest values that a neighbour bears out: no hot or dead pixel is."""
        low = float(np.maximum(self.values, self.neighbours).min())
        high = float(np.minimum(self.values, self.neighbours).max())
        return min(low, high), max(low, high)

    def standard_white(self) -> int | None:
        """The white of the smallest standard range that holds the samples, if one does."""
        return _standard_white(*self.extremes(), is_float=self.values.dtype.kind == "f")

    def show_something(self) -> bool:
        """Whether this is a picture, and not a blank field with a sensor's noise on it."""
        if self.values.size == 0:
            return False
        low, high = self.extremes()
        if low == high:
            return False
        white = self.standard_white()
        if white is not None and 255 * (high - low) / white >= _FEWEST_LEVELS:
            return True
        with np.errstate(over="ignore", invalid="ignore"):
            values = self.values.astype(float)
            difference = np.abs(values - self.neighbours).mean()
            return bool(difference < _NOISE_DIFFERENCE * values.std())


class Glance(NamedTuple):
    """What the core sees in a few hundred pixels, most of them on the object."""

    low: float  # as in `Samples.extremes`
    high: float
    bulk_low: float
    bulk_high: float
    distinct: int  # how many values there are, of those that 8 bits could tell apart
    roughness: float  # the mean difference between neighbours, in standard deviations


def find_levels(samples: Samples) -> Levels:
    """The black and white of the image that `samples` came from."""
    if samples.values.size == 0:
        return Levels(0.0, 1.0)
    if _may_have_outliers(samples):
        samples = _without_outliers(samples)
    low, high = samples.extremes()
    values = samples.values

    def count_distinct() -> int:
        return len(np.unique(values[(values >= low) & (values <= high)]))

    return _levels_of(low, high, samples.standard_white(), count_distinct)


def levels_at_a_glance(image: Array, box: Box) -> Levels | None:
    """The black and white for an object within a box, in a few microseconds.

    Gives None where the picture may have padding or glare, or shows only noise at the few pixels
    that are read: such a picture needs `find_levels`. The core must be able to read the image.
    """
    figures = _core.glance(image, box, _TAIL + _LARGEST_PATCH)
    if figures is None:
        return None
    seen = Glance(*figures)
    if seen.roughness >= _NOISE_DIFFERENCE:
        return None
    if _reach_past_bulk(seen.low, seen.high, seen.bulk_low, seen.bulk_high):
        return None
    white = _standard_white(seen.low, seen.high, is_float=image.dtype.kind == "f")
    return _levels_of(seen.low, seen.high, white, lambda: seen.distinct)


def _standard_white(low: float, high: float, *, is_float: bool) -> int | None:
    for white in _WHITES:
        slack = _OVERSHOOT * white if is_float and white <= 255 else 0
        if low >= -slack and high <= white + slack:
            return white
    return None


def _levels_of(
    low: float, high: float, white: int | None, count_distinct: Callable[[], int]
) -> Levels:
    """A standard range if it keeps enough levels, or every value, as for a dim 8-bit picture."""
    if white is not None:
        levels = 255 * (high - low) / white
        # The margin covers both ends, and 8 bits that were shifted up rather than scaled.
        if levels >= _FEWEST_LEVELS or count_distinct() <= levels * 1.01 + 1.5:
            return Levels(0.0, float(white))
    return Levels(low, high if high > low else low + max(1.0, abs(low)))


def _reach_past_bulk(low: float, high: float, bulk_low: float, bulk_high: float) -> bool:
    """Whether an extreme lies further from the bulk of the values than that is wide."""
    return max(high - bulk_high, bulk_low - low) > bulk_high - bulk_low


def _may_have_outliers(samples: Samples) -> bool:
    """A quick look at a few samples, which spares most pictures the search."""
    few = np.sort(samples.values[::_QUICK_STRIDE].astype(float))
    return _reach_past_bulk(*samples.extremes(), *_bulk(few, tail=_TAIL + _LARGEST_PATCH))


def _without_outliers(samples: Samples) -> Samples:
    """Sets aside padding, flat patches and glare, for as long as what remains is a picture."""
    ordered = np.sort(samples.values).astype(float)
    for trim in (*[_without_top_patch, _without_bottom_patch] * _MOST_PATCHES, _without_glare):
        with np.errstate(over="ignore", invalid="ignore"):
            trimmed = trim(ordered)
        if len(trimmed) < len(ordered):
            rest = samples.between(trimmed[0], trimmed[-1])
            if rest.show_something():
                samples, ordered = rest, trimmed
    return samples


def _bulk(ordered: Array, tail: float = _TAIL) -> tuple[float, float]:
    """The limits of most of the values. The lowest and highest may be padding: neither counts."""
    first = ordered.searchsorted(ordered[0], side="right")
    last = ordered.searchsorted(ordered[-1], side="left")
    inner = ordered[first:last] if first < last else ordered
    left_out = int(tail * len(inner))
    return float(inner[left_out]), float(inner[-1 - left_out])


def _without_top_patch(ordered: Array) -> Array:
    """Drops the highest values if they are flat, and further from the rest than it is wide."""
    top_value_starts = int(ordered.searchsorted(ordered[-1]))
    first = max(1, min(top_value_starts, int((1 - _LARGEST_PATCH) * len(ordered))))
    gaps = np.diff(ordered[first - 1 :])
    spreads = ordered[-1] - ordered[first:]
    flat = np.flatnonzero(gaps > _FLAT_PATCH_RATIO * spreads)
    if flat.size == 0:
        return ordered
    rest = ordered[: first + flat[0]]
    low, high = _bulk(rest)
    return rest if gaps[flat[0]] > high - low else ordered


def _without_bottom_patch(ordered: Array) -> Array:
    return -_without_top_patch(-ordered[::-1])[::-1]


def _without_glare(ordered: Array) -> Array:
    """Drops a thin tail that reaches far past the bulk."""
    low, high = _bulk(ordered)
    # Distance from zero counts as size, or a small dark object on an even field would be a tail.
    size = max(high - low, abs(low), abs(high))
    if ordered[-1] > high + _GLARE_REACH * size:
        ordered = ordered[ordered <= high + _HIGHLIGHT_REACH * size]
    if ordered[0] < low - _GLARE_REACH * size:
        ordered = ordered[ordered >= low - _HIGHLIGHT_REACH * size]
    return ordered
