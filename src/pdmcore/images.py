"""Images in and out, and the one conversion to 8-bit pixels that training and fitting share.

Converting an array imports nothing but NumPy; Pillow and OpenCV load when a file is touched.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pdmcore.arrays import Array, Box, PathLike
from pdmcore.depth import to_eight_bits
from pdmcore.errors import Error, FileError, FormatError, InputError, InputTypeError
from pdmcore.files import whole_file
from pdmcore.io.limits import MAX_IMAGE_PIXELS, existing

if TYPE_CHECKING:
    from PIL.Image import Image

IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp", ".avif", ".jp2"),
    *(".ppm", ".pgm", ".pbm", ".pnm", ".gif"),
)
_EXIF_ORIENTATION = 0x0112


def as_pixels(image: Any, *, region: Box | None = None) -> Array:
    """Gives uint8 pixels, (H, W) or (H, W, 3 or 4), for an array, a PIL image or a path.

    A uint8 array is passed through with no copy. Other arrays are scaled as `pdmcore.depth`
    describes; with `region` (left, top, right, bottom), only those pixels are converted and the
    rest are 0, so that the cost does not grow with the frame. PIL images and files come as BGR.
    """
    if not isinstance(image, np.ndarray):
        if isinstance(image, str | os.PathLike):
            return read_image(image)
        if hasattr(image, "getexif"):
            return _from_pillow(image)
        if not hasattr(image, "__array__"):
            raise InputTypeError(
                f"an image must be an array, a PIL image or a path, not {type(image).__name__}"
                + (" (cv2.imread gives None for a file it cannot read)" if image is None else "")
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
    return to_eight_bits(pixels[..., :3] if pixels.ndim == 3 else pixels, region)


def read_image(path: PathLike) -> Array:
    """Decodes a file to uint8 grey (H, W) or BGR (H, W, 3), turned as a viewer shows it."""
    with _opened(path) as picture:
        if len(picture.getbands()) == 1 or not _is_deep(picture):
            return _from_pillow(picture)
        # Pillow keeps only the top byte of 16-bit colour, which leaves 12-bit data 16 levels.
        from pdmcore.opencv import cv2

        deep = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR)
        if deep is None:
            raise ValueError("it is cut off or damaged")
        return as_pixels(deep)


def image_size(path: PathLike) -> tuple[int, int]:
    """The (width, height) that `read_image` would give, from the file's header."""
    with _opened(path) as picture:
        width, height = picture.size
        # Pillow reports a TIFF's size already turned, and decodes a whole PNG to look for EXIF.
        turned = "exif" in picture.info and picture.getexif().get(_EXIF_ORIENTATION) in (5, 6, 7, 8)
        return (height, width) if turned else (width, height)


def encode_image(image: Any, suffix: str) -> bytes:
    """The contents of an image file of the kind that `suffix` names."""
    from pdmcore.opencv import cv2

    if not cv2.haveImageWriter(f"image{suffix}"):
        raise InputError(f"cannot write an image as '{suffix}': use .png or .jpg")
    done, encoded = cv2.imencode(suffix, np.ascontiguousarray(as_pixels(image)))
    if not done:
        raise FileError(f"cannot encode this image as '{suffix}': use .png")
    return encoded.tobytes()


def write_image(path: PathLike, image: Any) -> None:
    """Writes a grey, BGR or BGRA image, whole or not at all, in the format of the suffix."""
    contents = encode_image(image, Path(path).suffix)
    with whole_file(path) as draft:
        draft.write_bytes(contents)


def natural_key(name: PathLike) -> list[str | int]:
    """A sort key under which frame2 comes before frame10."""
    pieces = re.split(r"([0-9]{1,50})", os.fspath(name).casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def list_files(folder: PathLike, suffixes: tuple[str, ...]) -> list[Path]:
    """The files with these suffixes, in any letter case, in natural order; none that are hidden."""
    if not existing(folder).is_dir():
        raise FileError(f"{folder} is not a folder")
    names = [
        entry.name
        for entry in os.scandir(folder)
        if entry.name.lower().endswith(suffixes)
        and not entry.name.startswith(".")
        and entry.is_file()
    ]
    return [Path(folder, name) for name in sorted(sorted(names), key=natural_key)]


def list_images(folder: PathLike) -> list[Path]:
    """The images in a folder, in natural order. Other files and hidden ones are passed over."""
    return list_files(folder, IMAGE_SUFFIXES)


@contextmanager
def _opened(path: PathLike) -> Iterator["Image"]:
    from PIL import Image, UnidentifiedImageError

    too_large = f"{path} is too large: an image may have {MAX_IMAGE_PIXELS:,} pixels"
    try:
        with Image.open(existing(path)) as picture:
            if picture.width * picture.height > MAX_IMAGE_PIXELS:
                raise FormatError(too_large)
            yield picture
    except Error:
        raise
    except Image.DecompressionBombError as error:
        raise FormatError(too_large) from error
    except UnidentifiedImageError as error:
        raise FormatError(f"{path} is not an image, or is damaged") from error
    except (PermissionError, IsADirectoryError) as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise FormatError(f"cannot read the image {path}: {error}") from error


def _is_deep(picture: Any) -> bool:
    layouts = " ".join(str(tile[3]) for tile in picture.tile[:1])
    return re.search(r";16[BLN]", layouts) is not None


def _from_pillow(picture: "Image") -> Array:
    from PIL import ImageOps

    picture.load()
    if picture.getexif().get(_EXIF_ORIENTATION, 1) != 1:
        picture = ImageOps.exif_transpose(picture)
    if picture.mode in ("1", "LA"):
        picture = picture.convert("L")
    if picture.mode[0] in "IF" or picture.mode == "L":
        return as_pixels(np.array(picture))
    if picture.mode != "RGB":
        picture = picture.convert("RGBA").convert("RGB")
    pixels = np.frombuffer(bytearray(picture.tobytes("raw", "BGR")), np.uint8)
    return pixels.reshape(picture.height, picture.width, 3)
