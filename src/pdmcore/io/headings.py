"""What the headings of a table mean: which columns hold points, and which describe a sample."""

import re
from typing import NamedTuple, TypeAlias

from pdmcore.errors import FormatError
from pdmcore.images import IMAGE_SUFFIXES
from pdmcore.io import table, text

# The headings of each role as `table.key` spells them, in order of preference.
NAME = ("name", "id", "specimen", "sample", "specimenid", "sampleid")
IMAGE = ("image", "file", "filename", "imagename", "imagefile", "imagepath", "path", "photo")
GROUP = ("group", "subject")
CONFIDENCE = ("confidence", "likelihood", "instancescore")
# What comes before an attribute's name. So no name can pass for a coordinate, or for a formula.
ATTRIBUTE = "attribute:"

# A table names all its points in one of these styles.
_AXIS_THEN_NUMBER = re.compile(r"(?P<axis>[xyz])[ _.-]?(?P<point>[0-9]{1,9})", re.IGNORECASE)
_NAME_THEN_AXIS = re.compile(r"(?P<point>.+?)(?:[ _.-]|(?<=\d))(?P<axis>[xyz])", re.IGNORECASE)
_AXIS_THEN_NAME = re.compile(r"(?P<axis>[xyz])[ _.-](?!axis$|\d+$)(?P<point>.+)", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:lm|p|pt|point|landmark)?[ _.-]?([0-9]{1,9})", re.IGNORECASE)

# For each point, the column of each of its axes.
_Points: TypeAlias = dict[str, dict[str, list[int]]]


class PointColumns(NamedTuple):
    """Where the points of a table with one sample a row are."""

    names: list[str] | None  # None if the points are only numbered
    columns: list[int]  # x and y of the first point, then of the second, and so on
    dims: int
    unused: list[str]  # the headings of other pairs of coordinates, which are no box


def is_image_name(name: str) -> bool:
    """Whether this text ends as the name of an image file does."""
    return name.lower().endswith(IMAGE_SUFFIXES)


def image_column(source: table.Table, first: table.Row) -> int | None:
    """The column that names the images: by its heading, or else by its first value."""
    by_value = next((at for at, cell in enumerate(first.cells) if is_image_name(cell)), None)
    by_heading = source.column(IMAGE)
    return by_value if by_heading is None else by_heading


def attribute_columns(header: table.Row) -> dict[str, int]:
    """The column of each attribute, by its name."""
    columns: dict[str, int] = {}
    for column, cell in enumerate(header.cells):
        if not _is_attribute(cell):
            continue
        if columns.setdefault(cell[len(ATTRIBUTE) :].strip(), column) != column:
            raise FormatError(f"{header.where}: two columns are {text.quoted(cell)}")
    return columns


def _is_attribute(heading: str) -> bool:
    return heading.lower().startswith(ATTRIBUTE)


def count_points(cells: list[str]) -> int:
    """How many points a row would name if it were a header."""
    return max(len(_paired(points)) for points in _by_style(cells))


def point_columns(header: table.Row) -> PointColumns:
    """The points of the style that names the most. The corners and the size of a box are none."""
    styles = _without_boxes(_by_style(header.cells), header.cells)
    points = max(styles, key=lambda style: len(_paired(style)))
    axes = "xyz" if any("z" in columns for columns in points.values()) else "xy"
    for point, columns in points.items():
        for axis in axes:
            if axis not in columns:
                raise FormatError(
                    f"{header.where}: point {text.quoted(point)} has no {axis} column"
                )
            if len(columns[axis]) > 1:
                heading = text.quoted(header.cells[columns[axis][1]])
                raise FormatError(f"{header.where}: two columns are {heading}")
    numbers = {point: int(match[1]) for point in points if (match := _NUMBERED.fullmatch(point))}
    numbered = len(set(numbers.values())) == len(points)
    order = sorted(points, key=numbers.__getitem__) if numbered else list(points)
    used = [points[point][axis][0] for point in order for axis in axes]
    others = {style[point]["x"][0] for style in styles for point in _paired(style)} - set(used)
    return PointColumns(
        names=None if numbered else order,
        columns=used,
        dims=len(axes),
        unused=[header.cells[column] for column in sorted(others)],
    )


def _by_style(cells: list[str]) -> list[_Points]:
    """The points that each style finds. The last style is x, y, x, y, with no names at all."""
    bare = ["" if _is_attribute(cell) else table.without_unit(cell) for cell in cells]
    styles = []
    for pattern in (_AXIS_THEN_NUMBER, _NAME_THEN_AXIS, _AXIS_THEN_NAME):
        points: _Points = {}
        for column, heading in enumerate(bare):
            if match := pattern.fullmatch(heading):
                point = str(int(match["point"])) if pattern is _AXIS_THEN_NUMBER else match["point"]
                points.setdefault(point, {}).setdefault(match["axis"].lower(), []).append(column)
        styles.append(points)
    repeated: _Points = {}
    for axis in "xyz":
        columns = [column for column, heading in enumerate(bare) if heading.lower() == axis]
        for number, column in enumerate(columns):
            repeated.setdefault(str(number), {})[axis] = [column]
    return [*styles, repeated if len(repeated) > 1 else {}]


def _paired(points: _Points) -> list[str]:
    return [point for point, columns in points.items() if "x" in columns and "y" in columns]


def _without_boxes(styles: list[_Points], cells: list[str]) -> list[_Points]:
    """Takes out x1, y1, x2, y2 beside named points, x_min with x_max, and a point with a size."""
    keys = {table.key(cell) for cell in cells}

    def is_box(point: str) -> bool:
        name = table.key(point)
        sizes = [{f"{name}w", f"{name}h"}, {f"{name}width", f"{name}height"}]
        is_corner = name in ("min", "max") and {"xmin", "xmax"} <= keys
        return is_corner or any(size <= keys for size in sizes)

    numbered, *others = styles
    named = [{point: axes for point, axes in one.items() if not is_box(point)} for one in others]
    most_named = max(len(_paired(style)) for style in named)
    if most_named >= 2 and set(numbered) in ({"0", "1"}, {"1", "2"}):
        return named
    if most_named == 0 and not _paired(numbered):
        return styles
    return [numbered, *named]
