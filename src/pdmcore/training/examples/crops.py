"""What training keeps of each photo: a working-size crop of the object, and a thumbnail."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pdmcore._base.arrays import Array, ImageLike, PathLike
from pdmcore._base.opencv import cv2
from pdmcore.data.dataset import Dataset
from pdmcore.data.signatures import Signature
from pdmcore.errors import InputError
from pdmcore.images import as_pixels, list_images
from pdmcore.training.states import corners, longer_side
from pdmcore.training.workers import Workers

CONTEXT = 0.65
"""How much of the surroundings is kept on each side, as a share of the object's longer side."""

HALF_PIXEL = 0.5 + 0.5j
"""From a pixel's corner to its centre. Resizing keeps corners in place, and points are centres."""

GREY_WEIGHTS = np.array([[0.25, 0.5, 0.25]])
"""The shares of blue, green and red in a grey level, as the core takes them."""

_CROP_BYTES = 400e6  # what all crops together aim at
_OBJECT_SIZE_RANGE = (112, 512)  # pixels across an object, whatever the bytes then come to
_PYRAMID_GROWTH = 4 / 3  # a pyramid's pixels, over those of its first level
_SMALLEST_HALVED = 32  # pixels on the shorter side of a pyramid level that is halved again
_THUMBNAIL_SIDE = 320  # pixels
_MOST_THUMBNAILS = 400
_MOST_BACKGROUND_BYTES = 2_500_000_000
_WEIGHED_BACKGROUNDS = 100  # whose mean size tells how many will fit
_LEAST_OBJECT_SIZE = 4  # pixels; smaller labels are surely in another unit
_LEAST_COLOUR = 8  # grey levels between channels, above what JPEG adds to a grey photo


@dataclass(frozen=True, kw_only=True)
class Crop:
    """A reduced piece of a photo, which begins at the photo's pixel `origin`."""

    grey: list[Array]  # each half the size of the last
    colour: list[Array]  # the same again, or nothing if colour is not wanted
    origin: complex
    zoom: float

    def locate(self, points: Array) -> Array:
        """Takes points from the photo into the crop."""
        return np.asarray((points - self.origin + HALF_PIXEL) * self.zoom - HALF_PIXEL)

    def shows_colour(self) -> bool:
        """Whether colour was kept, and the photo has some."""
        return bool(self.colour) and np.ptp(self.colour[-1], axis=2).max() > _LEAST_COLOUR


@dataclass(frozen=True)
class Thumbnail:
    """A whole photo, small, with the shapes (objects, points) that are labelled in it."""

    image: Array
    shapes: Array


@dataclass(frozen=True, kw_only=True)
class Photos:
    """What is kept of a Dataset's photos."""

    crops: list[Crop]  # one for each sample
    signatures: list[Signature]  # one for each sample
    sizes: Array  # (samples, 2) the width and height of each sample's photo
    thumbnails: list[Thumbnail]  # of some photos, evenly spaced


@dataclass(frozen=True, kw_only=True)
class _Kept:
    """What is kept for one sample."""

    crop: Crop
    signature: Signature
    size: tuple[int, ...]
    thumbnail: Thumbnail | None


def read_photos(
    data: Dataset, shapes: Array, *, colour: bool, whole: bool, workers: Workers
) -> Photos:
    """Decodes each image once. `shapes` are the labels, with no point missing.

    With `whole`, a crop is its whole photo.
    """
    object_size = _working_size(len(data), colour)
    thumbnail_stride = math.ceil(len(data) / _MOST_THUMBNAILS)

    def read(samples: list[int]) -> dict[int, _Kept]:
        image = data.image(samples[0])
        kept = {}
        for index in samples:
            _check_placement(shapes[index], image, data.describe(index))
            has_thumbnail = index % thumbnail_stride == 0
            kept[index] = _Kept(
                crop=_crop(image, shapes[index], object_size, colour, whole),
                signature=Signature.of(image, data.shapes[index]),
                size=image.shape[1::-1],
                thumbnail=_thumbnail(image, shapes[samples], colour) if has_thumbnail else None,
            )
        return kept

    by_sample: dict[int, _Kept] = {}
    for of_photo in workers.map(read, samples_by_photo(data), "reading images"):
        by_sample |= of_photo
    kept = [by_sample[index] for index in range(len(data))]
    return Photos(
        crops=[each.crop for each in kept],
        signatures=[each.signature for each in kept],
        sizes=np.array([each.size for each in kept]),
        thumbnails=[each.thumbnail for each in kept if each.thumbnail is not None],
    )


def read_backgrounds(
    given: PathLike | Iterable[ImageLike], *, colour: bool, workers: Workers
) -> list[Array]:
    """Thumbnails of a user's pictures with no object: a folder, or a list of folders or images."""
    pictures: list[ImageLike] = []
    for one in [given] if isinstance(given, str | os.PathLike) else given:
        is_folder = isinstance(one, str | os.PathLike) and Path(one).is_dir()
        pictures += list_images(str(one)) if is_folder else [one]
    if not pictures:
        raise InputError("backgrounds= holds no pictures")

    def thumbnail(picture: ImageLike) -> Array:
        return _thumbnail(as_pixels(picture), np.zeros(0), colour).image

    def evenly_spaced(most: int) -> list[Array]:
        count = min(len(pictures), most)
        return workers.map(
            thumbnail, [pictures[at * len(pictures) // count] for at in range(count)]
        )

    usual_bytes = np.mean([one.nbytes for one in evenly_spaced(_WEIGHED_BACKGROUNDS)])
    return evenly_spaced(int(_MOST_BACKGROUND_BYTES / usual_bytes))


def with_channels_of(other: Array, image: Array) -> Array:
    """The image, grey or in colour as the other is."""
    return image if image.ndim == other.ndim else _reduced(image, 1, colour=other.ndim == 3)


def samples_by_photo(data: Dataset) -> list[list[int]]:
    """For each image, the samples that are labelled in it."""
    by_photo: dict[object, list[int]] = {}
    for sample in range(len(data)):
        by_photo.setdefault(data.picture_key(sample), []).append(sample)
    return list(by_photo.values())


def _working_size(n_samples: int, colour: bool) -> float:
    """The most pixels across an object that its crop keeps."""
    planes = 4 if colour else 1
    bytes_per_object_pixel = (1 + 2 * CONTEXT) ** 2 * planes * _PYRAMID_GROWTH
    size = np.sqrt(_CROP_BYTES / (n_samples * bytes_per_object_pixel))
    return float(np.clip(size, *_OBJECT_SIZE_RANGE))


def _check_placement(shape: Array, image: Array, name: str) -> None:
    low, high = corners(shape)
    height, width = image.shape[:2]
    if high.real < 0 or high.imag < 0 or low.real >= width or low.imag >= height:
        raise InputError(f"the points of {name} all lie outside its image")
    side = float(longer_side(shape))
    if side < _LEAST_OBJECT_SIZE:
        raise InputError(
            f"the points of {name} span {side:.2g} pixels: they must be in "
            "pixels, not in fractions of the image or in millimetres"
        )


def _crop(image: Array, shape: Array, object_size: float, colour: bool, whole: bool) -> Crop:
    low, high = corners(shape)
    side = max(image.shape[:2]) if whole else float(longer_side(shape))
    margin = (side if whole else CONTEXT * side) + 2
    left = max(0, int(low.real - margin))
    top = max(0, int(low.imag - margin))
    piece = image[top : int(high.imag + margin) + 1, left : int(high.real + margin) + 1]
    zoom = min(1.0, object_size / side)
    has_colour = colour and image.ndim == 3
    levels = [_reduced(piece, zoom, has_colour)]
    while min(levels[-1].shape[:2]) >= _SMALLEST_HALVED:
        levels.append(_reduced(levels[-1], 0.5, has_colour))
    # A grey photo's three channels are views of its one, and take no memory.
    channels = [np.broadcast_to(np.atleast_3d(one), (*one.shape[:2], 3)) for one in levels]
    return Crop(
        grey=[_reduced(level, 1, colour=False) for level in levels] if has_colour else levels,
        colour=channels if colour else [],
        origin=complex(left, top),
        zoom=zoom,
    )


def _thumbnail(image: Array, shapes: Array, colour: bool) -> Thumbnail:
    zoom = min(1.0, _THUMBNAIL_SIDE / max(image.shape[:2]))
    return Thumbnail(_reduced(image, zoom, colour), shapes * zoom)


def _reduced(image: Array, zoom: float, colour: bool) -> Array:
    """A copy of the image at `zoom` times its size, with three channels or with one."""
    pixels = np.array(image if image.ndim == 2 else image[..., :3], order="C")
    if zoom < 1:
        thinnest = min(pixels.shape[:2])
        if thinnest * zoom < 1:
            spare = int(1 / zoom) + 1 - thinnest
            pixels = cv2.copyMakeBorder(pixels, 0, spare, 0, spare, cv2.BORDER_REPLICATE)
        pixels = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    if pixels.ndim == 2:
        return np.dstack([pixels] * 3) if colour else pixels
    return pixels if colour else cv2.transform(pixels, GREY_WEIGHTS)
