"""Finding the image that each label belongs to, so that none takes another's."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypeAlias

from pdmcore.errors import FormatError
from pdmcore.images import IMAGE_SUFFIXES, list_images
from pdmcore.io.records import LabelFile, Sample

# Labels in a folder with one of these names have their images in the folder above, or its images/.
LABEL_FOLDERS = ("labels", "annotations", "landmarks", "shapes")
_IMAGE_FOLDERS = ("images", "Images")
# What follows the image's name in photo_2.pts, its second object, or in photo_landmarks.txt.
_ENDING = re.compile(r"[_ .-](\d{1,3}|landmarks?|lm|points|pts|coords|xy|results)$", re.IGNORECASE)

_Listing: TypeAlias = dict[str, list[Path]]


class _Claim(NamedTuple):
    """An image that a label may belong to."""

    image: Path
    reference: tuple[Path, str]  # the label's folder, and how it names the image
    exact: bool  # neither a folder nor the suffix had to be changed


def find_images(
    files: Sequence[LabelFile], *, one_shape: bool, folder: Path | None = None
) -> list[Path | None]:
    """The image of each sample of the files, in order, or None where it is not found.

    A loose match counts only if no label that names another image has matched it too.
    """
    search = _Search(folder)
    claims: list[_Claim | None] = []
    shortened: dict[int, tuple[Sample, Path, str]] = {}
    for file in files:
        home = file.path.parent.resolve()
        for sample in file.samples:
            named_after_file = one_shape or sample.name == file.path.stem
            references = [sample.image, *sample.other_images] if sample.image else []
            if named_after_file or not references:
                references.append(sample.name)
            if named_after_file and (base := without_ending(sample.name)):
                shortened[len(claims)] = (sample, home, base)
            claims.append(search.first(references, home, sample))
    images = _settled(claims)

    # If photo_1 has an image of its own, then photo_2 has lost one, and photo.png is not it.
    numbered = {(home, base) for at, (_, home, base) in shortened.items() if images[at]}
    taken = set(images)
    for at, (sample, home, base) in shortened.items():
        if images[at] is None and (home, base) not in numbered:
            claim = search.first([base], home, sample)
            if claim and claim.image not in taken:
                images[at] = claim.image
    return images


def without_ending(name: str) -> str | None:
    """The image that a label file's name may extend: photo, for photo_2 or photo_landmarks."""
    return _ENDING.sub("", name) if _ENDING.search(name) else None


def _settled(claims: list[_Claim | None]) -> list[Path | None]:
    references: dict[Path, set[tuple[Path, str]]] = {}
    for claim in filter(None, claims):
        references.setdefault(claim.image, set()).add(claim.reference)
    return [
        claim.image if claim and (claim.exact or len(references[claim.image]) == 1) else None
        for claim in claims
    ]


class _Search:
    """Looks for images by name, in any letter case. Each folder is listed once."""

    def __init__(self, given_folder: Path | None) -> None:
        self._given_folder = given_folder
        self._listings: dict[Path, _Listing] = {}
        self._places: dict[tuple[Path, str], list[tuple[_Listing, bool]]] = {}

    def first(self, references: list[str], home: Path, sample: Sample) -> _Claim | None:
        """The image of the first reference that leads to one, for labels that lie in `home`."""
        for reference in references:
            path = reference.replace("\\", "/")
            name = path.rpartition("/")[2]
            stated = path.removesuffix(name)
            if (home, stated) not in self._places:
                self._places[home, stated] = list(self._places_for(home, PurePosixPath(stated)))
            for listing, exact in self._places[home, stated]:
                if image := _only(listing, name, sample):
                    return _Claim(image, (home, name_key(path)), exact)
                is_file_name = name.lower().endswith(IMAGE_SUFFIXES)
                if is_file_name and (image := _only(listing, name.rpartition(".")[0], sample)):
                    return _Claim(image, (home, name_key(path)), exact=False)
        return None

    def _places_for(self, home: Path, stated: PurePosixPath) -> Iterator[tuple[_Listing, bool]]:
        """The folders to look in, and whether each is the stated one.

        Labels are moved with their images, so the stated folder is shortened from the left, until
        it leads to images.
        """
        roots = [self._given_folder] if self._given_folder else _roots(home)
        parts = stated.parts
        if parts and home.parts[-len(parts) :] == parts and not self._given_folder:
            yield self._listing(home), True  # It is counted from a project's root.
        for start in range(len(parts) + 1):
            tail = Path(*parts[start:])
            if self._given_folder and tail.is_absolute():
                continue
            listings = [listing for root in roots if (listing := self._listing(root / tail))]
            yield from ((listing, start == 0) for listing in listings)
            if listings:
                return

    def _listing(self, folder: Path) -> _Listing:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            # Unlike Path.is_dir, this never raises, whatever name a label file states.
            if os.path.isdir(folder) and os.access(folder, os.R_OK):  # noqa: PTH112
                for path in list_images(folder.resolve(), quiet=True):
                    # Label Studio stores "wing 1 (a).png" as "wing_1_a.png".
                    cleaned = re.sub(r"[^-\w.]", "", path.name.replace(" ", "_"))
                    for name in {path.name, path.stem, cleaned}:
                        listing.setdefault(name_key(name), []).append(path)
        return self._listings[folder]


def _roots(home: Path) -> list[Path]:
    """The folders from which labels in `home` may count their images' paths."""
    roots = [home, *(home / name for name in _IMAGE_FOLDERS)]
    for labels in (home, *home.parents[:2]):
        if labels.name.lower() in LABEL_FOLDERS:
            within = home.relative_to(labels)  # labels/day1/ goes with images/day1/
            roots += [labels.parent / name / within for name in (*_IMAGE_FOLDERS, "")]
            return roots
    return [*roots, home.parent / "images"]


def _only(listing: _Listing, name: str, sample: Sample) -> Path | None:
    found = listing.get(name_key(name), [])
    if len(found) > 1:
        found = [path for path in found if name in (path.name, path.stem)] or found
    if len(found) > 1:
        raise FormatError(
            f"{sample.where}: both {found[0].name} and {found[1].name} could be its image; "
            f"move one of them out of {found[0].parent}"
        )
    return found[0] if found else None


def name_key(name: str) -> str:
    """A name in the form under which its spellings on different systems are equal."""
    return unicodedata.normalize("NFC", name).casefold()
