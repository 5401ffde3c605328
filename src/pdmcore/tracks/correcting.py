"""Proofreading tracks: where to look, and carrying a correction to the frames round it."""

from collections.abc import Collection, Sequence
from itertools import combinations
from types import SimpleNamespace

import numpy as np
from scipy.optimize import linear_sum_assignment

from pdmcore._base.arrays import Array
from pdmcore.model.model import Model
from pdmcore.tracks.following import DOUBTFUL_BELOW, fits_from, is_same_object
from pdmcore.tracks.table import Tracks
from pdmcore.video.recording import Recording

# Two objects may have changed places if their middles come within this share of their size.
_MEETING = 0.5
# Doubtful stretches that lie no more than this many frames apart are joined.
_BRIDGED_FRAMES = 5
# A small correction dies away over this many frames on each side.
_FADING_FRAMES = 8
# An object is tracked from a label for at most this many frames each way, which bounds the wait.
_MOST_FOLLOWED = 600


def doubtful_stretches(tracks: Tracks, checked: Collection[int] = ()) -> list[tuple[int, int]]:
    """The first and last frames of each stretch in which an object is unsure or meets another.

    An absent object is unsure, unless objects come and go.
    """
    unsure = ~(tracks.confidence >= DOUBTFUL_BELOW)
    if tracks.ids.max(initial=0) >= tracks.ids.shape[1]:
        unsure &= tracks.present
    is_doubtful = np.asarray(unsure.any(axis=1))
    low, high = np.fmin.reduce(tracks.points, axis=2), np.fmax.reduce(tracks.points, axis=2)
    middles, sizes = (low + high) / 2, (high - low).max(axis=-1)
    for first, second in combinations(range(tracks.ids.shape[1]), 2):
        apart = np.linalg.norm(middles[:, first] - middles[:, second], axis=1)
        is_doubtful |= apart < _MEETING * np.maximum(sizes[:, first], sizes[:, second])
    is_doubtful[list(checked)] = False
    frames = np.flatnonzero(is_doubtful)
    stretches = np.split(frames, np.flatnonzero(np.diff(frames) > _BRIDGED_FRAMES) + 1)
    return [(int(one[0]), int(one[-1])) for one in stretches if len(one)]


def columns_for(tracks: Tracks, frame: int, shapes: Sequence[Array]) -> dict[int, int]:
    """For each column that gets one, the index of the shape that lies nearest to its object."""
    costs = np.full((tracks.ids.shape[1], len(shapes)), np.finfo(np.float32).max)
    for column, row in enumerate(costs):
        seen = np.flatnonzero(tracks.present[:, column])
        if len(seen):
            middle = np.nanmean(tracks.points[seen[abs(seen - frame).argmin()], column], axis=0)
            row[:] = [np.linalg.norm(np.nanmean(shape, axis=0) - middle) for shape in shapes]
    return dict(np.transpose(linear_sum_assignment(np.nan_to_num(costs))).tolist())


def put_labels(
    tracks: Tracks, frame: int, shapes: Sequence[Array], visible: Sequence[Array]
) -> None:
    """Makes a frame show these objects and no others. NaN is an absent point."""
    columns = columns_for(tracks, frame, shapes)
    for column in range(tracks.ids.shape[1]):
        if column not in columns:
            tracks.clear(frame, column)
            continue
        seen = np.flatnonzero(tracks.present[:, column])
        id = tracks.ids[seen[abs(seen - frame).argmin()], column] if len(seen) else column
        points = shapes[columns[column]]
        label = SimpleNamespace(
            points=points,
            confidence=1,
            uncertainty=0 * points[:, 0],
            visibility=visible[columns[column]],
            depth=None if tracks.depth is None else tracks.depth[frame, column],
            attributes={name: own[frame, column] for name, own in tracks.attributes.items()},
        )
        tracks.put(frame, column, int(id), label)


def spread(tracks: Tracks, frame: int, before: Array, labelled: Collection[int]) -> None:
    """Moves the frames round a label as it has moved from `before`, by less and less."""
    for column, (old, new) in enumerate(zip(before, tracks.points[frame], strict=True)):
        if not is_same_object(new, old):
            continue
        for step in (-1, 1):
            for distance in range(1, _FADING_FRAMES):
                at = frame + step * distance
                if at in labelled or not 0 <= at < len(tracks) or not tracks.present[at, column]:
                    break
                share = 1 - distance / _FADING_FRAMES
                tracks.points[at, column] += share * np.nan_to_num(new - old)


def follow_label(
    model: Model, recording: Recording, tracks: Tracks, frame: int, labelled: Collection[int]
) -> None:
    """Tracks each object from a label both ways, until the old track is sure and agrees."""
    for column in np.flatnonzero(tracks.present[frame]).tolist():
        for step in (-1, 1):
            for at, fit in fits_from(model, recording, tracks, column, frame, step):
                known = tracks.confidence[at, column]
                agrees = is_same_object(fit.points, tracks.points[at, column])
                if at in labelled or abs(at - frame) > _MOST_FOLLOWED:
                    break
                if known >= DOUBTFUL_BELOW and (agrees or fit.confidence < DOUBTFUL_BELOW):
                    break
                if not agrees or not known >= fit.confidence:
                    tracks.put(at, column, int(tracks.ids[frame, column]), fit)


def reach_of(tracks: Tracks, frame: int) -> slice:
    """The frames that a correction of this one can change."""
    return slice(max(0, frame - _MOST_FOLLOWED), min(len(tracks), frame + _MOST_FOLLOWED + 1))
