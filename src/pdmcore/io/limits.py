"""The largest inputs that are read. Each is far above real use; past it, reading stops at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pdmcore._base.files import existing
from pdmcore.errors import Error, FileError, FormatError

MAX_POINTS = 100_000  # in one shape
MAX_COORDINATES = 200_000_000  # in one file, the missing ones too: 1.6 GB of floats
MAX_FILE_BYTES = 1 << 30  # of one label file; COCO's own keypoints take a quarter of it


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Checks a label file's size, and names the file if the block cannot read it."""
    if existing(path).stat().st_size > MAX_FILE_BYTES:
        raise FormatError(f"{path} is too large: a label file may have {MAX_FILE_BYTES:,} bytes")
    try:
        yield
    except Error:
        raise
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from error


def read_bytes(path: Path) -> bytes:
    """The contents of a label file that is within the size limit."""
    with reading(path):
        return path.read_bytes()


def check_size(where: str, points: int, samples: int = 1) -> None:
    """Raises if a file declares more points than the limits allow."""
    if points > MAX_POINTS:
        raise FormatError(f"{where}: {points:,} points are too many; the limit is {MAX_POINTS:,}")
    if 2 * points * samples > MAX_COORDINATES:
        raise FormatError(
            f"{where}: {samples:,} samples of {points:,} points are too many; "
            f"the limit is {MAX_COORDINATES:,} coordinates"
        )
