"""Tracks as text, frame by frame: CSV, JSON Lines or DeepLabCut's table."""

import csv
import io
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple, Self

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.spreadsheet import as_text
from pdmcore.io import deeplabcut, wide_csv
from pdmcore.tracks.arrays import ABSENT, TrackArrays

# What comes before the points in a row.
_FIELDS = ("frame", "time", "id", "confidence")
# A JSON string, or else NaN, for which JSON has only null.
_UNKNOWN = re.compile(r'("(?:[^"\\]|\\.)*")|NaN')
# Decimals of a pixel. The last is well below the steadiest track's jitter.
_POINT_DECIMALS = 3
# Decimals of a second. A microsecond is finer than any container's clock.
_TIME_DECIMALS = 6
# Decimals of a confidence or a visibility.
_CHANCE_DECIMALS = 4
# An attribute may be in any unit, so it keeps digits and not decimals.
_ATTRIBUTE_DIGITS = 6


class Row(NamedTuple):
    """One object in one frame."""

    frame: int
    time: float
    id: int
    confidence: float
    points: Array
    visibility: Array  # the chance that each point is in view
    uncertainty: Array
    depth: Array | None = None
    attributes: Mapping[str, float] = MappingProxyType({})
    mended: bool = False
    name: str | None = None


def rows_of(tracks: TrackArrays, frame: int) -> list[Row]:
    """The objects of one frame."""
    return [
        Row(
            frame=frame,
            time=float(tracks.times[frame]),
            id=int(tracks.ids[frame, at]),
            confidence=float(tracks.confidence[frame, at]),
            points=tracks.points[frame, at],
            visibility=tracks.visibility[frame, at],
            uncertainty=tracks.uncertainty[frame, at],
            depth=None if tracks.depth is None else tracks.depth[frame, at],
            attributes={key: float(own[frame, at]) for key, own in tracks.attributes.items()},
            mended=bool(tracks.mended[frame, at]),
            name=tracks.names[at] if tracks.names else None,
        )
        for at in np.flatnonzero(tracks.ids[frame] != ABSENT).tolist()
    ]


@dataclass(frozen=True, kw_only=True)
class Columns:
    """What a layout must know before the first frame."""

    n_points: int
    point_names: Sequence[str] | None
    max_objects: int
    names: Sequence[str] | None = None  # of the objects
    # JSON Lines always has visibility and uncertainty. CSV has them only if they are asked for.
    with_visibility: bool = False
    with_uncertainty: bool = False
    has_depth: bool = False
    attribute_names: Sequence[str] = ()

    @classmethod
    def of(cls, tracks: TrackArrays) -> Self:
        """The columns that hold everything in these tracks."""
        return cls(
            n_points=tracks.points.shape[2],
            point_names=tracks.point_names,
            max_objects=tracks.points.shape[1],
            names=tracks.names,
            with_visibility=True,
            with_uncertainty=True,
            has_depth=tracks.depth is not None,
            attribute_names=list(tracks.attributes),
        )

    @property
    def individuals(self) -> Sequence[str]:
        """As DeepLabCut lists them: none for a single object with no name."""
        count = self.max_objects
        return self.names or [f"individual{at + 1}" for at in range(count) if count > 1]

    def headings(self) -> list[str]:
        """The header row of the CSV."""
        names, n_points = self.point_names, self.n_points
        headings = [*_FIELDS, *wide_csv.coordinate_headings(names, n_points)]
        if self.with_visibility:
            headings += wide_csv.point_headings("visibility", names, n_points)
        if self.has_depth:
            headings += wide_csv.point_headings("depth", names, n_points)
        headings += wide_csv.attribute_headings(self.attribute_names)
        if self.with_uncertainty:
            headings += [*wide_csv.point_headings("uncertainty", names, n_points), "mended"]
        return [*headings, "individual"] if self.names else headings


class ColumnAssigner:
    """Shares a fixed number of columns among ids that come and go."""

    def __init__(self, count: int) -> None:
        self._ids: list[int | None] = [None] * count  # of each column's last track
        self._last_seen = [-1] * count  # the frame in which each column was filled

    def assign(self, frame: int, ids: Iterable[int]) -> Iterator[tuple[int, int]]:
        """Each id with its column. It keeps its own, or takes the one that is longest empty."""
        # Known ids go first, so that a new one cannot take the column of one that is in view.
        for id in sorted(ids, key=lambda id: id not in self._ids):
            if id in self._ids:
                column = self._ids.index(id)
            elif id < len(self._ids) and self._ids[id] is None:
                column = id
            else:
                column = self._last_seen.index(min(self._last_seen))
            self._ids[column], self._last_seen[column] = id, frame
            yield id, column


class Layout(ABC):
    """Turns the rows of one source into text."""

    def __init__(self, columns: Columns) -> None:
        self.columns = columns

    def header(self) -> str:
        """The text before the first frame."""
        return ""

    @abstractmethod
    def frame(self, index: int, rows: Sequence[Row]) -> str:
        """The whole lines for the next frame."""


class CsvLayout(Layout):
    """One line for each object in each frame."""

    def header(self) -> str:
        return _csv([self.columns.headings()])

    def frame(self, index: int, rows: Sequence[Row]) -> str:
        return _csv(map(self._cells, rows))

    def _cells(self, row: Row) -> list[object]:
        cells: list[object] = [*_fields(row).values(), *_pixels(row.points).ravel().tolist()]
        if self.columns.with_visibility:
            cells += _chances(row.visibility)
        if row.depth is not None:
            cells += _pixels(row.depth).tolist()
        cells += rounded_attributes(row.attributes).values()
        if self.columns.with_uncertainty:
            cells += [*_pixels(row.uncertainty).tolist(), int(row.mended)]
        return [*cells, as_text(row.name or "")] if self.columns.names else cells


class JsonLinesLayout(Layout):
    """One JSON object for each object in each frame. Each line stands alone."""

    def frame(self, index: int, rows: Sequence[Row]) -> str:
        lines = (json.dumps(self._record(row)) + "\n" for row in rows)
        return "".join(
            _UNKNOWN.sub(lambda match: match[1] or "null", line) if "NaN" in line else line
            for line in lines
        )

    def _record(self, row: Row) -> dict[str, object]:
        record: dict[str, object] = {**_fields(row), "points": _pixels(row.points).tolist()}
        record["visibility"] = _chances(row.visibility)
        record["uncertainty"] = _pixels(row.uncertainty).tolist()
        record["mended"] = row.mended
        if row.name:
            record["individual"] = row.name
        if row.depth is not None:
            record["depth"] = _pixels(row.depth).tolist()
        if row.attributes:
            record["attributes"] = rounded_attributes(row.attributes)
        if self.columns.point_names:
            record["point_names"] = list(self.columns.point_names)
        return record


class DeepLabCutLayout(Layout):
    """One line for every frame, even an empty one, with a block of columns for each individual."""

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        self._next_frame = 0
        self._assigner = ColumnAssigner(columns.max_objects)

    def header(self) -> str:
        names, individuals = self.columns.point_names, self.columns.individuals
        return _csv(deeplabcut.header_rows(names, self.columns.n_points, individuals))

    def frame(self, index: int, rows: Sequence[Row]) -> str:
        # x, y and likelihood for each point of each individual.
        empty = np.full((self.columns.max_objects, self.columns.n_points, 3), "", object)
        lines = [[passed_over, *empty.ravel()] for passed_over in range(self._next_frame, index)]
        cells = empty.copy()
        by_id = {row.id: row for row in rows}
        for id, block in self._assigner.assign(index, by_id):
            row = by_id[id]
            cells[block, :, :2] = _pixels(row.points)
            cells[block, :, 2] = _chances(row.confidence * row.visibility)
        self._next_frame = index + 1
        return _csv([*lines, [index, *cells.ravel()]])


LAYOUTS: dict[str, type[Layout]] = {
    "csv": CsvLayout,
    "jsonl": JsonLinesLayout,
    "deeplabcut": DeepLabCutLayout,
}


def rounded_attributes(attributes: Mapping[str, float]) -> dict[str, float]:
    """The values without the digits that are noise."""
    return {name: float(f"{value:.{_ATTRIBUTE_DIGITS}g}") for name, value in attributes.items()}


def _fields(row: Row) -> dict[str, float]:
    time = round(row.time, _TIME_DECIMALS)
    confidence = round(row.confidence, _CHANCE_DECIMALS)
    return dict(zip(_FIELDS, (row.frame, time, row.id, confidence), strict=True))


def _pixels(lengths: Array) -> Array:
    return lengths.astype(float).round(_POINT_DECIMALS)


def _chances(chances: Array) -> list[float]:
    return list(chances.astype(float).round(_CHANCE_DECIMALS).tolist())


def _csv(lines: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(lines)
    return text.getvalue()
