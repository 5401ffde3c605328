"""Tracks in files: tables of rows, SLEAP's projects and DeepLabCut's predictions."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import numpy as np

from pdmcore._base.files import existing, refuse_overwrite, whole_file, write_file
from pdmcore.data import loading
from pdmcore.data.predictions import is_prediction
from pdmcore.errors import Error, FormatError, InputError
from pdmcore.io import deeplabcut, sleap
from pdmcore.io.limits import check_size
from pdmcore.io.pictures import VideoFrame
from pdmcore.io.records import LabelFile, Sample, Scheme
from pdmcore.tracks.arrays import TrackArrays
from pdmcore.tracks.rows import LAYOUTS, Columns, rows_of
from pdmcore.video.frame import DEFAULT_FPS

Kind = TypeVar("Kind", bound=TrackArrays)

FORMATS = (*LAYOUTS, "sleap")
SUFFIXES = {"csv": ".csv", "jsonl": ".jsonl", "deeplabcut": ".csv", "sleap": ".slp"}
_OF_SUFFIX = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".slp": "sleap"}
_OF_SUFFIX |= {"": "csv", deeplabcut.HDF5_SUFFIX: "deeplabcut"}


def format_for(path: Path, format: str | None) -> str:
    """The format that was named, or else that of the suffix."""
    chosen = format or _OF_SUFFIX.get(path.suffix.lower())
    if chosen not in FORMATS:
        raise InputError(
            f"cannot write tracks as {format or path}: use .csv or .jsonl, SLEAP's .slp or "
            "DeepLabCut's .h5"
        )
    return chosen


def is_text(path: Path, format: str) -> bool:
    """Whether the file can be written a frame at a time."""
    return format in LAYOUTS and path.suffix.lower() != deeplabcut.HDF5_SUFFIX


def lines(tracks: TrackArrays, format: str, columns: Columns) -> Iterator[str]:
    """The text of a table, a frame at a time."""
    layout = LAYOUTS[format](columns)
    yield layout.header()
    for frame in range(len(tracks)):
        yield layout.frame(frame, rows_of(tracks, frame))


def save(
    tracks: TrackArrays,
    path: Path,
    format: str | None,
    *,
    force: bool,
    columns: Columns | None = None,
) -> None:
    """Does the work of `Tracks.save`."""
    format = format_for(path, format)
    refuse_overwrite(path, [tracks.video], keep=[path], force=force)
    if is_text(path, format):
        with (
            whole_file(path) as draft,
            draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
        ):
            file.writelines(lines(tracks, format, columns or Columns.of(tracks)))
    elif format == "sleap":
        samples = list(_samples(tracks))
        if not samples:
            raise InputError(f"no object was tracked, so there is nothing to write to {path}")
        write_file(path, sleap.write(LabelFile(path, samples, tracks.scheme)))
    else:
        individuals = Columns.of(tracks).individuals
        header = deeplabcut.header_rows(tracks.point_names, tracks.points.shape[2], individuals)
        values = np.concatenate([tracks.points, tracks.likelihood[..., None]], axis=-1)
        write_file(path, deeplabcut.contents(path, header, range(len(tracks)), values))


def _samples(tracks: TrackArrays) -> Iterator[Sample]:
    scores, names = tracks.likelihood, tracks.object_names
    has_own_ids = tracks.ids.max(initial=0) < len(names)
    for frame, column in np.argwhere(tracks.present).tolist():
        yield Sample(
            tracks.points[frame, column].astype(float),
            name="",
            picture=VideoFrame(tracks.video or Path("video"), frame),
            individual=names[column] if has_own_ids else f"track{tracks.ids[frame, column]}",
            confidence=float(tracks.confidence[frame, column]),
            scores=scores[frame, column],
        )


def load(kind: type[Kind], path: Path) -> Kind:
    """Does the work of `Tracks.load`."""
    _, files, _ = loading.read_files(existing(path), loading.LoadOptions(predictions=True))
    samples = [sample for file in files for sample in file.samples]
    if any(sample.frame is None for sample in samples):
        raise FormatError(f"{path} labels pictures, and does not number the frames of a video")
    return tracks_of(kind, samples, files[0].scheme, path)


def predicted_tracks(kind: type[Kind], path: Path) -> tuple[Kind | None, Path, bool]:
    """The tracks at `path`, their file, and whether people's labels are among them.

    There are none unless one file has predictions for the frames of one video. A file that cannot
    be read has none either, and `Dataset.load` says why.
    """
    with suppress(Error, ValueError), warnings.catch_warnings(action="ignore"):
        _, (file,), _ = loading.read_files(path, loading.LoadOptions(predictions=True))
        predicted = list(map(is_prediction, file.samples))
        if any(predicted) and all(sample.frame is not None for sample in file.samples):
            return tracks_of(kind, file.samples, file.scheme, path), file.path, not all(predicted)
    return None, path, True


def tracks_of(kind: type[Kind], samples: list[Sample], scheme: Scheme, where: object) -> Kind:
    """Of samples that all have their frames. A person's label stands in place of a prediction."""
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
    tracks = kind.empty(length, count, n_points)
    for sample in placed:
        if sample.individual is None:
            column = count - nameless[sample.frame]
            nameless[sample.frame] -= 1
        else:
            column = names.index(sample.individual)
        at = sample.frame or 0, column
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
    return tracks
