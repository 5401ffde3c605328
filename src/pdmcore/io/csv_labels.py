"""Telling which layout a table of landmarks has, and handing it to that layout's reader."""

from pathlib import Path

from pdmcore._base.warnings import warn
from pdmcore.errors import FormatError
from pdmcore.io import bare_table, deeplabcut, headings, long_csv, openface, table, text, wide_csv
from pdmcore.io.records import LabelFile, ReadOptions

_EXPECTED = """Expected one of these layouts:
  one sample a row    image,x0,y0,x1,y1,...  or  image,nose_x,nose_y,tail_x,tail_y,...
  one point a row     image,point,x,y        or  ImageJ's results, with Label, X and Y
  no header           photo.jpg,10.5,20,31,40.5,...  (x and y in turn; for 3-D, dims=3 or --dims 3)
  one shape a file    10.5 20                (one point a line)
  DeepLabCut's rows scorer, bodyparts and coords, or OpenFace's columns x_0 ... y_0 ..."""


def holds_labels(path: Path, options: ReadOptions) -> bool:
    """Whether this is a table of landmarks, and not some other table."""
    return bool(table.find(path, options.encoding, _is_header) or bare_table.find(path, options))


def holds_one_shape(path: Path, options: ReadOptions) -> bool:
    """Whether this is nothing but one point a line, as ImageJ saves XY coordinates."""
    if table.find(path, options.encoding, _is_header):
        return False
    source = bare_table.find(path, options)
    return source is not None and source.header.cells in (["x", "y"], ["x", "y", "z"])


def read(path: Path, options: ReadOptions) -> LabelFile:
    """Reads a table in any of the layouts."""
    source = table.find(path, options.encoding, _is_header)
    if source is None:
        return _read_bare(path, options)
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


def _read_bare(path: Path, options: ReadOptions) -> LabelFile:
    source = bare_table.find(path, options)
    if source is None:
        first = text.read_lines(path, options.encoding)[0]
        raise FormatError(
            f"{path} has no header that names coordinates, and starts {text.quoted(first.text)}. "
            f"{_EXPECTED}"
        )
    if long_csv.is_header(source.header.cells):
        return long_csv.read_table(source)
    if options.dims is None:
        warn(
            f"{path} has no header that names coordinates, so each row is read as x, y, x, y: "
            f"confirm this with dims=2 (--dims 2), or give dims=3 for x, y, z"
        )
    return wide_csv.read_table(source)
