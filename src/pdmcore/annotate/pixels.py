"""Pictures as the page shows them: a thumbnail, a preview of the whole, and tiles to zoom into."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from PIL import Image

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.annotate.videos import as_jpeg
from pdmcore.errors import MissingFileError
from pdmcore.images import as_pixels, encode_image, read_image

PREVIEW_SIDE = 2048
TILE_SIDE = 1024
_THUMBNAIL_SIDE = 160
_KEPT_PICTURES = 4  # decoded: the last, the open one, the next, and one with its contrast raised
_KEPT_THUMBNAILS = 5000  # of about 10 kB
_CLAHE_LIMIT = 3.0  # a usual one for radiographs


class Pixels:
    """Decodes each picture once, however many threads ask for it."""

    def __init__(self, levels: Sequence[float] | None = None) -> None:
        self.levels = levels
        self._decoders = ThreadPoolExecutor(2)
        self._decoding = lru_cache(_KEPT_PICTURES)(self._begin_decoding)
        self.thumbnail = lru_cache(_KEPT_THUMBNAILS)(self._thumbnail)

    def close(self) -> None:
        self._decoders.shutdown(cancel_futures=True)

    def whole(self, path: Path, *, enhanced: bool = False) -> Array:
        """What `read_image` gives; if `enhanced`, with its local contrast raised."""
        return self._decoding(path, enhanced).result()

    def preview(self, path: Path, *, enhanced: bool) -> bytes:
        return _encoded(reduced(self.whole(path, enhanced=enhanced), PREVIEW_SIDE))

    def tile(self, path: Path, column: int, row: int, *, enhanced: bool) -> bytes:
        left, top = column * TILE_SIDE, row * TILE_SIDE
        tile = self.whole(path, enhanced=enhanced)[top : top + TILE_SIDE, left : left + TILE_SIDE]
        if tile.size == 0:
            raise MissingFileError(f"the picture has no tile in column {column} and row {row}")
        return _encoded(tile)

    def _begin_decoding(self, path: Path, enhanced: bool) -> Future[Array]:
        return self._decoders.submit(
            _read_enhanced if enhanced else read_image, path, levels=self.levels
        )

    def _thumbnail(self, path: Path) -> bytes:
        return as_jpeg(read_reduced(path, _THUMBNAIL_SIDE, self.levels))


def reduced(image: Array, side: int) -> Array:
    """The picture, with its longer side at most `side`."""
    factor = side / max(image.shape[:2])
    if factor >= 1:
        return image
    width, height = (max(1, round(length * factor)) for length in image.shape[1::-1])
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)


def read_reduced(path: Path, side: int, levels: Sequence[float] | None) -> Array:
    """The same from a file. Most of a large JPEG need not be decoded for that."""
    # Any other file, and a damaged one, goes to the reader that knows it or names its fault.
    with (
        suppress(OSError, ValueError, SyntaxError, Image.DecompressionBombError),
        Image.open(path, formats=["JPEG"]) as photo,
    ):
        photo.draft(None, (side, side))
        return reduced(as_pixels(photo), side)
    return reduced(read_image(path, levels=levels), side)


def _read_enhanced(path: Path, *, levels: Sequence[float] | None) -> Array:
    image = read_image(path, levels=levels)
    equaliser = cv2.createCLAHE(_CLAHE_LIMIT)
    if image.ndim == 2:
        return equaliser.apply(image)
    brightness, *colours = cv2.split(cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb))
    return cv2.cvtColor(cv2.merge([equaliser.apply(brightness), *colours]), cv2.COLOR_YCrCb2BGR)


def _encoded(image: Array) -> bytes:
    # Grey pictures are the ones whose contrast gets stretched, which would show JPEG's blocks.
    return encode_image(image, ".png") if image.ndim == 2 else as_jpeg(image)
