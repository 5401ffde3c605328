"""Scaling pixels of any type to 8 bits, one picture at a time or steadily through a video."""

from collections.abc import Iterable

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array, Box
from pdmcore.images.levels import Levels, Samples, find_levels

# Values converted at a time: a strip of floats this long stays in the processor's cache.
_STRIP = 1 << 16
# Samples a side with which each frame of a video is checked against the video's range.
_CHECK_GRID = 12
# A frame is lost to the video's range if more than this share of it lies outside.
_MOST_CLIPPED = 0.5
_CORE_TYPES = frozenset(map(np.dtype, (np.uint16, np.int16, np.float32, np.float64)))


def is_read_in_place(image: Array) -> bool:
    """Whether this is a deep picture that the core can read as it is."""
    is_picture = image.ndim == 2 or (image.ndim == 3 and image.shape[2] in (1, 3, 4))
    return is_picture and image.size > 0 and image.dtype in _CORE_TYPES


def without_alpha(image: Array) -> Array:
    """A view of the grey or colour values alone."""
    return image[..., :3] if image.ndim == 3 and image.shape[2] == 4 else image


class SteadyRange:
    """One black and one white for all the deep frames of a video, so that it does not flicker.

    They are those of `frames`, a few from all through a recording, or else those of the first
    frame that shows something. They widen only for a picture that would be mostly clipped.
    """

    def __init__(self, frames: Iterable[Array] = ()) -> None:
        sampled = [Samples.of(frame) for frame in frames]
        pictures = [samples for samples in sampled if samples.show_something()]
        found = [find_levels(samples) for samples in pictures or sampled]
        self._levels = _covering(found) if found else None
        self._settled = bool(found)

    def levels_for(self, frame: Array) -> Levels:
        """The levels with which to convert the next frame."""
        held = self._levels
        fits = held is not None and not _mostly_clipped(frame, held)
        if held is not None and fits and self._settled:
            return held
        samples = Samples.of(frame)
        if held is not None and self._settled:
            if samples.show_something():
                held = _covering([held, find_levels(samples)])
        else:
            self._settled = samples.show_something()
            if held is None or self._settled or not fits:
                held = find_levels(samples)
        self._levels = held
        return held


def to_eight_bits(
    image: Array, *, region: Box | None = None, steady: SteadyRange | None = None
) -> Array:
    """Converts (H, W) or (H, W, 3) pixels to uint8. NaN, and all outside `region`, become 0."""
    levels = steady.levels_for(image) if steady else find_levels(Samples.of(image))
    return scaled(image, levels, region=region)


def scaled(image: Array, levels: Levels, *, region: Box | None = None) -> Array:
    """`to_eight_bits` with known levels. The core reads a deep picture as the same bytes."""
    black, white = levels
    pixels = np.zeros(image.shape, np.uint8)
    source, target = image, pixels
    if region is not None:
        left, top, right, bottom = np.clip(np.nan_to_num(region), 0, max(image.shape)).astype(int)
        # The far edges are inclusive, and bilinear sampling reads one pixel past them.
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


def _covering(ranges: list[Levels]) -> Levels:
    return Levels(min(one.black for one in ranges), max(one.white for one in ranges))


def _mostly_clipped(frame: Array, levels: Levels) -> bool:
    if is_read_in_place(frame):
        return _core.share_outside(frame, *levels, _CHECK_GRID) > _MOST_CLIPPED
    down, across = (max(1, side // _CHECK_GRID) for side in frame.shape[:2])
    values = frame[::down, ::across]
    clipped = np.count_nonzero((values < levels.black) | (values > levels.white))
    return bool(clipped > _MOST_CLIPPED * values.size)
