"""NTSYS matrices (.nts, and IDAV Landmark's .dta), as tpsUtil and geomorph use them.

After comments in quotes, a header such as `1 30L 24 1 -999 DIM=2` gives the kind of matrix (1 is
rectangular), its rows, its columns, whether a code for missing values follows, and the dimensions.
A letter after a count says where the labels are: L for a list before the numbers, and for rows B or
E for the beginning or the end of each. A row is a specimen, or one point of the only specimen.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.io import text
from pdmcore.io.limits import check_size
from pdmcore.io.records import LabelFile, ReadOptions, Sample, Scheme
from pdmcore.io.text import Line

LAYOUT = "a header such as '1 30L 24 0 DIM=2' (30 named specimens of 24 numbers), then the numbers"

_HEADER = re.compile(
    r"1\s+(?P<rows>\d{1,18})(?P<row_labels>[LBE]?)\s+(?P<columns>\d{1,18})(?P<column_labels>L?)"
    r"\s+(?:0|1\s+(?P<missing>[^\sD]\S*)|1)(?:\s+DIM\s*=\s*(?P<dims>[23]))?",
    re.IGNORECASE,
)
_COMMENT_MARKS = ('"', "'")


@dataclass(frozen=True, kw_only=True)
class _Header:
    line: Line
    rows: int
    columns: int
    row_labels: str  # "L", "B", "E", or "" for none
    has_column_labels: bool
    missing: float | None
    dims: int | None

    @property
    def words_in_row(self) -> int:
        return self.columns + 1 if self.row_labels in ("B", "E") else self.columns


def recognises(contents: str) -> bool:
    """Whether this is an NTSYS matrix of landmarks.

    The tps programs keep links, sliders and centroid sizes in matrices of one to three columns.
    """
    lines = (line.strip() for line in contents.splitlines())
    first = next((line for line in lines if line and not line.startswith(_COMMENT_MARKS)), "")
    header = _HEADER.fullmatch(first)
    return header is not None and (bool(header["dims"]) or int(header["columns"]) > 3)


def read(path: Path, options: ReadOptions) -> LabelFile:
    """One sample for each row, or one for the file if its rows are points."""
    everything = text.read_lines(path, options.encoding)
    lines = [line for line in everything if not line.text.startswith(_COMMENT_MARKS)]
    header = _header((lines or everything)[0])
    labels, matrix, number_lines = _matrix(header, lines[1:])
    matrix[matrix == header.missing] = np.nan
    if header.columns in (2, 3):
        sample = Sample(matrix, name=path.stem, where=str(path))
        return LabelFile(path, [sample], Scheme(point_names=labels or None))

    dims = header.dims or _evident_dims(header, number_lines)
    if header.columns % dims:
        raise header.line.error(f"{header.columns} numbers are not points in {dims}-D")
    names = labels or [f"{path.stem}_{number}" for number in range(1, header.rows + 1)]
    samples = [
        Sample(row.reshape(-1, dims), name=name, where=f"{path}, specimen {number}")
        for number, (name, row) in enumerate(zip(names, matrix, strict=True), 1)
    ]
    return LabelFile(path, samples)


def _header(line: Line) -> _Header:
    match = _HEADER.fullmatch(line.text)
    if match is None:
        raise line.error(f"expected {LAYOUT}; found {text.quoted(line.text)}")
    header = _Header(
        line=line,
        rows=int(match["rows"]),
        columns=text.count(match["columns"], line.where),
        row_labels=match["row_labels"].upper(),
        has_column_labels=bool(match["column_labels"]),
        missing=text.number(match["missing"], line.where) if match["missing"] else None,
        dims=int(match["dims"]) if match["dims"] else None,
    )
    if header.rows == 0 or header.columns == 0:
        raise line.error("the header declares no numbers")
    check_size(line.where, header.columns // 2, header.rows)
    return header


def _words(lines: list[Line]) -> list[Line]:
    """Each word with its line. NTSYS pays no heed to where lines end."""
    return [Line(line.where, word) for line in lines for word in text.fields(line.text)]


def _matrix(header: _Header, lines: list[Line]) -> tuple[list[str], Array, list[str]]:
    """The rows' labels, the numbers (rows, columns), and the line on which each number is."""
    column_labels = header.columns if header.has_column_labels else 0
    after_labels = column_labels + header.rows * header.words_in_row
    listed = header.rows if header.row_labels == "L" else 0
    words = _words(lines)
    if listed and len(_words(lines[listed:])) == after_labels:
        # The labels are on a line each, and so may hold spaces.
        words = lines[:listed] + _words(lines[listed:])
    if len(words) != listed + after_labels:
        raise header.line.error(
            f"{header.rows} rows of {header.columns} numbers, with their labels, are "
            f"{listed + after_labels} values, but {len(words)} follow"
        )
    labels = [word.text for word in words[:listed]]
    starts = range(listed + column_labels, len(words), header.words_in_row)
    rows = [words[start : start + header.words_in_row] for start in starts]
    if header.row_labels in ("B", "E"):
        position = 0 if header.row_labels == "B" else -1
        labels = [row.pop(position).text for row in rows]
    matrix = np.array([[text.number(word.text, word.where) for word in row] for row in rows])
    return labels, matrix, [word.where for word in rows[0]]


def _evident_dims(header: _Header, number_lines: list[str]) -> int:
    """The dimensions of a file that does not state them: from its count, or its point a line."""
    possible = [dims for dims in (2, 3) if header.columns % dims == 0]
    if not possible:
        raise header.line.error(f"rows of {header.columns} numbers are not points in 2-D or 3-D")
    if len(possible) == 1:
        return possible[0]
    for dims in possible:
        if len(set(number_lines)) * dims == header.columns:
            return dims
    raise header.line.error(
        f"it is not plain whether {header.columns} numbers are points in 2-D or in 3-D: add DIM=2 "
        f"or DIM=3 to this line"
    )
