"""Taking given labels into the store, with all that they carry. Doing it again changes nothing."""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import NamedTuple

import numpy as np

from pdmcore._base.files import write_file
from pdmcore._base.warnings import warn
from pdmcore.annotate.catalogue import Catalogue, Photo, VideoFrame
from pdmcore.annotate.given_points import places_for
from pdmcore.annotate.identity import mark_of
from pdmcore.annotate.rearranging import rearranged_shape
from pdmcore.annotate.records import Json, Scale, Scheme, Shape, Work
from pdmcore.annotate.store import Store
from pdmcore.annotate.videos import KEPT
from pdmcore.data.dataset import Dataset
from pdmcore.data.pictures import Picture
from pdmcore.data.predictions import is_prediction
from pdmcore.errors import Error
from pdmcore.images import encode_image, image_size
from pdmcore.io import pictures
from pdmcore.io.records import Sample
from pdmcore.io.text import some_of
from pdmcore.tracks.following import is_same_object

_SAME_PLACE = 1.0  # pixels; some formats round their points


class _Given(NamedTuple):
    """One sample, with the scheme's points."""

    shape: Shape
    checksum: int
    is_prediction: bool
    scale: Scale | None


def import_labels(
    store: Store, scheme: Scheme, labels: Sequence[Dataset], catalogue: Catalogue
) -> None:
    """People's labels are accepted, and predictions wait. Labels in the store are not replaced."""
    works: dict[str, Work] = {}
    for data in labels:
        left_out: dict[str, list[str]] = defaultdict(list)  # the pictures' names, by the reason
        for picture, samples in _by_picture(data, scheme, store, catalogue, left_out).items():
            before = works.get(picture.key) or store.works.get(picture.key)
            try:
                work = _merged(before or _blank(picture), samples, picture.name, left_out)
                if work.labels and isinstance(picture, VideoFrame):
                    picture.video.keep(picture.frame)
            except Error as error:
                warn(f"{error}; its labels are left out")
                continue
            catalogue.add(picture)
            if work is not before:
                works[picture.key] = work
        for reason, names in left_out.items():
            warn(f"{data.sources[0]}: {reason}: {some_of(names)}")
    if works or scheme is not store.scheme:
        store.save(works, scheme)


def _by_picture(
    data: Dataset,
    scheme: Scheme,
    store: Store,
    catalogue: Catalogue,
    left_out: dict[str, list[str]],
) -> dict[Photo | VideoFrame, list[_Given]]:
    places = places_for(scheme, data.point_names, data.shapes.shape[1], data.sources[0])
    labels = data.as_labels()
    grouped: dict[Photo | VideoFrame, list[_Given]] = defaultdict(list)
    for index, (sample, stored) in enumerate(zip(labels.samples, labels.pictures, strict=True)):
        if stored is None:
            left_out["left out, as their pictures were not found"].append(sample.name)
            continue
        shape = Shape.of_label(sample.points, data.visible[index], sample.group)
        shape = replace(rearranged_shape(shape, places), carried=_carried(sample))
        given = _Given(
            shape,
            checksum=zlib.crc32(np.nan_to_num(sample.points).astype("<f4").tobytes()),
            is_prediction=is_prediction(sample),
            scale=Scale(sample.scale, sample.unit) if sample.scale else None,
        )
        grouped[_picture(data, index, stored, store, catalogue)].append(given)
    return grouped


def _picture(
    data: Dataset, index: int, stored: Picture, store: Store, catalogue: Catalogue
) -> Photo | VideoFrame:
    if path := data.image_paths[index]:
        return catalogue.photo(path)
    if isinstance(stored, pictures.VideoFrame):
        return VideoFrame(video=catalogue.video_at(stored.path), frame=stored.index)
    # A picture that lies within the labels gets a file among the frames.
    image = data.image(index)
    stem = PureWindowsPath(data.image_names[index] or "picture").stem
    path = store.folder / KEPT / f"{stem}_{hashlib.sha256(image.tobytes()).hexdigest()[:6]}.png"
    if not path.exists():
        write_file(path, encode_image(image, ".png"))
    return catalogue.photo(path)


def _carried(sample: Sample) -> Json:
    attributes = (sample.attributes or {}).items()
    is_named_after_image = sample.name == PureWindowsPath(sample.image or "").stem
    carried = {
        "name": None if is_named_after_image else sample.name,
        "individual": sample.individual,
        "attributes": {name: value for name, value in attributes if np.isfinite(value)},
        "curves": [curve.tolist() for curve in sample.curves],
    }
    return {name: value for name, value in carried.items() if value}


def _blank(picture: Photo | VideoFrame) -> Work:
    if isinstance(picture, VideoFrame):
        return Work(size=image_size(picture.video.add(picture.frame)))
    return Work(size=image_size(picture.path), mark=mark_of(picture.path))


def _merged(work: Work, samples: list[_Given], name: str, left_out: dict[str, list[str]]) -> Work:
    """The work with one file's samples for its picture, or the very same if none is new."""
    samples = [one for one in samples if one.checksum not in (work.given or ())]
    if not samples:
        return work
    labels = list(work.labels or ())
    accepted: list[Shape] = []
    waiting: list[Shape] = []
    scale = work.scale or next((one.scale for one in samples if one.scale), None)
    if any(one.scale not in (None, scale) for one in samples):
        left_out["a picture has one scale, so another is left out"].append(name)
    for given in sorted(samples, key=lambda one: one.is_prediction):
        at = _twin(given.shape, labels)
        if given.is_prediction:
            if _twin(given.shape, [*labels, *accepted, *(work.edits or ())]) is None:
                waiting.append(given.shape)
        elif at is not None:
            labels[at] = replace(labels[at], carried=given.shape.carried | labels[at].carried)
            if np.nanmax(abs(labels[at].points - given.shape.placed)) > _SAME_PLACE:
                left_out["left out, as those objects have other labels already"].append(name)
        elif work.given is None and work.labels is not None:
            # Nothing records whether the user has deleted it.
            left_out["these have further objects, which wait to be accepted"].append(name)
            waiting.append(given.shape)
        else:
            accepted.append(given.shape.settled())
    edits = work.edits
    if edits is not None or waiting:
        shown = labels if edits is None else edits
        edits = (*shown, *(one for one in accepted if _twin(one, shown) is None), *waiting)
    return replace(
        work,
        labels=(*labels, *accepted) if labels or accepted else work.labels,
        edits=edits,
        scale=scale,
        given=(*(work.given or ()), *(one.checksum for one in samples)),
        revision=work.revision + 1,
    )


def _twin(shape: Shape, others: Sequence[Shape]) -> int | None:
    """The index of a shape that lies on the same object."""
    alike = [at for at, one in enumerate(others) if len(one.points) == len(shape.points)]
    return next((at for at in alike if is_same_object(shape.placed, others[at].placed)), None)
