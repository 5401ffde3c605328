"""The largest inputs that are read. Each is far above real use; past it, reading stops at once."""

from pathlib import Path

from pdmcore.arrays import PathLike
from pdmcore.errors import FileError, FormatError, MissingFileError

MAX_IMAGE_PIXELS = 175_000_000  # just under the size at which Pillow refuses
MAX_POINTS = 100_000  # in one shape
MAX_COORDINATES = 200_000_000  # in one file, the missing ones too: 1.6 GB of floats
MAX_FILE_BYTES = 1 << 30  # of one label file; COCO's own keypoints take a quarter of it
MAX_NESTING = 64  # of XML or JSON; the formats need at most 8


def existing(path: PathLike) -> Path:
    """Gives `path`, or raises if nothing is there."""
    try:
        Path(path).stat()
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise MissingFileError(f"{path} does not exist") from error
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from error
    return Path(path)


def read_bytes(path: Path) -> bytes:
    """The contents of a label file that is within the size limit."""
    if existing(path).stat().st_size > MAX_FILE_BYTES:
        raise FormatError(f"{path} is too large: a label file may have {MAX_FILE_BYTES:,} bytes")
    try:
        return path.read_bytes()
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from error


def check_size(where: str, points: int, samples: int = 1) -> None:
    """Raises if a file declares more points than the limits allow."""
    if points > MAX_POINTS:
        raise FormatError(f"{where}: {points:,} points are too many; the limit is {MAX_POINTS:,}")
    if 2 * points * samples > MAX_COORDINATES:
        raise FormatError(
            f"{where}: {samples:,} samples of {points:,} points are too many; "
            f"the limit is {MAX_COORDINATES:,} coordinates"
        )
