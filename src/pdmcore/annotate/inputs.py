"""Sorting the command's inputs into photos, videos and the labels that they already have."""

import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pdmcore._base.files import existing
from pdmcore._base.warnings import warn
from pdmcore.annotate.export import LABELS
from pdmcore.annotate.store import DATABASE
from pdmcore.data.dataset import Dataset
from pdmcore.data.finding import label_files
from pdmcore.errors import Error, InputError
from pdmcore.images import list_files, list_images
from pdmcore.images.listing import is_image
from pdmcore.images.reading import ImageFile
from pdmcore.io.formats import SUFFIXES, detect, format_of
from pdmcore.io.records import ReadOptions


@dataclass
class Inputs:
    photos: list[Path] = field(default_factory=list)
    videos: list[Path] = field(default_factory=list)
    labels: list[Dataset] = field(default_factory=list)


def gather(
    paths: Iterable[Path], output: Path, load: Callable[[Path], Dataset] = Dataset.load
) -> Inputs:
    """Reads no pixels, and writes nothing. The pictures of any labels are among the photos."""
    _check_output(output)
    inputs = Inputs()
    for path in map(existing, paths):
        if path.is_dir():
            inputs.photos += list_images(path)
            inputs.labels += _labels_in(path, output, load)
        elif format_of(path):
            inputs.labels += [] if _is_own(path, output) else [load(path)]
        elif is_image(path) and not _has_pages(path):
            inputs.photos.append(path)
        else:
            inputs.videos.append(path)
    for data in inputs.labels:
        inputs.photos += filter(None, data.image_paths)
    if not inputs.photos and not inputs.videos:
        raise InputError("there are no pictures to label: name folders of them, or videos")
    return inputs


def _check_output(output: Path) -> None:
    if output.exists() and not output.is_dir():
        raise InputError(f"{output} is a file: the output is a folder, such as labels/")
    is_new = output.is_dir() and not (output / DATABASE).exists()
    if is_new and (_has_label_files(output) or (output / LABELS).exists()):
        raise InputError(
            f"{output} holds other labels, which are never changed: give it as an input, "
            "and choose a new folder for the output"
        )


def _labels_in(folder: Path, output: Path, load: Callable[[Path], Dataset]) -> list[Dataset]:
    found: list[Path] = []
    with suppress(InputError):
        _, found = label_files(folder)
    if any(_is_own(file, output) for file in found) or not (found or _has_label_files(folder)):
        return []
    try:
        with warnings.catch_warnings():
            # The pictures that have no labels yet are the very ones that the user came for.
            warnings.filterwarnings("ignore", "left out, as they have no la")
            return [load(folder)]
    except Error as error:
        warn(f"the labels in {folder} are not used: {error}")
        return []


def _has_label_files(folder: Path) -> bool:
    return any(detect(file, ReadOptions()) for file in list_files(folder, SUFFIXES))


def _is_own(file: Path, output: Path) -> bool:
    return file.resolve() == (output / LABELS).resolve()


def _has_pages(path: Path) -> bool:
    # A picture that cannot be read is named when it is opened.
    with suppress(Error), ImageFile(path) as file:
        return file.count_pages() > 1
    return False
