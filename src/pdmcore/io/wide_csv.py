"""CSV with one sample a row, as MUCT, ml-morph and spreadsheets have it."""

import re
from pathlib import Path

import numpy as np

from pdmcore.arrays import Array
from pdmcore.errors import FormatError
from pdmcore.images import IMAGE_SUFFIXES
from pdmcore.io import deeplabcut, table, text
from pdmcore.io.limits import read_bytes
from pdmcore.io.records import Axes, LabelFile, Sample, Scheme
from pdmcore.io.spreadsheet import as_text, from_text

# The headings of coordinates, in order of preference: X1, then 1x or lm1_x, nose_x and x_nose.
_HEADINGS = (
    r"(?P<axis>[xyz])[ _.-]?(?P<point>[0-9]{1,9})",
    r"(?:lm|p|pt|point|landmark)?[ _.-]?(?P<point>[0-9]{1,9})[ _.-]?(?P<axis>[xyz])",
    r"(?P<point>.+)[ _.-](?P<axis>[xyz])",
    r"(?P<axis>[xyz])[ _.-](?P<point>.+)",
)
_ROLES = {
    "name": ("name", "id", "specimen", "sample", "specimenid", "sampleid"),
    "image": ("image", "file", "filename", "imagename", "imagefile", "imagepath", "path", "photo"),
    "scale": ("scale",),
    "group": ("group", "subject"),
}
_OWN_HEADER = ["name", "image"]
_SUMMARIES = ("total", "totals", "sum", "mean", "average")


def holds_labels(path: Path) -> bool:
    """Whether this is a table of landmarks, and not some other table."""
    return b"\0" not in read_bytes(path) and bool(table.from_header(path, _is_header))


def read(path: Path) -> LabelFile:
    """Reads a wide table, or one of DeepLabCut's."""
    rows = table.from_header(path, _is_header)
    if not rows:
        raise FormatError(
            f"{path} has no header that names coordinates, such as x0,y0,x1,y1 or nose_x,nose_y"
        )
    if deeplabcut.is_header(rows[0].cells):
        return deeplabcut.read_rows(path, rows)
    header = rows[0]
    point_names, grid = _coordinates(header)
    columns = grid.ravel().tolist()
    keys = [re.sub(r"[\W_]", "", cell).lower() for cell in header.cells]
    roles = {
        role: next((keys.index(key) for key in choices if key in keys), None)
        for role, choices in _ROLES.items()
    }
    if roles["name"] is None:
        roles["name"] = roles["image"] if roles["image"] is not None or 0 in columns else 0
    own = keys[:2] == _OWN_HEADER
    rows = table.records(header, rows[1:], columns)
    shapes = table.numbers(rows, columns).reshape(len(rows), *grid.shape)
    if len(rows) > 1 and _is_summary(rows[-1], shapes):
        text.warn(f"{rows.pop().where} sums up the others, and is left out")
        shapes = shapes[:-1]
    if not own and grid.shape[1] == 2:
        _hide_origins(shapes, muct="tag" in keys)

    samples = []
    for index, (row, points) in enumerate(zip(rows, shapes, strict=True)):
        said = {role: "" if at is None else from_text(row.cells[at]) for role, at in roles.items()}
        if np.isnan(points).all() and not (own and said["name"]):
            text.warn(f"{row.where} has no coordinates, and is left out")
            continue
        image = said["image"] or said["name"] * said["name"].lower().endswith(IMAGE_SUFFIXES)
        sample = Sample(points, said["name"] or str(index), row.where, image or None)
        sample.scale, sample.group = text.scale(said["scale"], row.where), said["group"] or None
        samples.append(sample)
    # ml-morph takes tables with y up, and writes its own, which have boxes, with y down.
    axes: Axes = "pixels" if own or "tag" in keys or "boxtop" in keys else "unknown_y"
    if "yaxis" in keys and all(row.cells[keys.index("yaxis")].lower() == "up" for row in rows):
        axes = "y_up"
    return LabelFile(path, samples, Scheme(point_names=point_names), axes)


def _is_header(cells: list[str]) -> bool:
    return deeplabcut.is_header(cells) or bool(_headings(cells))


def _headings(cells: list[str]) -> list[tuple[str, str, int]]:
    """The (point, axis, column) of each coordinate."""
    bare = [re.sub(r"[(\[][^()\[\]]*[)\]]$", "", from_text(cell)).strip() for cell in cells]
    for rank, pattern in enumerate(_HEADINGS):
        matches = [re.fullmatch(pattern, cell, re.IGNORECASE) for cell in bare]
        found = [
            (str(int(match["point"])) if rank < 2 else match["point"], match["axis"].lower(), at)
            for at, match in enumerate(matches)
            if match
        ]
        if {"x", "y"} <= {axis for _, axis, _ in found}:
            return found
    return []


def _coordinates(header: table.Row) -> tuple[list[str] | None, Array]:
    """The points' names unless they are numbers, and their columns as (points, dims)."""
    points: dict[str, dict[str, int]] = {}
    for point, axis, column in _headings(header.cells):
        if points.setdefault(point, {}).setdefault(axis, column) != column:
            raise FormatError(
                f"{header.where}: two columns are {text.quoted(header.cells[column])}"
            )
    axes = "xyz" if any("z" in columns for columns in points.values()) else "xy"
    for point, columns in points.items():
        for axis in set(axes) - set(columns):
            raise FormatError(f"{header.where}: point {text.quoted(point)} has no {axis} column")
    numbered = all(re.fullmatch("[0-9]{1,9}", point) for point in points)
    order = sorted(points, key=int) if numbered else list(points)
    grid = np.array([[points[point][axis] for axis in axes] for point in order])
    return None if numbered else order, grid


def _is_summary(last: table.Row, shapes: Array) -> bool:
    """Whether the last row is a spreadsheet's total or average of the others."""
    if not any(cell.lower().rstrip(":") in _SUMMARIES for cell in last.cells):
        return False
    total, counts = np.nansum(shapes[:-1], axis=0), (~np.isnan(shapes[:-1])).sum(axis=0)
    given = np.isfinite(shapes[-1]) & (counts > 0)
    return any(np.allclose(shapes[-1][given], total[given] / n, 0.01) for n in (1, counts[given]))


def _hide_origins(shapes: Array, muct: bool) -> None:
    """Makes (0, 0) missing, unless the shapes are centred or are all registered on that point."""
    origins = (shapes == 0).all(axis=2)
    if not muct:
        origins &= ~origins.all(axis=0) & ((shapes < 0).sum() <= shapes.size / 10)
    shapes[origins] = np.nan


def write(labels: LabelFile) -> str:
    """The text of a table: name, image, scale and group where there are any, then the points."""
    samples = labels.samples
    n_points, dims = samples[0].points.shape
    names = labels.scheme.point_names or []
    headings = [as_text(f"{name}_{axis}") for name in names for axis in "xyz"[:dims]]
    read_back = [point for point, _, _ in _headings([cell.strip() for cell in headings])[::dims]]
    if len(set(read_back)) != n_points or read_back != names or "".join(names).isdecimal():
        headings = [f"{axis}{point}" for point in range(n_points) for axis in "xyz"[:dims]]
    columns = {
        "name": [as_text(sample.name) for sample in samples],
        "image": [as_text(sample.image or "") for sample in samples],
    }
    if labels.axes == "y_up":
        columns["y_axis"] = ["up"] * len(samples)
    if any(sample.scale for sample in samples):
        columns["scale"] = [table.cell(sample.scale) for sample in samples]
    if any(sample.group for sample in samples):
        columns["group"] = [as_text(sample.group or "") for sample in samples]
    if samples[0].confidence is not None:
        columns["confidence"] = [table.cell(sample.confidence) for sample in samples]
    rows = (
        [*(column[at] for column in columns.values()), *map(table.cell, sample.points.ravel())]
        for at, sample in enumerate(samples)
    )
    return table.written([[*columns, *headings], *rows])
