"""What training keeps of each photo: a working-size crop of the object, and a thumbnail."""

from dataclasses import dataclass

import numpy as np

from pdmcore.arrays import Array
from pdmcore.dataset import Dataset
from pdmcore.errors import InputError
from pdmcore.opencv import cv2
from pdmcore.progress import progress_bar
from pdmcore.train.space import corners, longer_side

CONTEXT = 0.65
"""How much of the surroundings is kept on each side, as a share of the object's longer side."""

# All crops together aim at this many bytes, within limits on the object's size in pixels.
_CROP_BYTES = 400e6
_OBJECT_SIZES = (112, 512)
_THUMBNAIL_SIDE = 320
_MOST_THUMBNAILS = 200
_LEAST_OBJECT_SIZE = 4


@dataclass(frozen=True)
class Crop:
    """A reduced piece of a photo, whose pixel z lies at (z + ½) / zoom − ½ + `origin`."""

    grey: list[Array]  # each half the size of the last
    colour: list[Array]  # the same again, or nothing if colour is not wanted
    origin: complex
    zoom: float

    def locate(self, points: Array) -> Array:
        """Takes points from the photo into the crop."""
        return np.asarray((points - self.origin + (0.5 + 0.5j)) * self.zoom - (0.5 + 0.5j))


@dataclass(frozen=True)
class Thumbnail:
    """A whole photo, small, with the shapes (objects, points) that are labelled in it."""

    image: Array
    shapes: Array
    sample: int


def collect(
    data: Dataset, shapes: Array, colour: bool, progress: bool
) -> tuple[list[Crop], list[Thumbnail], Array]:
    """Decodes each image once. Also gives each object's size over its image's shorter side."""
    area = (1 + 2 * CONTEXT) ** 2 * (4 if colour else 1) * 4 / 3
    size = np.clip(np.sqrt(_CROP_BYTES / (len(data) * area)), *_OBJECT_SIZES)
    every = -(-len(data) // _MOST_THUMBNAILS)
    crops, thumbnails, shares = [], [], []
    for index in progress_bar(range(len(data)), "reading images", progress):
        path = data.image_paths[index]
        if index == 0 or path is None or path != data.image_paths[index - 1]:
            image = data.image(index)
        side = float(longer_side(shapes[index]))
        low, high = corners(shapes[index])
        height, width = image.shape[:2]
        if high.real < 0 or high.imag < 0 or low.real >= width or low.imag >= height:
            raise InputError(f"the points of {data.describe(index)} all lie outside its image")
        if side < _LEAST_OBJECT_SIZE:
            raise InputError(
                f"the points of {data.describe(index)} span {side:.2g} pixels: they must be in "
                "pixels, not in fractions of the image or in millimetres"
            )
        margin = CONTEXT * side + 2
        left, top = max(0, int(low.real - margin)), max(0, int(low.imag - margin))
        piece = image[top : int(high.imag + margin) + 1, left : int(high.real + margin) + 1]
        zoom = min(1.0, size / side)
        levels = [_reduced(piece, zoom, colour)]
        while min(levels[-1].shape[:2]) >= 32:
            levels.append(_reduced(levels[-1], 0.5, colour))
        grey = [_reduced(level, 1, colour=False) for level in levels] if colour else levels
        crops.append(Crop(grey, levels if colour else [], complex(left, top), zoom))
        shares.append(side / min(width, height))
        if index % every == 0:
            zoom = min(1.0, _THUMBNAIL_SIDE / max(width, height))
            same = (
                [i for i, other in enumerate(data.image_paths) if other == path]
                if path
                else [index]
            )
            thumbnails.append(Thumbnail(_reduced(image, zoom, colour), shapes[same] * zoom, index))
    return crops, thumbnails, np.array(shares)


def _reduced(image: Array, zoom: float, colour: bool) -> Array:
    pixels = np.array(image if image.ndim == 2 else image[..., :3], order="C")
    if zoom < 1:
        if (thinnest := min(pixels.shape[:2])) * zoom < 1:
            spare = int(1 / zoom) + 1 - thinnest
            pixels = cv2.copyMakeBorder(pixels, 0, spare, 0, spare, cv2.BORDER_REPLICATE)
        pixels = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    if pixels.ndim == 2:
        return np.dstack([pixels] * 3) if colour else pixels
    return pixels if colour else cv2.transform(pixels, np.array([[0.25, 0.5, 0.25]]))
