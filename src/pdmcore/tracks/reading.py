"""Tracks from the files that pdmcore, SLEAP and DeepLabCut write."""

import warnings
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import numpy as np

from pdmcore._base.files import existing
from pdmcore.data import loading
from pdmcore.data.predictions import is_prediction
from pdmcore.errors import Error, FormatError
from pdmcore.io.limits import check_size
from pdmcore.io.pictures import VideoFrame
from pdmcore.io.records import Sample, Scheme
from pdmcore.tracks import own_columns
from pdmcore.tracks.arrays import TrackArrays
from pdmcore.video.frame import DEFAULT_FPS

TracksType = TypeVar("TracksType", bound=TrackArrays)


def load(cls: type[TracksType], path: Path) -> TracksType:
    """Does the work of `Tracks.load`."""
    kind, files, _ = loading.read_files(existing(path), loading.LoadOptions(predictions=True))
    samples = [sample for file in files for sample in file.samples]
    if any(sample.frame is None for sample in samples):
        raise FormatError(f"{path} labels pictures, and does not number the frames of a video")
    return tracks_of(cls, samples, files[0].scheme, files[0].path, kind.name)


def predicted_tracks(cls: type[TracksType], path: Path) -> tuple[TracksType | None, Path, bool]:
    """The tracks at `path`, their file, and whether people's labels are among them.

    There are none unless one file has predictions for the frames of one video. A file that cannot
    be read has none either, and `Dataset.load` says why.
    """
    with suppress(Error, ValueError), warnings.catch_warnings(action="ignore"):
        kind, (file,), _ = loading.read_files(path, loading.LoadOptions(predictions=True))
        predicted = list(map(is_prediction, file.samples))
        if any(predicted) and all(sample.frame is not None for sample in file.samples):
            tracks = tracks_of(cls, file.samples, file.scheme, file.path, kind.name)
            return tracks, file.path, not all(predicted)
    return None, path, True


def tracks_of(
    cls: type[TracksType], samples: list[Sample], scheme: Scheme, where: Path, format: str
) -> TracksType:
    """The tracks of samples that all have frame numbers. A label overrides a prediction."""
    videos = {one.picture.path for one in samples if isinstance(one.picture, VideoFrame)}
    if len(videos) > 1:
        raise FormatError(f"{where} has tracks of {len(videos)} videos: export one at a time")
    length = 1 + max(sample.frame or 0 for sample in samples)
    placed = [sample for sample in samples if len(sample.points)]
    if not placed:
        raise FormatError(f"{where} holds no points")
    placed.sort(key=lambda sample: (sample.individual is None, sample.confidence is None))
    names = list(dict.fromkeys(one.individual for one in placed if one.individual is not None))
    nameless = Counter(one.frame for one in placed if one.individual is None)
    count, n_points = len(names) + max(nameless.values(), default=0), len(placed[0].points)
    check_size(str(where), n_points, length * count)
    tracks = cls.empty(length, count, n_points)
    places = {}
    for sample in placed:
        if sample.individual is None:
            column = count - nameless[sample.frame]
            nameless[sample.frame] -= 1
        else:
            column = names.index(sample.individual)
        at = places[sample.where] = sample.frame or 0, column
        tracks.points[at], tracks.ids[at] = sample.points[:, :2], column
        tracks.confidence[at] = 1 if sample.confidence is None else np.clip(sample.confidence, 0, 1)
        tracks.visibility[at] = ~np.isnan(sample.points[:, 0])
        if sample.visible is not None:
            tracks.visibility[at] = sample.visible
        if sample.scores is not None:
            # Their product is the likelihood that the point had, and saving gives it that again.
            scores = np.nan_to_num(sample.scores).clip(0, 1)
            tracks.confidence[at] = scores.max()
            tracks.visibility[at] = scores / (scores.max() or 1)
    tracks.times = np.arange(length) / DEFAULT_FPS
    tracks.names = [*names, *tracks.object_names[len(names) :]] if names else None
    tracks.scheme, tracks.video = scheme, next(iter(videos), None)
    if format == "csv":
        own_columns.read_into(tracks, where, places)
    return tracks
