"""Scaling pixels of any type to 8 bits."""

import numpy as np

from pdmcore._base.arrays import Array, Box
from pdmcore.images.levels import CORE_TYPES, Levels, SteadyRange, find_levels

# Values converted at a time: a strip of floats this long stays in the processor's cache.
_STRIP = 1 << 16
# The level that a knee becomes. The bulk and the highlights both keep enough to be fitted.
_KNEE_LEVEL = 160


def is_read_in_place(image: Array) -> bool:
    """Whether this is a deep picture that the core can read as it is."""
    is_picture = image.ndim == 2 or (image.ndim == 3 and image.shape[2] in (1, 3, 4))
    return is_picture and image.size > 0 and image.dtype in CORE_TYPES


def without_alpha(image: Array) -> Array:
    """A view of the grey or colour values alone."""
    return image[..., :3] if image.ndim == 3 and image.shape[2] == 4 else image


def to_eight_bits(
    image: Array, *, region: Box | None = None, steady: SteadyRange | None = None
) -> Array:
    """Converts (H, W) or (H, W, 3) pixels to uint8. NaN, and all outside `region`, become 0."""
    if region is None:
        return scaled(image, steady.levels_for(image) if steady else find_levels(image))
    left, top, right, bottom = np.clip(np.nan_to_num(region), 0, max(image.shape)).astype(int)
    # The far edges are inclusive, and bilinear sampling reads one pixel past them.
    window = np.s_[top : bottom + 2, left : right + 2]
    pixels = np.zeros(image.shape, np.uint8)
    if pixels[window].size:
        pixels[window] = to_eight_bits(image[window], steady=steady)
    return pixels


def scaled(image: Array, levels: Levels) -> Array:
    """`to_eight_bits` with known levels. The core reads a deep picture as the same bytes."""
    black, white, knee = levels
    pixels = np.empty(image.shape, np.uint8)
    exact = np.result_type(image.dtype, np.float32)
    rows = max(1, _STRIP // max(1, image[:1].size))
    with np.errstate(all="ignore"):
        for start in range(0, len(image), rows):
            strip = np.subtract(image[start : start + rows], black, dtype=exact)
            if knee is None:
                strip *= 255 / (white - black)
            else:
                strip = np.interp(strip, (0, knee - black, white - black), (0, _KNEE_LEVEL, 255))
            strip += 0.5
            np.clip(strip, 0, 255, out=strip)
            if image.dtype.kind == "f":
                strip[np.isnan(strip)] = 0
            pixels[start : start + rows] = strip
    return pixels
