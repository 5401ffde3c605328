"""Preparing a photo for labelling, and looking at part of it at a chosen scale."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pdmcore._base.arrays import Array, ImageLike
from pdmcore._base.opencv import cv2
from pdmcore.errors import InputError, LabelError
from pdmcore.images import as_pixels

Channels = Literal["bgr", "rgb"]
_GREY_SPREAD = 3  # levels between a pixel's channels that compression leaves in a grey photo
_LONGEST_STEP = 1.5  # pixels between samples; a longer one would alias


def colour_photo(image: ImageLike, channels: Channels = "bgr") -> Array:
    """`image` as contiguous BGR uint8 (height, width, 3). A grey one raises `LabelError`.

    `channels` is the order of an array's colours; files and PIL images know their own.
    """
    if channels not in ("bgr", "rgb"):
        raise InputError(f"channels must be 'bgr' or 'rgb', not {channels!r}")
    pixels = as_pixels(image)
    step = max(1, min(pixels.shape[:2]) // 64)
    sample = pixels[::step, ::step].astype(np.int16)
    if pixels.ndim == 2 or np.abs(np.diff(sample[..., :3])).max() <= _GREY_SPREAD:
        raise LabelError("the photo is grey, and skin is found by its colour")
    swapped = channels == "rgb" and isinstance(image, np.ndarray)
    return np.ascontiguousarray(pixels[..., 2::-1] if swapped else pixels[..., :3])


@dataclass(frozen=True)
class View:
    """Resampled `pixels` of a photo, and the affine `matrix` (2, 3) from them back to it."""

    pixels: Array
    matrix: Array

    @classmethod
    def of(cls, photo: Array, matrix: Array, size: tuple[int, int]) -> "View":
        """Resamples `photo` to `size` (width, height) without aliasing; its edge is repeated."""
        source, local = photo, matrix
        while np.linalg.norm(local[:, 0]) > _LONGEST_STEP and min(source.shape[:2]) >= 4:
            source = _halved(source)
            local = (local - [[0, 0, 0.5], [0, 0, 0.5]]) / 2
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        pixels = cv2.warpAffine(source, local, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return cls(pixels, matrix)

    @classmethod
    def window(cls, photo: Array, low: Array, high: Array, step: float) -> "View":
        """The part of `photo` between two corners (x, y), one sample every `step` pixels."""
        low = np.maximum(low, (step - 1) / 2)
        high = np.minimum(high, np.array(photo.shape[1::-1]) - 1)
        width, height = np.maximum((high - low) // step + 1, 1).astype(int).tolist()
        return cls.of(photo, np.column_stack([step * np.eye(2), low]), (width, height))

    @classmethod
    def thumbnail(cls, photo: Array, side: int) -> "View":
        """The whole photo, reduced if its longer side is above `side` pixels."""
        return Pyramid(photo).thumbnail(side)

    @property
    def step(self) -> float:
        """The photo's pixels between two samples."""
        return float(np.linalg.norm(self.matrix[:, 0]))

    def to_photo(self, points: Array) -> Array:
        """Points (..., 2) of this view, in the photo."""
        return np.asarray(points @ self.matrix[:, :2].T + self.matrix[:, 2])

    def from_photo(self, points: Array) -> Array:
        """Points (..., 2) of the photo, in this view."""
        return np.asarray((points - self.matrix[:, 2]) @ np.linalg.inv(self.matrix[:, :2]).T)


class Pyramid:
    """A photo of which several reduced views are wanted. It is halved only once for them all."""

    def __init__(self, photo: Array) -> None:
        self._levels = [photo]

    def window(self, low: Array, high: Array, step: float) -> View:
        """As `View.window`."""
        level = 0
        while step / 2**level > _LONGEST_STEP and min(self._levels[level].shape[:2]) >= 4:
            level += 1
            if level == len(self._levels):
                self._levels.append(_halved(self._levels[-1]))
        size = 2**level
        first = (size - 1) / 2  # where the level's first pixel lies in the photo
        low, high = (low - first) / size, (high - first) / size
        view = View.window(self._levels[level], low, high, step / size)
        return View(view.pixels, size * view.matrix + (0, 0, first))

    def thumbnail(self, side: int) -> View:
        """The whole photo, reduced if its longer side is above `side` pixels."""
        step = max(1.0, max(self._levels[0].shape[:2]) / side)
        return self.window(np.zeros(2), np.full(2, np.inf), step)


def _halved(image: Array) -> Array:
    even = image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2]
    return cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def sample(image: Array, points: Array) -> Array:
    """Bilinear values of `image` at `points` (rows, columns, 2), as float32."""
    where = points.astype(np.float32)
    values = cv2.remap(
        image, where[..., 0], where[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )
    return values.astype(np.float32)
