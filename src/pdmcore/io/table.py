"""The rows and numbers of a CSV file as a spreadsheet may have saved it."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pdmcore.arrays import Array
from pdmcore.errors import FormatError
from pdmcore.io import text
from pdmcore.io.limits import check_size

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 50  # how far down the header may be
_UNIT = re.compile(r"[(\[]?(?!nan?\b)[^\W\d]{1,12}[)\]]?", re.IGNORECASE)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")


class Row(NamedTuple):
    """A row that is not empty."""

    where: str
    cells: list[str]


def from_header(path: Path, is_header: Callable[[list[str]], bool]) -> list[Row]:
    """The rows from the header down, split by the separator under which there is a header."""
    contents = text.read_text(path)
    for separator in _SEPARATORS:
        try:
            top = list(islice(_rows(path, contents, separator), _TITLE_ROWS))
        except FormatError:
            continue
        start = next((at for at, row in enumerate(top) if is_header(row.cells)), None)
        if start is not None:
            return list(_rows(path, contents, separator))[start:]
    return []


def _rows(path: Path, contents: str, separator: str) -> Iterable[Row]:
    reader = csv.reader(
        io.StringIO(contents, newline=""), delimiter=separator, skipinitialspace=True
    )
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield Row(f"{path}, line {reader.line_num}", [cell.strip() for cell in cells])
    except csv.Error as error:
        raise FormatError(f"{path}, line {reader.line_num}: {error}") from error


def records(header: Row, rows: list[Row], columns: Sequence[int]) -> list[Row]:
    """The rows of data, each as wide as the header: no repeated headers, units or notes."""
    kept = []
    width, needed = len(header.cells), max(columns) + 1
    for row in rows:
        if row.cells == header.cells or (len(row.cells) == 1 and row.cells[0][0] == "#"):
            continue
        if not any(row.cells[1:]) and len(row.cells) < needed:
            text.warn(
                f"{row.where} has no coordinates, and is left out: {text.quoted(row.cells[0])}"
            )
        elif len(row.cells) < needed or any(row.cells[width:]):
            raise FormatError(f"{row.where}: there are {len(row.cells)} cells for {width} columns")
        else:
            kept.append(Row(row.where, row.cells + [""] * (width - len(row.cells))))
    if kept and all(_UNIT.fullmatch(kept[0].cells[column]) for column in columns):
        del kept[0]
    check_size(header.where, len(columns) // 2, len(kept))
    return kept


def numbers(rows: list[Row], columns: Sequence[int]) -> Array:
    """The numbers in these columns, as (rows, columns). An empty cell is NaN."""
    cells = [(row.where, text.ungrouped(row.cells[column])) for row in rows for column in columns]
    values = np.array([text.number(cell, where) for where, cell in cells], float)
    commas = [(where, cell) for where, cell in cells if "," in cell]
    if commas:
        mixed = any("." in cell[:-1] for _, cell in cells)
        plain = [cell for _, cell in cells if cell.lstrip("-").isdecimal()]
        grouped = all(_THOUSANDS.fullmatch(cell) for _, cell in commas)
        if mixed or (grouped and len(plain) >= len(commas) / 10):
            where, cell = commas[0]
            raise FormatError(
                f"{where}: the comma in {text.quoted(cell)} may mark decimals or thousands: "
                f"save the file with one decimal mark and no thousands separators"
            )
    return values.reshape(len(rows), len(columns))


def cell(value: float | None) -> str:
    """A number as a cell; a missing one is empty."""
    return "" if value is None or np.isnan(value) else text.written(value)


def written(rows: Iterable[Iterable[str]]) -> str:
    """The text of a CSV file."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue()
