"""Writing tracks: tables of rows, SLEAP's projects and DeepLabCut's predictions."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pdmcore._base.files import refuse_overwrite, whole_file, write_file
from pdmcore.errors import InputError
from pdmcore.io import deeplabcut, sleap
from pdmcore.io.pictures import VideoFrame
from pdmcore.io.records import LabelFile, Sample
from pdmcore.tracks.arrays import TrackArrays
from pdmcore.tracks.rows import LAYOUTS, Columns, rows_of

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
            whole_file(path) as temporary,
            temporary.open("w", encoding="utf-8", errors="replace", newline="") as file,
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
