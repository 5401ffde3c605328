"""Telling which layout a table of landmarks has, and handing it to that layout's reader."""

from dataclasses import replace
from pathlib import Path

from pdmcore._base.warnings import warn
from pdmcore.errors import FormatError
from pdmcore.io import (
    bare_table,
    categories,
    columns,
    deeplabcut,
    headings,
    long_csv,
    openface,
    table,
    text,
    wide_csv,
    workbook,
)
from pdmcore.io.records import LabelFile, ReadOptions

_EXPECTED = f"""Expected one of these layouts:
  one sample a row    image,x0,y0,x1,y1,...  or  image,nose_x,nose_y,tail_x,tail_y,...
  one point a row     image,point,x,y        or  ImageJ's results, with Label, X and Y
  no header           photo.jpg,10.5,20,31,40.5,...  (x and y in turn; for 3-D, dims=3 or --dims 3)
  one shape a file    10.5 20                (one point a line)
  DeepLabCut's rows scorer, bodyparts and coords, or OpenFace's columns x_0 ... y_0 ...
For any other table, {columns.HOW}"""


def holds_labels(path: Path, options: ReadOptions) -> bool:
    """Whether this is a table of landmarks, and not some other table."""
    if path.suffix.lower() == deeplabcut.HDF5_SUFFIX:
        return True
    return bool(table.find(path, options, _is_header) or bare_table.find(path, options))


def holds_one_shape(path: Path, options: ReadOptions) -> bool:
    """Whether this is nothing but one point a line, as ImageJ saves XY coordinates."""
    if table.find(path, options, _is_header):
        return False
    source = bare_table.find(path, options)
    return source is not None and source.header.cells in (["x", "y"], ["x", "y", "z"])


def read_workbook(path: Path, options: ReadOptions) -> LabelFile:
    """Reads the sheet that has landmarks. A category chooses among several."""
    names = [name for name, rows in workbook.sheets(path).items() if any(map(any, rows))]
    if not names:
        raise FormatError(f"{path} is empty")
    if options.category is None:
        headed = [
            one for one in names if table.find(path, replace(options, category=one), _is_header)
        ]
        names = headed or names
    sheet = min(categories.choose(path, names, options.category, "sheets"))
    return read(path, replace(options, category=sheet))


def read(path: Path, options: ReadOptions) -> LabelFile:
    """Reads a table in any of the layouts."""
    if path.suffix.lower() == deeplabcut.HDF5_SUFFIX:
        return deeplabcut.read_hdf5(path, options)
    if options.columns:
        source = columns.find(path, options)
    else:
        source = table.find(path, options, _is_header) or _without_header(path, options)
    cells = source.header.cells
    if deeplabcut.is_header(cells):
        return deeplabcut.read_table(source)
    if openface.is_header(cells):
        return openface.read_table(source)
    if long_csv.is_header(cells) and headings.count_points(cells) < 2:
        return long_csv.read_table(source)
    return wide_csv.read_table(source)


def _is_header(cells: list[str]) -> bool:
    return (
        deeplabcut.is_header(cells) or long_csv.is_header(cells) or headings.count_points(cells) > 0
    )


def _without_header(path: Path, options: ReadOptions) -> table.Table:
    source = bare_table.find(path, options)
    if source is None:
        if path.suffix.lower() not in workbook.SUFFIXES:
            text.read_lines(path, options.encoding)  # This names an empty file, or an encoding.
        start = ",".join(cell for row in table.head(path, options, ",")[:1] for cell in row.cells)
        raise FormatError(
            f"{path} has no header that names coordinates, and starts {text.quoted(start)}. "
            f"{_EXPECTED}"
        )
    if bare_table.BOX in source.header.cells:
        first = source.header.cells.index(bare_table.BOX) + 1
        warn(
            f"{path}: columns {first} to {first + 3} are a box round the other points, and are not "
            "read. If they are points, name the columns with columns= (--columns points=...)"
        )
    elif options.dims is None and not long_csv.is_header(source.header.cells):
        warn(
            f"{path} has no header that names coordinates, so each row is read as x, y, x, y: "
            "confirm this with dims=2 (--dims 2), give dims=3 for x, y, z, or name the columns "
            "with columns= (--columns)"
        )
    return source
