"""Tables whose header is missing or only numbers the columns. This gives them one.

Two or three numbers a row are one point, as in ImageJ's XY text. More are one sample, as
x, y, x, y. Cells of text, and a first column that counts the rows, name the sample or the point.
"""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.io import headings, table, text
from pdmcore.io.records import ReadOptions

BOX = "box"  # the heading that is given to the four columns of a bounding box

# The comma comes late, since beside a tab, a semicolon or a space it may be a decimal mark.
_SEPARATORS = "\t;| ,"
_COLUMN_NUMBER = re.compile(r"(?:V|X|Var|col|column|\w*coord)?[ _]?([0-9]{1,6})", re.IGNORECASE)
_FEWEST_COLUMN_NUMBERS = 4  # in a header such as 0, 1, 2, 3; fewer could be a point
# A row that has a box has at least this many numbers: the box and three points.
_FEWEST_WITH_BOX = 10
# A box holds at least this share of the points. A detector's box may cut a few off.
_LEAST_IN_BOX = 0.95
# The points span at least this share of their box's width.
_LEAST_BOX_FILL = 0.2


def find(path: Path, options: ReadOptions) -> table.Table | None:
    """The table with a header that is made for it, or None if these are not rows of coordinates."""
    for separator in _SEPARATORS:
        head = table.head(path, options, separator)
        start = next((at for at, row in enumerate(head) if _holds_coordinates(row)), None)
        if start is None or (separator == " " and head[start].cells[0].endswith(",")):
            continue
        while start > 0 and _is_flawed_data(head[start - 1], like=head[start]):
            start -= 1
        if _numbers_columns(head[start]):
            start += 1
        elif start > 0 and _heads_columns(head[start - 1], head[start]):
            return None
        rows = head[start:]
        if rows and (cells := _header_for(rows, options.dims)):
            return table.Table(path, options, separator, table.Row(rows[0].where, cells), start)
    return None


def _is_value(cell: str) -> bool:
    return text.parsed_number(cell) is not None


def _is_comment(row: table.Row) -> bool:
    """Whether a row starts with #, and not with a spreadsheet's #N/A or #DIV/0!."""
    return row.cells[0].startswith("#") and not re.fullmatch(r"#[A-Z/0]+[!?]?", row.cells[0])


def _values(row: table.Row) -> list[str]:
    """The run of numbers with which a row ends."""
    texts = [at for at, cell in enumerate(row.cells) if not _is_value(cell)]
    return row.cells[texts[-1] + 1 :] if texts else row.cells


def _holds_coordinates(row: table.Row) -> bool:
    return sum(cell.lower() not in text.NO_VALUE for cell in _values(row)) >= 2


def _is_flawed_data(row: table.Row, like: table.Row) -> bool:
    """Whether a row above the first complete one is data with a gap or a slip, and not a title."""
    has_value = any(cell and _is_value(cell) for cell in row.cells)
    return has_value and len(row.cells) == len(like.cells) and not _is_comment(row)


def _numbers_columns(row: table.Row) -> bool:
    """Whether this is a header such as pandas' 0, 1, 2, 3 or R's V1, V2, V3, V4."""
    matches = [_COLUMN_NUMBER.fullmatch(cell) for cell in row.cells]
    numbers = [int(match[1]) for match in matches if match]
    counts_up = numbers in (list(range(len(numbers))), list(range(1, len(numbers) + 1)))
    is_pandas_point = row.cells in (["", "0", "1"], ["", "0", "1", "2"])
    others = [table.key(cell) for cell, match in zip(row.cells, matches, strict=True) if not match]
    are_headings = set(others) <= {"", *headings.NAME, *headings.IMAGE}
    return is_pandas_point or (
        counts_up and are_headings and len(numbers) >= _FEWEST_COLUMN_NUMBERS
    )


def _heads_columns(above: table.Row, first: table.Row) -> bool:
    """Whether the row above the numbers says that they are something else than coordinates."""
    filled = [cell for cell in above.cells if cell]
    is_title = len(filled) < max(2, len(_values(first))) or _is_comment(above)
    return not is_title and not _numbers_columns(above)


def _counts_rows(cells: list[str]) -> bool:
    """Whether these count up from 0 or 1, perhaps starting again for each sample."""
    if len(cells) < 2 or cells[0] not in ("0", "1") or not all(map(str.isdecimal, cells)):
        return False
    steps = list(pairwise(map(int, cells)))
    first, second = steps[0]
    return second == first + 1 and all(after in (before + 1, first) for before, after in steps)


def _header_for(rows: list[table.Row], dims: int | None) -> list[str] | None:
    rows = [row for row in rows if _holds_coordinates(row)]
    if not rows:
        return None
    fullest = max(rows, key=lambda row: len(_values(row)))
    width = len(fullest.cells)
    n_texts = width - len(_values(fullest))
    while not any(any(row.cells[width - 1 : width]) for row in rows):
        width -= 1  # Every row ends with a separator.
    n_values = width - n_texts
    counter = []
    if n_values > 2 and _counts_rows(["".join(row.cells[n_texts:][:1]) for row in rows]):
        n_values -= 1
        counter = ["row"]
    described = ["name", "label", *["note"] * n_texts][:n_texts] + counter
    if n_values in (2, 3):
        return [*described, *"xyz"[:n_values]]
    axes = "xyz"[: dims or 2]
    if n_values % len(axes):
        return None
    coordinates = [f"{axis}{at}" for at in range(n_values // len(axes)) for axis in axes]
    whole = [row.cells[width - n_values : width] for row in rows if len(row.cells) >= width]
    values = np.array([[text.parsed_number(cell) for cell in cells] for cells in whole], float)
    if len(axes) == 2 and n_values >= _FEWEST_WITH_BOX:
        if _is_box_round(values[:, :4], values[:, 4:]):
            return described + [BOX] * 4 + coordinates[:-4]
        if _is_box_round(values[:, -4:], values[:, :-4]):
            return described + coordinates[:-4] + [BOX] * 4
    return described + coordinates


def _is_box_round(numbers: Array, coordinates: Array) -> bool:
    """Whether four numbers of each row, in any usual order, are a box round its other points."""
    x, y = coordinates[:, ::2], coordinates[:, 1::2]
    a, b, c, d = numbers.T[..., None]
    for left, top, right, bottom in ((a, b, c, d), (a, c, b, d), (a, b, a + c, b + d)):
        is_inside = (left <= x) & (x <= right) & (top <= y) & (y <= bottom)
        is_snug = np.ptp(x, axis=1, keepdims=True) > _LEAST_BOX_FILL * (right - left)
        if (is_inside & is_snug).mean() > _LEAST_IN_BOX:
            return True
    return False
