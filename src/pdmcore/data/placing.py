"""The names of a saved set's files, and where its images must be for the labels to find them."""

import os
import re
from pathlib import Path, PureWindowsPath

from pdmcore._base.files import write_file
from pdmcore._base.stems import unique_stems
from pdmcore.data.label_set import LabelSet
from pdmcore.data.pictures import Picture, pixels_of
from pdmcore.errors import InputError
from pdmcore.images import IMAGE_SUFFIXES, encode_image
from pdmcore.images.levels import Levels
from pdmcore.io.formats import Format
from pdmcore.io.image_search import without_ending
from pdmcore.io.pictures import StoredPicture, VideoFrame

_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^\.')  # on some system, or hiding the file
_MAX_STEM_BYTES = 200  # most file systems allow 255 for a whole name


def image_stems(labels: LabelSet) -> list[str]:
    """For each sample, a file name with no suffix: its image's, or else its own made safe."""
    stems = []
    for sample, path in zip(labels.samples, labels.image_paths, strict=True):
        stem = PureWindowsPath(sample.image).name if sample.image else sample.name
        if path or stem.lower().endswith(IMAGE_SUFFIXES):
            stem = stem.rpartition(".")[0] or stem
        safe = _UNSAFE.sub("_", stem).encode(errors="replace")[:_MAX_STEM_BYTES]
        stems.append(safe.decode(errors="ignore") or "_")
    return stems


def image_places(labels: LabelSet, kind: Format, paths: list[Path]) -> list[Path | None]:
    """Where each sample's image must be, for labels that are written to `paths`."""
    home = paths[0].parent
    if kind.image_folder:
        folder = home / kind.image_folder
    else:
        folder = home if kind.one_shape else home / f"{paths[0].stem}_images"
    # Samples on one picture share its file. An array belongs to its sample alone.
    identities = [
        picture if isinstance(picture, Path | StoredPicture) else index
        for index, picture in enumerate(labels.pictures)
    ]
    bare = dict(zip(identities, image_stems(labels), strict=True))
    stem_of = dict(zip(bare, unique_stems(list(bare.values())), strict=True))
    # photo_1.pts and photo_2.pts can share photo.jpg, unless an image is called photo_3 or so.
    extended = set(map(without_ending, stem_of.values()))
    places: list[Path | None] = []
    for index, (picture, identity) in enumerate(zip(labels.pictures, identities, strict=True)):
        stem = stem_of[identity]
        if kind.one_shape and (stem in extended or without_ending(paths[index].stem) != stem):
            stem = paths[index].stem
        if picture is None or (kind.names_videos and isinstance(picture, VideoFrame)):
            places.append(None)
        elif isinstance(picture, Path) and picture.name.lower().endswith(kind.image_suffixes or ""):
            places.append(picture if kind.names_images else folder / f"{stem}{picture.suffix}")
        else:
            places.append(folder / f"{stem}.png")
    return places


def put_image(picture: Picture, place: Path, levels: Levels | None, *, force: bool) -> None:
    """Copies or encodes a picture. Another image in its place stays, unless `force`."""
    if isinstance(picture, Path) and picture.suffix == place.suffix:
        contents = picture.read_bytes()
    else:
        contents = encode_image(pixels_of(picture, levels), place.suffix)
    if place.is_file() and place.read_bytes() == contents:
        return
    if place.exists() and not force:
        raise InputError(f"{place} is another image, and would be overwritten: use a new folder")
    write_file(place, contents)


def reference(image: Path, home: Path) -> str:
    """How labels in the resolved folder `home` refer to an image: by a relative path if any."""
    image = image.parent.resolve() / image.name
    return Path(os.path.relpath(image, home) if image.anchor == home.anchor else image).as_posix()
