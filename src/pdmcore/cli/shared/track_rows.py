"""Tracks as text, frame by frame: CSV, JSON Lines or DeepLabCut's table."""

import csv
import io
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.cli.shared.fit_results import rounded_attributes
from pdmcore.io import deeplabcut, wide_csv

# What comes before the points in a row.
_FIELDS = ("frame", "time", "id", "confidence")
# Of a pixel: well below the steadiest track's jitter.
_POINT_DECIMALS = 3
# Of a second: a microsecond is finer than any container's clock.
_TIME_DECIMALS = 6
# Of a chance.
_CHANCE_DECIMALS = 4


class Row(NamedTuple):
    """One object in one frame."""

    frame: int
    time: float
    id: int
    confidence: float
    points: Array
    visibility: Array  # the chance that each point is in view
    depth: Array | None = None
    attributes: Mapping[str, float] = MappingProxyType({})


@dataclass(frozen=True, kw_only=True)
class Columns:
    """What a layout must know before the first frame."""

    n_points: int
    point_names: Sequence[str] | None
    max_objects: int
    with_visibility: bool = False  # in CSV, where it would move the end of each row
    has_depth: bool = False
    attribute_names: Sequence[str] = ()


class Layout(ABC):
    """Turns the rows of one source into text."""

    suffix = ".csv"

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
        names, n_points = self.columns.point_names, self.columns.n_points
        headings = [*_FIELDS, *wide_csv.coordinate_headings(names, n_points)]
        if self.columns.with_visibility:
            headings += wide_csv.point_headings("visibility", names, n_points)
        if self.columns.has_depth:
            headings += wide_csv.point_headings("depth", names, n_points)
        return _csv([headings + wide_csv.attribute_headings(self.columns.attribute_names)])

    def frame(self, index: int, rows: Sequence[Row]) -> str:
        return _csv(map(self._cells, rows))

    def _cells(self, row: Row) -> list[float]:
        cells = [*_fields(row).values(), *_pixels(row.points).ravel().tolist()]
        if self.columns.with_visibility:
            cells += _chances(row.visibility)
        if row.depth is not None:
            cells += _pixels(row.depth).tolist()
        return [*cells, *rounded_attributes(row.attributes).values()]


class JsonLinesLayout(Layout):
    """One JSON object for each object in each frame. Each line stands alone."""

    suffix = ".jsonl"

    def frame(self, index: int, rows: Sequence[Row]) -> str:
        return "".join(json.dumps(self._record(row)) + "\n" for row in rows)

    def _record(self, row: Row) -> dict[str, object]:
        record: dict[str, object] = {**_fields(row), "points": _pixels(row.points).tolist()}
        record["visibility"] = _chances(row.visibility)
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
        self._ids: list[int | None] = [None] * columns.max_objects  # of each block's last track
        self._last_seen = [-1] * columns.max_objects  # the frame in which each block was filled

    def header(self) -> str:
        count = self.columns.max_objects
        individuals = [f"individual{at + 1}" for at in range(count)] if count > 1 else []
        names = self.columns.point_names
        return _csv(deeplabcut.header_rows(names, self.columns.n_points, individuals))

    def frame(self, index: int, rows: Sequence[Row]) -> str:
        # x, y and likelihood for each point of each individual.
        empty = np.full((self.columns.max_objects, self.columns.n_points, 3), "", object)
        lines = [[passed_over, *empty.ravel()] for passed_over in range(self._next_frame, index)]
        cells = empty.copy()
        # Known tracks go first, so that a new one cannot take the block of one that is in view.
        for row in sorted(rows, key=lambda row: row.id not in self._ids):
            block = self._block_for(row)
            cells[block, :, :2] = _pixels(row.points)
            cells[block, :, 2] = _chances(row.confidence * row.visibility)
        self._next_frame = index + 1
        return _csv([*lines, [index, *cells.ravel()]])

    def _block_for(self, row: Row) -> int:
        """A track keeps its block. A new one takes the block that has been empty for longest."""
        block = self._ids.index(row.id) if row.id in self._ids else int(np.argmin(self._last_seen))
        self._ids[block] = row.id
        self._last_seen[block] = row.frame
        return block


LAYOUTS: dict[str, type[Layout]] = {
    "csv": CsvLayout,
    "jsonl": JsonLinesLayout,
    "deeplabcut": DeepLabCutLayout,
}


def holds_tracks(path: Path) -> bool:
    """Whether a file is a CSV that `CsvLayout` wrote, and so nobody's labels."""
    header = ",".join(_FIELDS).encode()
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(header)) == header
    return False


def _fields(row: Row) -> dict[str, float]:
    time = round(row.time, _TIME_DECIMALS)
    confidence = round(row.confidence, _CHANCE_DECIMALS)
    return dict(zip(_FIELDS, (row.frame, time, row.id, confidence), strict=True))


def _pixels(lengths: Array) -> Array:
    return lengths.astype(float).round(_POINT_DECIMALS)


def _chances(chances: Array) -> list[float]:
    return [round(float(chance), _CHANCE_DECIMALS) for chance in chances]


def _csv(lines: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(lines)
    return text.getvalue()
