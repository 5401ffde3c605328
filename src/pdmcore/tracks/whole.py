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
from pdmcore.tracks.forwards import followed, tabled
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
    """Tracks a video, a stack or a folder of frames, forwards and then backwards.

    A file that is cut off gives the frames that it has, with a warning.

    Args:
        objects: exactly so many are there. They are ordered from the left, where first all show.
        max_objects: says instead that up to so many come and go; by default 1.
        names: of the objects, in that order. They give `objects` too.
        box: where the first object is in the first frame. A model with no detector needs it.
        smoothing: 0 is off. It has no lag.
        max_gap: the seconds for which an object may be lost and still be filled in.
        rotate, min_size, min_confidence: as for `Tracker`.
        fps, levels: as for `read_frames`.
        max_frames: the most to read.
        cancel: raises `CancelledError` once it is set.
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
        results = followed(tracker, frames, summary, box, live=False)
        tracks = tabled(model, results, objects or max_objects or 1)
        summary.dropped = source.dropped
    tracks.names = names
    mending.trim_ends(tracks)
    # A URL or a pipe can be read only once.
    if Path(video).is_file() or Path(video).is_dir():
        tracks.video = Path(video).absolute()
        recording = Recording(tracks.video, levels, is_sound=not summary.dropped)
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
