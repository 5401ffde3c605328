"""Following one object from a frame in which it is known, in either direction."""

from collections.abc import Iterator

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.model.fit import Fit
from pdmcore.model.model import Model
from pdmcore.model.tracker import Tracker
from pdmcore.tracks.table import Tracks
from pdmcore.video.recording import Recording

DOUBTFUL_BELOW = 0.5
"""A fit is more likely wrong than right below this confidence."""

# Two shapes lie on one object if their points are within this share of its size, on average.
_ONE_OBJECT = 0.25
# Fewer doubtful frames than this in a row are not worth decoding again.
_LEAST_DOUBTFUL = 3


def fits_from(
    model: Model, recording: Recording, tracks: Tracks, column: int, frame: int, step: int
) -> Iterator[tuple[int, Fit]]:
    """The object's fits in the frames after or before this, until it is lost or meets another."""
    # It is given no candidates, so it cannot jump to another object.
    tracker = Tracker(model, smoothing=0, memory=0, detector=lambda _: [])
    begun = None
    for index, image in recording.walk(frame, step, stop=len(tracks)):
        elapsed = abs(tracks.times[index] - tracks.times[frame])
        if index == frame:
            begun = tracker.start(image, start=tracks.points[frame, column])
        held = tracker.update(image, elapsed) if begun else []
        if not held or not begun or held[0].id != begun.id:
            return
        others = np.delete(tracks.points[index], column, axis=0)
        if index != frame:
            if any(is_same_object(held[0].fit.points, other) for other in others):
                return
            yield index, held[0].fit


def is_same_object(points: Array, other: Array) -> bool:
    """Whether two shapes lie on one object. False if either is absent."""
    distances = np.linalg.norm(points - other, axis=1)
    known = distances[~np.isnan(distances)]
    size = np.max(np.fmax.reduce(points) - np.fmin.reduce(points))
    return bool(len(known) and known.mean() < _ONE_OBJECT * size)


def follow_backwards(model: Model, recording: Recording, tracks: Tracks) -> Iterator[int]:
    """Improves the frames before each object was found, or became sure. Yields those frames."""
    starts = [(at, one) for one in range(tracks.ids.shape[1]) for at in _recoveries(tracks, one)]
    # In this order, the video is mostly decoded forwards.
    for start, column in sorted(starts):
        id = int(tracks.ids[start, column])
        for frame, fit in fits_from(model, recording, tracks, column, start, step=-1):
            known = tracks.confidence[frame, column]
            if known >= DOUBTFUL_BELOW or (known >= 0 and tracks.ids[frame, column] != id):
                break
            if not known >= fit.confidence:
                tracks.put(frame, column, id, fit)
        yield start


def _recoveries(tracks: Tracks, column: int) -> list[int]:
    """The frames in which an object appears, or ends a doubtful stretch."""
    present = tracks.present[:, column]
    is_sure = tracks.confidence[:, column] >= DOUBTFUL_BELOW
    appears = np.flatnonzero(present[1:] & ~present[:-1]) + 1
    sure = np.flatnonzero(is_sure)
    recovers = sure[np.diff(sure, prepend=-1) > _LEAST_DOUBTFUL]
    return list(map(int, np.union1d(appears, recovers)))
