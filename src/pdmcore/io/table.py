"""The rows and numbers of a table as a spreadsheet may have saved it, read one row at a time."""

import csv
import io
import json
import math
import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.spreadsheet import from_text
from pdmcore._base.warnings import warn
from pdmcore.errors import FormatError
from pdmcore.io import text, workbook
from pdmcore.io.limits import check_size
from pdmcore.io.records import ReadOptions

SEPARATORS = ",;\t| "
HEAD_ROWS = 50  # the rows that are looked at to tell a table's layout
_MAX_DIGITS = 18  # of a whole number that is surely finite as a float
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,18}\.[0-9]+")
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
# Numbers with three decimals are whole once in a thousand times. A share this large says that
# the others may be whole as well, with a thousands separator.
_SUSPECT_WHOLE_SHARE = 0.1


class Row(NamedTuple):
    """A row that is not empty."""

    where: str
    cells: list[str]

    def text_at(self, column: int | None) -> str:
        """The user's text in a column, which is empty if there is no such column."""
        return "" if column is None else from_text(self.cells[column])


@dataclass(frozen=True)
class Table:
    """A table whose header is known. `first_row` counts the rows that lie above the data."""

    path: Path
    options: ReadOptions
    separator: str
    header: Row
    first_row: int
    # The file's columns that are read, if not all: each an index, and a key within a cell's JSON.
    picks: Sequence[tuple[int, str]] = ()

    def body(self) -> Iterator[Row]:
        """Every row below the header."""
        below = islice(rows(self.path, self.options, self.separator), self.first_row, None)
        return map(self._picked, below) if self.picks else below

    def _picked(self, row: Row) -> Row:
        try:
            cells = [
                json.loads(row.cells[at]).get(key, "") if key else row.cells[at]
                for at, key in self.picks
            ]
        except (ValueError, AttributeError, IndexError, RecursionError) as error:
            raise FormatError(f"{row.where} lacks a column that columns= names") from error
        return Row(row.where, list(map(str, cells)))

    def records(self, coordinates: Sequence[int]) -> Iterator[Row]:
        """The rows of data, each as wide as the header: no repeated headers, units or notes."""
        width = len(self.header.cells)
        needed = max(coordinates) + 1
        for index, row in enumerate(self.body()):
            if row.cells == self.header.cells or _is_comment(row):
                continue
            if len(row.cells) < needed and not any(row.cells[1:]):
                warn(
                    f"{row.where} has no coordinates, and is left out: {text.quoted(row.cells[0])}"
                )
            elif len(row.cells) < needed or any(row.cells[width:]):
                raise FormatError(
                    f"{row.where}: there are {len(row.cells)} cells for {width} columns"
                )
            elif index > 0 or not _are_units([row.cells[column] for column in coordinates]):
                yield Row(row.where, row.cells + [""] * (width - len(row.cells)))

    def column(self, headings: Iterable[str]) -> int | None:
        """The column under the first of these headings that is there, as `key` spells them."""
        keys = [key(cell) for cell in self.header.cells]
        return next((keys.index(heading) for heading in headings if heading in keys), None)


def key(heading: str) -> str:
    """A heading in lower case, with no unit, spaces or punctuation."""
    return re.sub(r"[\W_]", "", without_unit(heading)).lower()


def without_unit(heading: str) -> str:
    """A heading without a closing "(px)" or "[mm]"."""
    return re.sub(r"[(\[][^()\[\]]*[)\]]$", "", from_text(heading)).strip()


def _is_comment(row: Row) -> bool:
    return row.cells[0].startswith("#") and not any(row.cells[1:])


def _are_units(cells: list[str]) -> bool:
    """Whether cells have words such as px, or dashes in their place, and no digit."""
    has_mark = any(cell == "-" or text.parsed_number(cell) is None for cell in cells)
    return has_mark and not re.search(r"\d", "".join(cells))


def rows(path: Path, options: ReadOptions, separator: str, errors: str = "strict") -> Iterator[Row]:
    """The rows that are not empty, with no space round their cells. A category names a sheet."""
    if path.suffix.lower() in workbook.SUFFIXES:
        sheet = workbook.sheets(path)[str(options.category)]
        width = max(map(len, sheet), default=0)
        for number, cells in enumerate(sheet, 1):
            if any(stripped := [cell.strip() for cell in cells]):
                yield Row(f"{path}, row {number}", stripped + [""] * (width - len(cells)))
        return
    with text.opened(path, options.encoding, errors) as stream:
        lines = (line.lstrip("\N{BYTE ORDER MARK}").rstrip("\x1a") for line in stream)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                if any(stripped := [cell.strip() for cell in cells]):
                    yield Row(f"{path}, line {reader.line_num}", stripped)
        except csv.Error as error:
            raise FormatError(f"{path}, line {reader.line_num}: {error}") from error


def head(path: Path, options: ReadOptions, separator: str) -> list[Row]:
    """The first rows, to tell the layout by. Text that is wrong is left for the reading to name."""
    try:
        return list(islice(rows(path, options, separator, errors="replace"), HEAD_ROWS))
    except FormatError:
        return []


def find(path: Path, options: ReadOptions, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table below the first header, split by the separator under which there is one."""
    for separator in SEPARATORS:
        for index, row in enumerate(head(path, options, separator)):
            if is_header(row.cells):
                return Table(path, options, separator, row, first_row=index + 1)
    return None


class Numbers:
    """Gathers the numbers of some columns, row by row, at eight bytes each."""

    def __init__(self, columns: Sequence[int], separator: str = ",") -> None:
        self._columns = columns
        self._values = array("d")
        self._first_with: dict[str, tuple[str, str]] = {}  # by mark: the place and the cell
        self._n_whole = 0
        self._n_like_thousands = 0
        # Only a spreadsheet that separates by semicolons groups thousands with a point.
        self._decimal_marks = set() if separator == ";" else {"."}

    def add(self, row: Row) -> None:
        """Reads one row. An empty cell is NaN."""
        cells = [row.cells[column] for column in self._columns]
        point_is_settled = "." in self._decimal_marks and "." in self._first_with
        for cell in cells:
            if cell.isdecimal() and len(cell) <= _MAX_DIGITS:
                self._values.append(float(cell))
                self._n_whole += 1
            elif point_is_settled and _PLAIN_NUMBER.fullmatch(cell):
                self._values.append(float(cell))
            else:
                self._values.append(text.number(cell, row.where))
                self._note_mark(text.ungrouped(cell), row.where)

    def _note_mark(self, cell: str, where: str) -> None:
        mark = next((mark for mark in ",." if mark in cell[:-1]), None)
        if mark is None:
            if cell[-1:].isdigit():
                self._n_whole += 1
            return
        self._first_with.setdefault(mark, (where, cell))
        if _LIKE_THOUSANDS.fullmatch(cell):
            self._n_like_thousands += 1
        else:
            self._decimal_marks.add(mark)

    def as_array(self, where: str) -> Array:
        """All that was read, as (rows, columns). Raises if a mark has two readings."""
        mixed = len(self._first_with) > 1
        often_whole = self._n_whole >= _SUSPECT_WHOLE_SHARE * self._n_like_thousands
        for mark, name in ((",", "comma"), (".", "point")):
            unsettled = mark not in self._decimal_marks and often_whole
            if mark in self._first_with and (mixed or unsettled):
                place, cell = self._first_with[mark]
                raise FormatError(
                    f"{place}: the {name} in {text.quoted(cell)} may mark decimals or thousands: "
                    f"save the file with one decimal mark and no thousands separators"
                )
        values = np.frombuffer(self._values, float).reshape(-1, len(self._columns))
        check_size(where, len(self._columns) // 2, len(values))
        return values


def cell(value: float | None) -> str:
    """A number as a cell; a missing one is empty."""
    return "" if value is None or math.isnan(value) else text.written(value)


def written(some_rows: Iterable[Iterable[str]], separator: str = ",") -> str:
    """The text of a table."""
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(some_rows)
    return buffer.getvalue()


def separator_for(path: Path) -> str:
    """The separator that a file of this name is written with."""
    return "\t" if path.suffix.lower() == ".tsv" else ","
