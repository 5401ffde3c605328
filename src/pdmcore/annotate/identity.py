"""Knowing photos by their contents, so that work follows one that is renamed or moved."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.warnings import warn
from pdmcore.annotate.export import SET_ASIDE
from pdmcore.annotate.records import Mark, Work
from pdmcore.annotate.store import Store
from pdmcore.annotate.videos import KEPT
from pdmcore.errors import Error, FileError
from pdmcore.images import read_image
from pdmcore.io.text import some_of


def digest_of(path: Path) -> str:
    """The SHA-256 of a whole file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def mark_of(path: Path, pixels: Array | None = None, known: Mark | None = None) -> Mark:
    """A photo's fingerprint. The file is not read if its times are those of the `known` one."""
    try:
        status = path.stat()
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
        if known is None or known.stamp != stamp:
            digest = digest_of(path)
            kept = known.pixels if known and known.digest == digest else None
            known = Mark(status.st_size, digest, stamp, kept)
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from error
    if pixels is None or known.pixels:
        return known
    return known._replace(pixels=hashlib.sha256(np.ascontiguousarray(pixels).data).hexdigest())


def mark_if_same(path: Path, mark: Mark | None, levels: Sequence[float] | None) -> Mark | None:
    """The file's mark, or None if it is now another picture. Raises if it cannot be read."""
    now = mark_of(path, known=mark)
    if mark is None or now.digest == mark.digest:
        return now
    if mark.pixels:
        with suppress(Error):
            now = mark_of(path, read_image(path, levels=levels), now)
    return now if mark.pixels and now.pixels == mark.pixels else None


def follow_photos(store: Store, photos: Mapping[str, Path], levels: Sequence[float] | None) -> None:
    """Gives each work the key that its photo has now, among these or where it last lay."""
    home = store.folder.resolve()
    works = {
        key: work
        for key, work in store.works.items()
        if work.mark or key in photos or not key.startswith(f"{KEPT}/")  # which is a video's
    }
    in_place: dict[str, Mark | None] = {}  # of the files that are there; None for another picture
    for key, work in works.items():
        with suppress(FileError):
            if not key.startswith(SET_ASIDE):
                in_place[key] = mark_if_same(home / key, work.mark, levels)
    free = _Photos({key: path for key, path in photos.items() if not in_place.get(key)})
    vacated: dict[str, Work | None] = {}
    placed: dict[str, Work] = {}
    for key, work in works.items():
        mark, target = in_place.get(key), key
        if not (mark and key in photos) and (found := free.take(mark or work.mark)):
            target, mark = found
        elif mark is None and key in in_place:
            assert work.mark
            target = f"{SET_ASIDE}{work.mark.digest[:8]}/{key}"
        if target != key:
            vacated[key] = None
        if target != key or mark not in (None, work.mark):
            placed[target] = replace(work, mark=mark or work.mark)
    if vacated or placed:
        store.save(vacated | placed)
    _warn_of_missing_photos(store, set(in_place) | set(placed))


class _Photos:
    """The photos that have no work of their own. Only files of the right length are read."""

    def __init__(self, photos: Mapping[str, Path]) -> None:
        self._mark = cache(lambda key: mark_of(photos[key]))
        self._by_length: dict[int, list[str]] = defaultdict(list)
        for key, path in photos.items():
            with suppress(OSError):
                self._by_length[path.stat().st_size].append(key)

    def take(self, mark: Mark | None) -> tuple[str, Mark] | None:
        """The key and the mark of a photo with these contents, which is then no longer free."""
        if mark is None:
            return None
        keys = self._by_length[mark.n_bytes]
        for key in keys:
            with suppress(FileError):
                if self._mark(key).digest == mark.digest:
                    keys.remove(key)
                    return key, self._mark(key)._replace(pixels=mark.pixels)
        return None


def _warn_of_missing_photos(store: Store, found: set[str]) -> None:
    labelled = [key for key, work in store.works.items() if work.labels]
    if aside := _names(key for key in labelled if key.startswith(SET_ASIDE)):
        warn(
            f"other pictures now have the names of {aside}. Their labels are set aside, and come "
            "back when the pictures that were labelled are given again, under any names"
        )
    missing = (key for key in labelled if key not in found)
    if lost := _names(key for key in missing if not key.startswith((SET_ASIDE, f"{KEPT}/"))):
        warn(
            f"these labelled pictures are not where they were: {lost}. Their labels are kept: "
            "give the folder that now holds them as an input"
        )


def _names(keys: Iterable[str]) -> str:
    names = [key.rpartition("/")[2] for key in keys]
    return some_of(names) if names else ""
