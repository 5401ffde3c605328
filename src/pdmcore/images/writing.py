"""Writing image files."""

from pathlib import Path

import numpy as np

from pdmcore._base.arrays import ImageLike, PathLike
from pdmcore._base.files import write_file
from pdmcore.errors import FileError, InputError
from pdmcore.images.pixels import as_pixels


def check_writable(suffix: str) -> None:
    """Raises unless images can be written in the format that `suffix` names."""
    from pdmcore._base.opencv import cv2

    # OpenCV crashes on text that is not valid Unicode.
    if not suffix.isascii() or not cv2.haveImageWriter(f"image{suffix}"):
        raise InputError(f"cannot write an image as {suffix!r}: use .png or .jpg")


def encode_image(image: ImageLike, suffix: str) -> bytes:
    """The contents of an image file of the kind that `suffix` names."""
    from pdmcore._base.opencv import cv2

    check_writable(suffix)
    pixels = np.ascontiguousarray(as_pixels(image))
    try:
        done, encoded = cv2.imencode(suffix, pixels)
    except cv2.error:
        done = False
    if not done:
        raise FileError(f"cannot encode this image as {suffix!r}: use .png")
    return encoded.tobytes()


def write_image(path: PathLike, image: ImageLike) -> None:
    """Writes an image in the format of the suffix, such as `.png` or `.jpg`.

    The image is first made 8-bit grey, BGR or BGRA by `as_pixels`. The file is written whole or not
    at all, and replaces one that is there already.
    """
    write_file(path, encode_image(image, Path(path).suffix))
