"""Listing the files of a folder in the order that people expect."""

import os
import re
from pathlib import Path

from pdmcore._base.arrays import PathLike
from pdmcore._base.files import existing
from pdmcore._base.warnings import warn
from pdmcore.errors import FileError
from pdmcore.images.decoders.kinds import kind_of_file

IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp", ".avif"),
    *(".jp2", ".j2k", ".jpf", ".jpx", ".ppm", ".pgm", ".pbm", ".pnm", ".gif", ".tga", ".pcx"),
    *(".heic", ".heif", ".hif", ".dcm", ".dicom"),
)
# Pictures that must be converted first: cameras' raw files, and editors' and microscopes' own.
_UNREAD_SUFFIXES = (
    *(".dng", ".cr2", ".cr3", ".crw", ".nef", ".nrw", ".arw", ".orf", ".raf", ".rw2", ".pef"),
    *(".srw", ".raw", ".jxl", ".jxr", ".exr", ".hdr", ".pfm", ".pam", ".psd", ".xcf", ".svg"),
    *(".ico", ".qoi", ".sgi", ".dds", ".fits", ".czi", ".nd2", ".lif", ".nii", ".nii.gz", ".nrrd"),
)
# The most files that one warning names.
_MOST_NAMED = 5


def natural_key(name: PathLike) -> list[str | int]:
    """A sort key under which frame2 comes before frame10."""
    # Splitting on a group puts the numbers at the odd places.
    pieces = re.split(r"([0-9]{1,50})", os.fspath(name).casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def list_files(folder: PathLike, suffixes: tuple[str, ...]) -> list[Path]:
    """The files with these suffixes, in any letter case, in natural order; none that are hidden."""
    return [path for path in _files(folder) if _is_named(path, suffixes) and path.is_file()]


def list_images(folder: PathLike, *, quiet: bool = False) -> list[Path]:
    """The images in a folder, in natural order, so that `frame2` comes before `frame10`.

    These are the files with an image's suffix in any letter case, pictures with no suffix, and
    DICOM files under any name. Subfolders are not searched.

    Unless `quiet` is set, a warning names every other picture: one that is hidden, has a suffix
    such as `.bak`, or is in a format that must be converted first, such as a camera's raw files.
    """
    images, left_out = [], []
    for path in _files(folder):
        if is_image(path):
            images.append(path)
        elif not quiet and (_is_named(path, _UNREAD_SUFFIXES) or kind_of_file(path)):
            left_out.append(path.name)
    if left_out:
        names = ", ".join(left_out[:_MOST_NAMED])
        if len(left_out) > _MOST_NAMED:
            names += f" and {len(left_out) - _MOST_NAMED} more"
        warn(
            f"pictures in {folder} are passed over for their name or their format: {names}. "
            "To use them, save them as .png, .tif or .jpg"
        )
    return images


def is_image(path: Path) -> bool:
    """Whether a file is named as an image or, having no suffix to go by, begins as one."""
    if _is_named(path, IMAGE_SUFFIXES):
        return True
    if path.name.startswith("."):
        return False
    # Scanners name DICOM files IM0001, or by a number with dots, or with a suffix of their own.
    kind = kind_of_file(path)
    return kind == "Dicom" or (kind is not None and not path.suffix)


def _is_named(path: Path, suffixes: tuple[str, ...]) -> bool:
    return path.name.lower().endswith(suffixes) and not path.name.startswith(".")


def _files(folder: PathLike) -> list[Path]:
    """A folder's files. A broken link is among them, so that reading it can say what is wrong."""
    if not existing(folder).is_dir():
        raise FileError(f"{folder} is not a folder")
    try:
        with os.scandir(folder) as entries:
            names = [
                entry.name
                for entry in entries
                if entry.is_file() or (entry.is_symlink() and not Path(entry).exists())
            ]
    except OSError as error:
        raise FileError(f"cannot read {folder}: {error.strerror}") from error
    return [Path(folder, name) for name in sorted(sorted(names), key=natural_key)]
