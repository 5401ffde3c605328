"""Whether a file holds labels of given pictures, and so is somebody's work on them."""

import filecmp
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path, PureWindowsPath

from pdmcore._base.arrays import PathLike
from pdmcore.errors import Error
from pdmcore.io import formats
from pdmcore.io.image_search import LABEL_FOLDERS, find_images, name_key
from pdmcore.io.records import LabelFile, ReadOptions, Sample
from pdmcore.io.text import read_text


def labels_of(
    paths: Iterable[PathLike | None], pictures: Iterable[PathLike | None]
) -> Iterator[Path]:
    """Those of `paths` that are label files of any of the pictures, however those are named.

    Labels belong to a picture if loading them would find it or a copy of it, or if they name it
    and find no image. A label file that cannot be read counts if it lies with the pictures.
    Nothing is read until the result is iterated.
    """
    present = [Path(path) for path in paths if path and Path(path).is_file()]
    if not present:
        return
    known = _Pictures(pictures)
    by_format: dict[formats.Format, list[LabelFile]] = {}
    for path in present:
        if not path.name.lower().endswith(formats.SUFFIXES):
            continue
        try:
            kind = formats.detect(path, ReadOptions())
            if kind is None:
                read_text(path)  # Labels in another encoding go unrecognised, and this raises.
                continue
            with warnings.catch_warnings(action="ignore"):
                files = kind.read_all([path], ReadOptions())
        except Error:
            if known.lie_with(path):
                yield path
        else:
            by_format.setdefault(kind, []).extend(files)
    for kind, files in by_format.items():
        samples = [(file.path, sample) for file in files for sample in file.samples]
        try:
            images = find_images(files, one_shape=kind.one_shape)
        except Error:
            images = [None] * len(samples)
        yield from dict.fromkeys(
            path
            for (path, sample), image in zip(samples, images, strict=True)
            if (known.include(image) if image else known.are_named_by(sample))
        )


class _Pictures:
    """The pictures that are being read."""

    def __init__(self, pictures: Iterable[PathLike | None]) -> None:
        paths = [Path(picture) for picture in dict.fromkeys(pictures) if picture]
        paths = [path for path in paths if path.is_file()]
        self._identities = set(map(_identity, paths))
        self._folders = {path.parent.resolve() for path in paths}
        self._by_stem: dict[str, list[Path]] = {}
        for path in paths:
            self._by_stem.setdefault(name_key(path.stem), []).append(path)

    def include(self, image: Path) -> bool:
        """Whether this is one of them, or a copy of one under the same name."""
        namesakes = self._by_stem.get(name_key(image.stem), [])
        return _identity(image) in self._identities or any(
            filecmp.cmp(image, namesake, shallow=False) for namesake in namesakes
        )

    def are_named_by(self, sample: Sample) -> bool:
        """Whether a sample whose image was not found has the name of one of them."""
        name = PureWindowsPath(sample.image or sample.name)
        return name_key(name.name) in self._by_stem or name_key(name.stem) in self._by_stem

    def lie_with(self, label_file: Path) -> bool:
        """Whether a label file has the name of one, or is where their labels would be."""
        home = label_file.parent.resolve()
        beside = home.name.lower() in LABEL_FOLDERS and any(
            home.parent in (folder, folder.parent) for folder in self._folders
        )
        near = any(home in (folder, folder.parent) for folder in self._folders)
        return beside or near or name_key(label_file.stem) in self._by_stem


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
