"""Scaling pixels of any type to 8 bits.

The range comes from the values, as the type says little: a uint16 array may hold 12 bits, and a
float array 0..1 or 0..255. An image that fills a standard range is scaled by that range, so that
one picture gives the same pixels in every type. One that does not (a CT slice, a narrow window of
a 16-bit sensor) is stretched between its own darkest and brightest values. NaN becomes black.
"""

import numpy as np

from pdmcore.arrays import Array, Box

# White in 0..1 floats, and in 8, 10, 12, 14 and 16 bits.
_WHITES = (1, 255, 1023, 4095, 16383, 65535)
# Cubic resampling of a float picture rings past black and white by a few percent.
_OVERSHOOT = 0.06
# A picture that would lose levels and keep fewer than half of the 256 is stretched instead.
_FEWEST_LEVELS = 128
# The range is read from a grid with this many samples a side, so its cost is fixed.
_GRID = 128
# Values converted at a time: a strip of floats this long stays in the processor's cache.
_STRIP = 1 << 16


def to_eight_bits(image: Array, region: Box | None = None) -> Array:
    """Converts (H, W) or (H, W, 3) pixels to uint8. Those outside `region` are left at 0."""
    black, white = value_range(image)
    pixels = np.zeros(image.shape, np.uint8)
    source, target = image, pixels
    if region is not None:
        left, top, right, bottom = np.clip(np.nan_to_num(region), 0, max(image.shape)).astype(int)
        window = np.s_[top : bottom + 2, left : right + 2]
        source, target = image[window], pixels[window]
    exact = np.result_type(image.dtype, np.float32)
    rows = max(1, _STRIP // max(1, source[:1].size))
    with np.errstate(all="ignore"):
        for start in range(0, len(source), rows):
            strip = np.subtract(source[start : start + rows], black, dtype=exact)
            strip *= 255 / (white - black)
            strip += 0.5
            np.clip(strip, 0, 255, out=strip)
            if image.dtype.kind == "f":
                strip[np.isnan(strip)] = 0
            target[start : start + rows] = strip
    return pixels


def value_range(image: Array) -> tuple[float, float]:
    """The values that become black and white."""
    down, across = (max(1, side // _GRID) for side in image.shape[:2])
    # A value counts only if its diagonal neighbour bears it out: hot and dead pixels do not.
    step = int(min(image.shape[:2]) > 1)
    other = image[step::down, step::across]
    one = image[::down, ::across][: other.shape[0], : other.shape[1]]
    one, other = one.ravel(), other.ravel()
    if image.dtype.kind == "f":
        finite = np.isfinite(one) & np.isfinite(other)
        one, other = one[finite], other[finite]
    if one.size == 0:
        return 0.0, 1.0
    low, high = sorted((float(np.maximum(one, other).min()), float(np.minimum(one, other).max())))
    for white in _WHITES:
        slack = _OVERSHOOT * white if image.dtype.kind == "f" and white <= 255 else 0
        if low >= -slack and high <= white + slack:
            levels = 255 * (high - low) / white
            if levels >= _FEWEST_LEVELS or _keeps_levels(one, low, high, levels):
                return 0.0, float(white)
            break
    return low, high if high > low else low + max(1.0, abs(low))


def _keeps_levels(values: Array, low: float, high: float, levels: float) -> bool:
    """Whether so many levels hold every distinct value, as they do for a dim 8-bit picture."""
    return len(np.unique(values[(values >= low) & (values <= high)])) <= levels * 1.01 + 1.5
