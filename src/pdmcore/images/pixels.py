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
    """Converts an image to 8 bits, as training and fitting do.

    A uint8 array is passed through with no copy. A picture of any other type is called deep:

    - 10, 12, 14 or 16 bits, and floats in 0..1 or 0..255, are scaled by that range. So a picture
      gives the same pixels in every type.
    - A narrow or signed range, as in medical images, is stretched from its darkest value to its
      brightest.
    - Flat areas and lone pixels have no say in the range, so padding and hot pixels do no harm.
    - Highlights that are over four times as bright as the rest are compressed, and not clipped.
    - NaN becomes black, and an array's alpha is dropped.

    Args:
        image: An array of (H, W) or (H, W, 1, 3 or 4), a PIL image, a `Yuv` or a path.
        levels: (black, white), the values of a deep picture that become 0 and 255, in place of the
            rules above.
        region: (left, top, right, bottom). Only those pixels of a deep array are converted and the
            rest are 0, so that the cost does not grow with the frame.
        steady: Used within pdmcore, to give all the frames of a video one range.

    Returns:
        uint8 pixels, (H, W) or (H, W, 3 or 4). A PIL image or a file gives grey or BGR.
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
