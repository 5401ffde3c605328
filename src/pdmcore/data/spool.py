"""Keeping pictures on disk, for those that come from a generator and may not all fit in memory."""

import tempfile
import weakref
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.files import writing
from pdmcore.images.levels import Levels
from pdmcore.io.pictures import StoredPicture


class Spool:
    """A temporary file of pixels. It goes when the last picture in it is no longer referred to."""

    def __init__(self) -> None:
        with writing(tempfile.gettempdir()):
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 (closed just below)
        weakref.finalize(self, self._file.close)
        self._size = 0

    def add(self, pixels: Array) -> "SpooledImage":
        """Appends a uint8 picture."""
        image = SpooledImage(self, offset=self._size, shape=pixels.shape)
        with writing(f"a picture to the temporary folder {tempfile.gettempdir()}"):
            np.ascontiguousarray(pixels).tofile(self._file)
        self._size += pixels.size
        return image

    def read(self, offset: int, shape: tuple[int, ...]) -> Array:
        """A copy of one picture. Mapping the file leaves threads no position to share."""
        return np.array(np.memmap(self._file, np.uint8, "r", offset=offset, shape=shape))


@dataclass(frozen=True)
class SpooledImage(StoredPicture):
    """One picture in a spool. It is pickled as its pixels."""

    spool: Spool
    offset: int
    shape: tuple[int, ...]

    def pixels(self, levels: Levels | None = None) -> Array:
        return self.spool.read(self.offset, self.shape)

    def __reduce__(self) -> tuple[Callable[..., Array], tuple[Array]]:
        return np.asarray, (self.pixels(),)
