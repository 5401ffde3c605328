"""What every decoder offers."""

from abc import ABC, abstractmethod

from pdmcore._base.arrays import Array
from pdmcore.images.page import Page

# This many BGR pixels take half a gigabyte. Pillow refuses at about the same size.
MAX_IMAGE_PIXELS = 175_000_000
MAX_PAGES = 10_000_000  # nearly four days at 30 a second


class TooLargeError(ValueError):
    """A header that states more pixels or pages than a file may have."""


class Decoder(ABC):
    """Made from an open file, of which it reads only the header until a page is asked for."""

    size: tuple[int, int]  # the first page's width and height, as stored
    orientation: int = 1  # the first page's, as in EXIF
    spacing: tuple[float, float] | None = None  # a pixel's width and height, in millimetres

    @abstractmethod
    def page(self, index: int) -> Page:
        """Decodes one picture."""

    def count_pages(self) -> int:
        """How many pictures the file holds."""
        return 1

    def times(self) -> Array | None:
        """Each page's time in seconds from the first, if the file states them."""
        return None

    def is_cut_off(self) -> bool:
        """Whether the file refers to pages past those that it holds."""
        return False


def valid_orientation(value: object) -> int:
    """An orientation tag's value. Viewers take one that is absent or out of range as upright."""
    return int(value) if isinstance(value, int) and 1 <= value <= 8 else 1


def check_size(width: int, height: int) -> None:
    """Raises before a picture that is too large is decoded."""
    if width * height > MAX_IMAGE_PIXELS:
        raise TooLargeError(f"an image may have {MAX_IMAGE_PIXELS:,} pixels")


def checked_count(pages: int) -> int:
    """A stated number of pages. Raises if it is past the limit."""
    if pages > MAX_PAGES:
        raise TooLargeError(f"it states {pages:,} pages, and a file may have {MAX_PAGES:,}")
    return pages
