"""A sample's picture, wherever it is kept: in a file, in memory, in a spool or within labels."""

import os
from collections.abc import Iterable, Sized
from pathlib import Path
from typing import TypeAlias, Union

from pdmcore._base.arrays import Array, ImageLike
from pdmcore.data.spool import Spool, SpooledImage
from pdmcore.images import as_pixels, image_size
from pdmcore.images.levels import Levels
from pdmcore.io.pictures import StoredPicture

Picture: TypeAlias = Union[ImageLike, StoredPicture]  # noqa: UP007 (one is a string)


def kept(images: Iterable[Picture | None], levels: Levels | None) -> list[Picture | None]:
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
            pictures.append(spool.add(pixels_of(image, levels)))
    return pictures


def pixels_of(picture: Picture, levels: Levels | None = None) -> Array:
    """The picture as uint8, (H, W) or (H, W, 3 or 4), in BGR order."""
    if isinstance(picture, StoredPicture):
        return picture.pixels(levels)
    return as_pixels(picture, levels=levels and levels[:2])


def size_of(picture: Picture) -> tuple[int, int]:
    """The picture's (width, height). A file is not decoded for this."""
    if isinstance(picture, Path):
        return image_size(picture)
    shape = picture.shape if isinstance(picture, SpooledImage) else pixels_of(picture).shape
    return shape[1], shape[0]
