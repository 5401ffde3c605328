"""Finding the image that a label belongs to."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from pdmcore.errors import FormatError
from pdmcore.images import IMAGE_SUFFIXES, list_images
from pdmcore.io.records import Sample


class ImageSearch:
    """Looks for images by name, in any letter case. Each folder is listed once."""

    def __init__(self, folder: Path | None = None) -> None:
        self._given = folder
        self._listings: dict[Path, dict[str, list[Path]]] = {}

    def find(self, sample: Sample, label_file: Path, one_shape: bool) -> Path | None:
        """The sample's image: where the file says, else beside the labels or in `images/`."""
        home = label_file.absolute().parent
        wanted = [sample.image] if sample.image else []
        if one_shape:
            # photo.pts, photo.jpg.pts, and photo_2.pts for the second object in photo.jpg
            wanted += [sample.name, re.sub(r"_\d{1,3}$", "", sample.name)]
        elif not wanted:
            wanted.append(sample.name)
        for reference in dict.fromkeys(wanted):
            named = PurePosixPath(reference.replace("\\", "/"))
            for folder in self._folders(named.parent, home, label_file.stem):
                if found := self._look(folder, named.name, sample):
                    return found
        return None

    def _folders(self, said: PurePosixPath, home: Path, stem: str) -> Iterator[Path]:
        if self._given:
            yield from (self._given / said, self._given)
            return
        yield home / said
        if said.parts:  # relative to a project's root, as DeepLabCut has it, or moved since
            yield from (home / "images" / said, home / ".." / said, home / "../.." / said)
            yield home / said.name
        yield from (home, home / "images", home / "Images", home / "../images")
        if home.name.lower() in ("annotations", "labels", "landmarks"):
            split = stem.rpartition("_")[2]  # COCO: person_keypoints_val2017.json and val2017/
            yield from (home / ".." / split, home / "../images" / split, home / "..")

    def _look(self, folder: Path, name: str, sample: Sample) -> Path | None:
        listing = self._listing(folder)
        found = listing.get(_key(name), [])
        if not found and name.lower().endswith(IMAGE_SUFFIXES):  # converted since it was labelled
            found = listing.get(_key(name.rpartition(".")[0]), [])
        if len(found) > 1:
            found = [path for path in found if name in (path.name, path.stem)] or found
        if len(found) > 1:
            raise FormatError(
                f"{sample.where}: both {found[0].name} and {found[1].name} could be its image; "
                f"move one of them out of {found[0].parent}"
            )
        return found[0] if found else None

    def _listing(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            if os.path.isdir(folder) and os.access(folder, os.R_OK):  # noqa: PTH112 (never raises)
                for path in list_images(folder.resolve()):
                    for name in (path.name, path.stem):
                        listing.setdefault(_key(name), []).append(path)
        return self._listings[folder]


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
