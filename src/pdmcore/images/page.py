"""A decoded picture, and how it becomes what a viewer shows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.images.depth import to_eight_bits
from pdmcore.images.levels import SteadyRange

# The EXIF orientations under which rows become columns.
TRANSPOSED = (5, 6, 7, 8)
# The orientations that flip a picture from left to right, after any transposing.
_FLIPPED_ACROSS = (2, 3, 6, 7)
# The orientations that flip a picture from top to bottom, after any transposing.
_FLIPPED_DOWN = (3, 4, 7, 8)
# An object whose mean level is above this would be lost on white, so it is put on black.
_NEARLY_WHITE = 215


@dataclass(frozen=True)
class Page:
    """One picture of a file, at the depth and the way up that the file stores it."""

    colour: Array  # (H, W) grey or (H, W, 3) BGR
    alpha: Array | None = None  # (H, W); opaque is the type's largest value, or 1 for floats
    premultiplied: bool = False
    windowed: Array | None = None  # the 8 bits that the file itself asks for
    white_is_zero: bool = False
    orientation: int = 1

    @classmethod
    def from_rgb(cls, pixels: Array, orientation: int = 1) -> Self:
        """From grey or RGB pixels, with or without a last channel of alpha."""
        pixels = np.atleast_3d(pixels)
        channels = pixels.shape[2]
        colour = pixels[..., 2::-1] if channels >= 3 else pixels[..., 0]
        alpha = pixels[..., -1] if channels in (2, 4) else None
        return cls(colour, alpha, orientation=orientation)

    @property
    def is_deep(self) -> bool:
        """Whether the pixels need levels to become 8 bits."""
        return bool(self.colour.dtype != np.uint8) and self.windowed is None

    def shown(self, steady: SteadyRange | None = None) -> Array:
        """Upright, opaque, contiguous uint8 pixels: grey (H, W) or BGR (H, W, 3)."""
        pixels = self.colour
        if self.windowed is not None and not (steady and steady.given):
            pixels = self.windowed
        if pixels.dtype != np.uint8:
            pixels = to_eight_bits(pixels, steady=steady)
        if self.white_is_zero:
            pixels = 255 - pixels
        if self.alpha is not None:
            pixels = _on_backdrop(pixels, self.alpha, self.premultiplied)
        return np.require(upright(pixels, self.orientation), requirements=["C", "W"])


def upright(pixels: Array, orientation: int) -> Array:
    """A view of stored pixels, turned as an EXIF orientation (1 to 8) asks."""
    if orientation in TRANSPOSED:
        pixels = pixels.swapaxes(0, 1)
    if orientation in _FLIPPED_ACROSS:
        pixels = pixels[:, ::-1]
    if orientation in _FLIPPED_DOWN:
        pixels = pixels[::-1]
    return pixels


def _on_backdrop(pixels: Array, alpha: Array, premultiplied: bool) -> Array:
    """Lays a picture with clear parts on white, or on black if it is nearly white itself."""
    opaque = np.iinfo(alpha.dtype).max if alpha.dtype.kind in "iu" else 1
    # Some programs write an alpha channel and never fill it in.
    if alpha.min() == alpha.max():
        return pixels
    opacity = np.clip(np.nan_to_num(alpha.astype(np.float32)) / opaque, 0, 1)
    if pixels.ndim == 3:
        opacity = opacity[..., None]
    visible = pixels if premultiplied else pixels * opacity
    backdrop = 0 if visible.mean() > _NEARLY_WHITE * opacity.mean() else 255
    blended: Array = visible + backdrop * (1 - opacity)
    return np.clip(blended + 0.5, 0, 255).astype(np.uint8)
