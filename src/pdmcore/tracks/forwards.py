"""The first pass through a recording, with a `Tracker`."""

import time
from collections.abc import Iterable, Iterator

import numpy as np

from pdmcore._base.arrays import Box
from pdmcore.errors import FileError, FormatError, InputError
from pdmcore.io.records import Chain, Scheme
from pdmcore.model.model import Model
from pdmcore.model.tracker import Track, Tracker
from pdmcore.tracks.rows import ColumnAssigner
from pdmcore.tracks.table import Tracks
from pdmcore.video import Frame
from pdmcore.video.summary import Summary

_GROWTH = 1024  # frames that are added to the arrays at a time


def tracked_frames(
    tracker: Tracker, frames: Iterable[Frame], summary: Summary, box: Box | None, *, live: bool
) -> Iterator[tuple[Frame, list[Track]]]:
    """Each frame with its objects. A source that fails leaves its reason in the summary."""
    try:
        for frame in frames:
            if box and summary.frames == 0 and tracker.start(frame.image, box=box) is None:
                raise InputError(
                    f"no object was found in the box, in the first frame of {summary.source}"
                )
            start = time.perf_counter()
            # A recording can wait for a whole search, and so loses no frame to a slow one.
            tracks = tracker.update(frame.image, time=frame.time, whole_search=not live)
            summary.tracking.add(time.perf_counter() - start)
            summary.decoding.add(frame.decoding)
            summary.frames += 1
            summary.held += bool(tracks)
            summary.ids.update(track.id for track in tracks)
            yield frame, tracks
    except (FileError, FormatError) as error:
        if summary.frames == 0:
            raise
        summary.error = error


def collect_tracks(
    model: Model, results: Iterable[tuple[Frame, list[Track]]], objects: int
) -> Tracks:
    """Gathers each frame's fits into arrays, with no smoothing."""
    tracks = Tracks.empty(
        0, objects, model.n_points, has_depth=model.has_depth, attributes=model.attribute_names
    )
    contours = [Chain(contour.points, contour.closed) for contour in model.contours]
    names = list(model.point_names) if model.point_names else None
    tracks.scheme = Scheme(contours, model.mirror, names)
    assigner, length = ColumnAssigner(objects), 0
    for frame, held in results:
        length = frame.index + 1
        if length > len(tracks):
            tracks.resize(length + _GROWTH)
        tracks.times[frame.index] = frame.time
        seen = {track.id: track.fit for track in held if track.status != "lost"}
        for id, column in assigner.assign(frame.index, seen):
            tracks.put(frame.index, column, id, seen[id])
    tracks.resize(length)
    decoded = np.flatnonzero(~np.isnan(tracks.times))
    if 0 < len(decoded) < length:
        tracks.times = np.interp(np.arange(length), decoded, tracks.times[decoded])
    return tracks
