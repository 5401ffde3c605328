"""The columns of a table that say whether each point is in view.

A cell is a chance from 0 to 1, or true or false. Columns that hold a 2 anywhere follow COCO: 0 is
not placed, 1 is placed but covered, and 2 is in view.
"""

from array import array

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.io import keypoint_flags, table, text
from pdmcore.io.records import Sample

HEADINGS = ("visibility", "visible", "vis", "v")
_VISIBLE_FROM_CHANCE = 0.5
_NO = ("false", "no")


def heading_beside(x_heading: str, word: str) -> str:
    """A heading with `word` in place of its x: nose_x gives nose_v, and x0 gives v0."""
    return x_heading[:-1] + word if x_heading[-1] in "xX" else word + x_heading[1:]


def columns_beside(x_columns: list[int], header: table.Row) -> list[int | None]:
    """The column of each point's visibility, or None where it has none."""
    bare = [table.without_unit(cell).lower() for cell in header.cells]
    column_of = {heading: column for column, heading in enumerate(bare)}
    columns = []
    for x_column in x_columns:
        choices = (heading_beside(bare[x_column], word) for word in HEADINGS)
        columns.append(next((column_of[one] for one in choices if one in column_of), None))
    return columns


def cells(sample: Sample) -> list[str]:
    """1 for each point that is in view, and 0 for one that is covered or missing."""
    placed = ~np.isnan(sample.points[:, 0])
    visible = placed if sample.visible is None else placed & sample.visible
    return ["1" if flag else "0" for flag in visible]


class Flags:
    """Gathers the visibility of each row's points."""

    def __init__(self, columns: list[int | None]) -> None:
        self._columns = columns if any(column is not None for column in columns) else []
        self._values = array("f")

    def add(self, row: table.Row) -> None:
        """Reads one row. A cell that says nothing is NaN."""
        for column in self._columns:
            cell = row.text_at(column)
            value = 0.0 if cell.lower() in _NO else text.parsed_number(cell)
            self._values.append(np.nan if value is None else value)

    def visible(self, shapes: Array) -> Array | None:
        """(rows, points), or None with no columns. Points that are not placed become NaN."""
        if not self._columns:
            return None
        values = np.frombuffer(self._values, np.float32).reshape(shapes.shape[:2])
        if (values == keypoint_flags.VISIBLE).any():
            shapes[values == keypoint_flags.UNLABELLED] = np.nan
            return np.asarray(np.isnan(values) | (values >= keypoint_flags.VISIBLE))
        return np.asarray(np.isnan(values) | (values >= _VISIBLE_FROM_CHANCE))
