"""`pdmcore.track`: a whole recording in one call."""

import threading
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from pdmcore._base.arrays import Box, PathLike
from pdmcore._base.checks import as_number, check_count
from pdmcore._base.progress import progress_bar
from pdmcore._base.warnings import warn
from pdmcore.errors import CancelledError, InputError
from pdmcore.model.arguments import as_list
from pdmcore.model.model import Model
from pdmcore.model.tracker import Tracker
from pdmcore.tracks import mending
from pdmcore.tracks.following import follow_backwards
from pdmcore.tracks.forwards import collect_tracks, tracked_frames
from pdmcore.tracks.table import Tracks
from pdmcore.video import read_frames
from pdmcore.video.reading import source_name
from pdmcore.video.recording import Recording
from pdmcore.video.summary import Summary


def track(
    model: Model,
    video: PathLike,
    *,
    objects: int | None = None,
    max_objects: int | None = None,
    names: Sequence[str] | None = None,
    box: Box | None = None,
    smoothing: float = 1.0,
    max_gap: float = 0.25,
    rotate: bool = False,
    min_size: float | None = None,
    min_confidence: float | None = None,
    fps: float | None = None,
    levels: Sequence[float] | None = None,
    max_frames: int | None = None,
    progress: bool = False,
    cancel: threading.Event | None = None,
) -> Tracks:
    """Tracks the objects of a whole recording, and gives them as arrays.

    It tracks forwards, and searches the whole of any frame that lacks an object. From each place
    where an object appears or becomes sure again, it then tracks backwards. Last, it smooths both
    ways, which has no lag, and fills short gaps by straight lines. Its memory is about that of its
    results. For a camera, or frames that are still arriving, use a `Tracker`.

    A file that is cut off gives the frames that it has, with a warning. A URL or a pipe can be
    read only once, so it is not tracked backwards.

    Args:
        model: The model to fit.
        video: A video, a TIFF or DICOM stack, or a folder of frames.
        objects: Says that exactly so many are there. Each keeps its column. Unless `box` is given,
            they are ordered from the left, in the first frame that has them all.
        max_objects: Says instead that up to so many come and go. They share the columns, and
            `Tracks.ids` tells them apart. The default is 1.
        names: A name for each object, in the order of the columns. They give `objects` too.
        box: (left, top, right, bottom) of the first object in the first frame. A model with no
            detector needs it.
        smoothing: How strongly the points are smoothed. 0 is off.
        max_gap: The seconds for which an object may be lost and still be filled in.
        rotate: Searches for objects at any rotation, as in `Model.find`.
        min_size: The size of the smallest object to search for, as in `Model.find`.
        min_confidence: The least confidence of a find, as in `Model.find`.
        fps: A frame rate that replaces the recording's own times.
        levels: (black, white), the values of deep frames that become 0 and 255.
        max_frames: The most frames to read.
        progress: Shows a bar, if standard error is a terminal.
        cancel: Once this is set, the call raises `CancelledError`.
    """
    options = {name: value for name, value in locals().items() if name not in ("model", "video")}
    summary = Summary(source_name(video))
    tracks = track_recording(model, video, summary, **options)
    if cancel and cancel.is_set():
        raise CancelledError("the tracking was cancelled")
    if summary.error:
        warn(str(summary.error))
    return tracks


def track_recording(
    model: Model,
    video: PathLike,
    summary: Summary,
    *,
    objects: int | None = None,
    max_objects: int | None = None,
    names: Sequence[str] | None = None,
    box: Box | None = None,
    smoothing: float = 1.0,
    max_gap: float = 0.25,
    fps: float | None = None,
    levels: Sequence[float] | None = None,
    max_frames: int | None = None,
    timeout: float = 10.0,
    progress: bool = False,
    cancel: threading.Event | None = None,
    **finding: Any,
) -> Tracks:
    """The work of `track`. When it is cancelled or the file fails, it gives the frames so far."""
    names = checked_names(names, objects)
    objects = len(names) if names else objects
    tracker = Tracker(
        model, objects=objects, max_objects=max_objects, smoothing=smoothing, **finding
    )
    if not (as_number("max_gap", max_gap) or 0) >= 0:
        raise InputError(f"max_gap must be 0 seconds or more, not {max_gap}")
    if max_frames is not None:
        check_count("max_frames", max_frames, 1)
    if box is None and not model.has_detector:
        raise InputError(
            "this model has no detector: say where the object starts with box= (--box)"
        )
    with read_frames(video, fps=fps, levels=levels, timeout=timeout, stop=cancel) as source:
        if source.live:
            raise InputError(f"{source.name} is live, and has no end: follow it with a Tracker")
        total = max_frames or source.count
        frames = progress_bar(islice(source._for_model(), max_frames), "tracking", progress, total)
        results = tracked_frames(tracker, frames, summary, box, live=False)
        tracks = collect_tracks(model, results, objects or max_objects or 1)
        summary.dropped = source.dropped
    tracks.names = names
    mending.trim_ends(tracks)
    # A URL or a pipe can be read only once.
    if Path(video).is_file() or Path(video).is_dir():
        tracks.video = Path(video).absolute()
        recording = Recording(tracks.video, levels, is_intact=not summary.dropped)
        for _ in follow_backwards(model, recording, tracks):
            if cancel and cancel.is_set():
                break
        mending.trim_ends(tracks)
    mending.smooth_runs(tracks, smoothing)
    mending.fill_gaps(tracks, max_gap or 0)
    if objects and box is None and len(tracks):
        mending.order_from_left(tracks)
    summary.held = int(tracks.present.any(axis=1).sum())
    summary.mended = int(tracks.mended.any(axis=1).sum())
    return tracks


def checked_names(names: Sequence[str] | None, objects: int | None) -> list[str] | None:
    """The objects' names: one for each, and all different."""
    if names is None:
        return None
    listed = [str(name).strip() for name in as_list("names", names)]
    if not all(listed) or not listed or len(set(listed)) < len(listed):
        raise InputError(f"each object needs a name of its own, and these are {listed}")
    if objects not in (None, len(listed)):
        raise InputError(f"there are {len(listed)} names for {objects} objects")
    return listed
