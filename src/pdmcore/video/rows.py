"""Tracks as rows of CSV or JSON Lines, written frame by frame."""

import csv
import json
from collections.abc import Sequence
from typing import NamedTuple, TextIO

from pdmcore.arrays import Array

_DECIMALS = 3  # of a pixel: well below the steadiest track's jitter


class Row(NamedTuple):
    """One object in one frame."""

    frame: int
    time: float
    id: int
    confidence: float
    points: Array


class RowWriter:
    """Writes "csv" or "jsonl". Each frame is flushed, so a reader sees it at once, and whole."""

    def __init__(self, stream: TextIO, format: str, n_points: int) -> None:
        self._stream = stream
        self._table = csv.writer(stream, lineterminator="\n") if format == "csv" else None
        if self._table:
            axes = (f"{axis}{point}" for point in range(n_points) for axis in "xy")
            self._table.writerow([*Row._fields[:-1], *axes])
            stream.flush()

    def write(self, rows: Sequence[Row]) -> None:
        """Appends the rows of one frame."""
        for row in rows:
            head = (row.frame, round(row.time, 6), row.id, round(row.confidence, 4))
            points = row.points.astype(float).round(_DECIMALS)
            if self._table:
                self._table.writerow([*head, *points.ravel().tolist()])
            else:
                record = dict(zip(Row._fields, (*head, points.tolist()), strict=True))
                self._stream.write(json.dumps(record) + "\n")
        self._stream.flush()
