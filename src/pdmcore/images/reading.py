"""Reading image files: their pixels, and what their headers say."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Self

from pdmcore._base.arrays import Array, PathLike
from pdmcore._base.files import existing
from pdmcore._base.warnings import warn
from pdmcore.errors import Error, FileError, FormatError
from pdmcore.images.decoders.base import Decoder, TooLargeError, check_size
from pdmcore.images.decoders.kinds import open_decoder
from pdmcore.images.levels import Levels, SteadyRange
from pdmcore.images.page import TRANSPOSED, Page


def read_image(path: PathLike, *, levels: Sequence[float] | None = None) -> Array:
    """Decodes an image file as a viewer shows it.

    The picture is turned by its EXIF or XMP orientation. Clear parts are laid on white, or on black
    if the object is nearly white itself. The first bytes give the format, so a misnamed file is
    read too. Of a TIFF or DICOM file with several pages, this reads the first. A picture may have
    175 million pixels.

    Args:
        path: The file.
        levels: (black, white), the values of a deep picture that become 0 and 255. They replace a
            DICOM file's own window. `as_pixels` describes the default.

    Returns:
        uint8 pixels, grey (H, W) or BGR (H, W, 3).
    """
    with ImageFile(path) as file:
        steady = None if levels is None else SteadyRange(given=Levels.given(levels))
        return file.page(0).shown(steady)


def image_size(path: PathLike) -> tuple[int, int]:
    """The (width, height) that `read_image` would give, from the file's header."""
    with ImageFile(path) as file:
        width, height = file.decoder.size
        return (height, width) if file.decoder.orientation in TRANSPOSED else (width, height)


def orientation(path: PathLike) -> int:
    """The EXIF orientation that `read_image` applies, from 1 (upright as stored) to 8.

    A HEIC file gives 1, since its decoder turns the pixels by itself.
    """
    with ImageFile(path) as file:
        return file.decoder.orientation


def pixel_spacing(path: PathLike) -> tuple[float, float] | None:
    """A pixel's (width, height) in millimetres if a DICOM file states them, or else None.

    A radiograph's spacing is corrected for the magnification that it states. Where the pixels are
    square, `Dataset.load` takes the spacing as the sample's scale.
    """
    with ImageFile(path) as file:
        return file.decoder.spacing


class ImageFile:
    """An open image file of one or more pages, for a `with` block. Its errors name the file."""

    decoder: Decoder

    def __init__(self, path: PathLike) -> None:
        self.path = existing(path)
        if not self.path.is_file():
            raise FileError(f"cannot read the image {path}: it is a folder, a pipe or a device")
        with ExitStack() as opened, self._naming_errors():
            self.decoder = open_decoder(opened.enter_context(self.path.open("rb")))
            check_size(*self.decoder.size)
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def count_pages(self) -> int:
        """How many pictures the file holds."""
        with self._naming_errors():
            return self.decoder.count_pages()

    def times(self) -> Array | None:
        """Each page's time in seconds from the first, if the file states them."""
        with self._naming_errors():
            return self.decoder.times()

    def warn_of_more_pages(self) -> None:
        """For a caller that will read only the first page."""
        if (pages := self.count_pages()) > 1:
            warn(f"{self.path} has {pages} pages, and only the first is read here: track reads all")

    def page(self, index: int) -> Page:
        """Decodes one picture."""
        with self._naming_errors():
            return self.decoder.page(index)

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except (Error, ImportError):
            raise
        except TooLargeError as error:
            raise FormatError(f"{self.path} is too large: {error}") from error
        except PermissionError as error:
            raise FileError(f"cannot read {self.path}: {error.strerror}") from error
        except Exception as error:
            # Given a damaged file, the decoders raise errors of nearly every type.
            reason = " ".join(str(error).split()) or "it is damaged"
            raise FormatError(f"cannot read the image {self.path}: {reason}") from error
