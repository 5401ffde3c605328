"""The one conversion to 8-bit pixels, which training and fitting share.

Converting an array imports nothing but NumPy. A decoder loads when a file needs it.
"""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

import numpy as np

from pdmcore._base.arrays import Array, Box, ImageLike
from pdmcore.errors import InputError, InputTypeError
from pdmcore.images.depth import to_eight_bits, without_alpha
from pdmcore.images.levels import Levels, SteadyRange
from pdmcore.images.reading import ImageFile

if TYPE_CHECKING:
    from PIL.Image import Image


def as_pixels(
    image: ImageLike,
    *,
    levels: Sequence[float] | None = None,
    region: Box | None = None,
    steady: SteadyRange | None = None,
) -> Array:
    """Gives uint8 pixels, (H, W) or (H, W, 3 or 4), for an array, a PIL image or a path.

    A uint8 array is passed through with no copy. PIL images and files come as grey or BGR.

    Args:
        levels: the values of a deep picture that become black and white, in place of its own.
        region: (left, top, right, bottom). Only those pixels of an array are converted and the
            rest are 0, so that the cost does not grow with the frame.
        steady: the range that the frames of one video share.
    """
    if levels is not None:
        steady = SteadyRange(given=Levels.given(levels))
    if not isinstance(image, np.ndarray):
        if isinstance(image, str | os.PathLike):
            with ImageFile(image) as file:
                return file.page(0).shown(steady)
        if hasattr(image, "getexif"):
            return _from_pillow(cast("Image", image), steady)
        if not hasattr(image, "__array__"):
            hint = " (cv2.imread gives None for a file it cannot read)" if image is None else ""
            given = type(image).__name__
            raise InputTypeError(
                f"an image must be an array, a PIL image or a path, not {given}{hint}"
            )
        image = np.asarray(image)
    pixels: Array = image[..., 0] if image.ndim == 3 and image.shape[2] == 1 else image
    if pixels.size == 0 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,), (4,)):
        raise InputError(
            f"an image must be (height, width) or (height, width, 1, 3 or 4), and not empty; "
            f"this one has the shape {image.shape}"
        )
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype.kind not in "buif":
        raise InputTypeError(f"pixels must be integers or floats, not {pixels.dtype}")
    return to_eight_bits(without_alpha(pixels), region=region, steady=steady)


def _from_pillow(picture: "Image", steady: SteadyRange | None) -> Array:
    from pdmcore.images.decoders.pillow import page_of

    # Pillow garbles some turned or deep TIFFs, so one that it has not yet loaded is read here.
    name = getattr(picture, "filename", None)
    if picture.format == "TIFF" and name and getattr(picture, "tile", None) and not picture.tell():
        return as_pixels(name, steady=steady)
    return page_of(picture).shown(steady)
