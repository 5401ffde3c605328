"""A sample's picture, wherever it is kept: in a file, in memory, in a spool or within labels."""

import io
import os
from collections.abc import Iterable, Sized
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias, Union

from pdmcore._base.arrays import Array, ImageLike
from pdmcore.data.spool import Spool, SpooledImage
from pdmcore.errors import FormatError
from pdmcore.images import as_pixels, image_size


@dataclass(frozen=True)
class EmbeddedImage:
    """The contents of an image file that a label file holds. It is decoded on use."""

    contents: bytes = field(repr=False)
    where: str

    def pixels(self) -> Array:
        """Decodes the picture."""
        from PIL import Image

        try:
            with Image.open(io.BytesIO(self.contents)) as picture:
                return as_pixels(picture)
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            raise FormatError(f"{self.where}: the image within it cannot be read") from error


Picture: TypeAlias = Union[ImageLike, SpooledImage, EmbeddedImage]  # noqa: UP007 (one is a string)


def kept(images: Iterable[Picture | None]) -> list[Picture | None]:
    """The pictures as a set keeps them. Those of a generator go to disk one by one."""
    spool = None
    pictures: list[Picture | None] = []
    for image in images:
        if isinstance(image, str | os.PathLike):
            pictures.append(Path(image).absolute())
        elif image is None or isinstance(images, Sized):
            pictures.append(image)
        else:
            spool = spool or Spool()
            pictures.append(spool.add(pixels_of(image)))
    return pictures


def pixels_of(picture: Picture) -> Array:
    """The picture as uint8, (H, W) or (H, W, 3 or 4), in BGR order."""
    if isinstance(picture, SpooledImage | EmbeddedImage):
        return picture.pixels()
    return as_pixels(picture)


def size_of(picture: Picture) -> tuple[int, int]:
    """The picture's (width, height). A file is not decoded for this."""
    if isinstance(picture, Path):
        return image_size(picture)
    shape = picture.shape if isinstance(picture, SpooledImage) else pixels_of(picture).shape
    return shape[1], shape[0]
