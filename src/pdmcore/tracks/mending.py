"""What is done to tracks once every frame has been seen."""

from itertools import pairwise

import numpy as np

from pdmcore.model.tracker import smooth
from pdmcore.tracks.table import Tracks

# A tracker holds an object for up to this many frames after it has gone.
_LINGERING_FRAMES = 3
# A fit to an object that has gone has less confidence than this.
_LINGERING_BELOW = 0.05
# A long run is smoothed in pieces of this many frames, to bound the memory.
_PIECE = 4000
# Pieces overlap by this many frames, which is longer than the filter remembers.
_OVERLAP = 500


def trim_ends(tracks: Tracks) -> None:
    """Clears the fits that were made to an object which had just gone, or was yet to come."""
    for column in range(tracks.ids.shape[1]):
        for run in list(tracks.runs(column)):
            frames = range(run.start, run.stop)
            for end, is_inner in ((frames, run.start > 0), (frames[::-1], run.stop < len(tracks))):
                for frame in end[:_LINGERING_FRAMES] if is_inner else ():
                    if not tracks.confidence[frame, column] < _LINGERING_BELOW:
                        break
                    tracks.clear(frame, column)


def smooth_runs(tracks: Tracks, smoothing: float) -> None:
    """Smooths each unbroken run forwards and backwards, so with no lag."""
    for column in range(tracks.ids.shape[1]):
        for run in tracks.runs(column):
            points, times = tracks.points[run, column], tracks.times[run]
            for start in range(0, len(times), _PIECE):
                first, stop = max(0, start - _OVERLAP), start + _PIECE
                wider = slice(first, stop + _OVERLAP)
                steady = smooth(points[wider], times[wider], smoothing=smoothing)
                points[start:stop] = steady[start - first :][:_PIECE]


def fill_gaps(tracks: Tracks, longest: float) -> None:
    """Joins the runs of one object by straight lines, across gaps of up to `longest` seconds."""
    for column in range(tracks.ids.shape[1]):
        for before, after in pairwise(list(tracks.runs(column))):
            last, following, gap = before.stop - 1, after.start, slice(before.stop, after.start)
            is_one_object = tracks.ids[last, column] == tracks.ids[following, column]
            if not is_one_object or tracks.times[following] - tracks.times[gap.start] > longest:
                continue
            shares = np.linspace(0, 1, following - last + 1)[1:-1]
            for array in tracks.measures():
                change = array[following, column] - array[last, column]
                array[gap, column] = array[last, column] + np.multiply.outer(shares, change)
            # A point may have made its move at any time in the gap.
            moves = tracks.points[following, column] - tracks.points[last, column]
            unknown = np.minimum(shares, 1 - shares)[:, None] * np.linalg.norm(moves, axis=1)
            tracks.uncertainty[gap, column] += unknown
            tracks.confidence[gap, column] = tracks.visibility[gap, column] = 0
            tracks.ids[gap, column] = tracks.ids[last, column]
            tracks.mended[gap, column] = True


def order_from_left(tracks: Tracks) -> None:
    """Orders a known number of objects by where they lie in the first frame that has them all."""
    frame = int(tracks.present.all(axis=1).argmax())
    count = tracks.ids.shape[1]
    tracks.ids[:] = np.where(tracks.present, np.arange(count), tracks.ids)
    for column in range(count if tracks.present[frame].all() else 0):
        leftmost = column + int(tracks.points[frame, column:, :, 0].mean(axis=1).argmin())
        if leftmost != column:
            tracks.swap(column, leftmost)
