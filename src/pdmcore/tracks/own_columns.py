"""Reading what pdmcore's own CSV of tracks says beyond the points, such as each frame's time."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.io import headings, table, text, wide_csv
from pdmcore.io.records import ReadOptions
from pdmcore.tracks.arrays import TrackArrays


def read_into(tracks: TrackArrays, path: Path, places: Mapping[str, tuple[int, int]]) -> None:
    """Fills in whichever of those columns the table has.

    `places` gives the frame and the object's column for each row that holds points, by its `where`.
    """
    source = table.find(path, ReadOptions(), _is_header)
    if source is None:
        return
    keys = list(map(table.key, source.header.cells))
    rows = [row for row in source.records([keys.index("frame")]) if row.where in places]
    at = tuple(np.transpose([places[row.where] for row in rows]))

    def numbers(wanted: Sequence[str]) -> Array | None:
        """(rows, headings), or None if the table lacks one of the headings."""
        if not set(map(table.key, wanted)) <= set(keys):
            return None
        columns = [keys.index(table.key(heading)) for heading in wanted]
        return np.array([[text.number(row.cells[c], row.where) for c in columns] for row in rows])

    def for_each_point(word: str) -> Array | None:
        return numbers(wide_csv.point_headings(word, tracks.point_names, tracks.points.shape[2]))

    if (times := numbers(["time"])) is not None:
        _set_times(tracks, at[0], times[:, 0])
    if (mended := numbers(["mended"])) is not None:
        tracks.mended[at] = mended[:, 0] > 0
    if (visibility := for_each_point("visibility")) is not None:
        tracks.visibility[at] = visibility.clip(0, 1)
    if (uncertainty := for_each_point("uncertainty")) is not None:
        tracks.uncertainty[at] = uncertainty
    if (depth := for_each_point("depth")) is not None:
        tracks.depth = np.full_like(tracks.uncertainty, np.nan)
        tracks.depth[at] = depth
    for name, column in headings.attribute_columns(source.header).items():
        tracks.attributes[name] = np.full_like(tracks.confidence, np.nan)
        tracks.attributes[name][at] = [text.number(row.cells[column], row.where) for row in rows]


def _is_header(cells: list[str]) -> bool:
    return {"frame", "time"} <= set(map(table.key, cells))


def _set_times(tracks: TrackArrays, frames: Array, times: Array) -> None:
    """A frame with no object has no row, so its time is interpolated. The first frame's is 0."""
    known = np.isfinite(times)
    frames, first = np.unique(np.append(frames[known], 0), return_index=True)
    tracks.times = np.interp(np.arange(len(tracks)), frames, np.append(times[known], 0)[first])
