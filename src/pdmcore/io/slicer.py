"""3D Slicer's markups, .mrk.json and the older .fcsv: one shape a file, read as LPS in mm."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from pdmcore.arrays import Array
from pdmcore.errors import FormatError
from pdmcore.io import table, text
from pdmcore.io.json_file import document, points_of
from pdmcore.io.records import LabelFile, Sample, Scheme

_TO_LPS = {"LPS": (1, 1, 1), "1": (1, 1, 1), "RAS": (-1, -1, 1), "0": (-1, -1, 1)}
_COLUMNS = ["id", "x", "y", "z", "ow", "ox", "oy", "oz", "vis", "sel", "lock", "label", "desc"]
_STATUS = 14  # the column, in Slicer 5, after those that the header names
_UNPLACED = ("0", "3")  # undefined, and skipped


def read(path: Path) -> LabelFile:
    """Reads either kind of file."""
    if path.suffix.lower() == ".fcsv":
        return _read_fcsv(path)
    with document(path, "a Slicer markups file") as root:
        markups = sorted(root["markups"], key=lambda one: one.get("type") != "Fiducial")
        if not markups or [one.get("type") for one in markups].count("Fiducial") > 1:
            raise FormatError(f"{path} must hold one list of points, and has {len(markups)}")
        points, *curves = (_placed(markup, path) for markup in markups)
        names = [str(point.get("label", "")) for point in markups[0]["controlPoints"]]
    name = re.sub(r"(\.mrk)?\.json$", "", path.name, flags=re.IGNORECASE)
    sample = Sample(points, name, str(path), curves=curves)
    return LabelFile(path, [sample], Scheme(point_names=names if all(names) else None))


def _placed(markup: dict[str, Any], path: Path) -> Array:
    rows = [
        point["position"] if point.get("positionStatus", "defined") == "defined" else [None] * 3
        for point in markup["controlPoints"]
    ]
    units = markup.get("coordinateUnits", "mm")
    millimetres = 0.001 if (units[0] if isinstance(units, list) else units) == "um" else 1.0
    return (
        _as_lps(points_of(rows, str(path)), markup.get("coordinateSystem", "LPS"), path)
        * millimetres
    )


def _read_fcsv(path: Path) -> LabelFile:
    system = re.search(r"CoordinateSystem\s*=\s*(\w+)", text.read_text(path), re.IGNORECASE)
    rows = table.from_header(path, lambda cells: len(cells) > 3 and any(cells[1:]))
    columns = _COLUMNS
    for row in rows:
        if re.match(r"#\s*columns", row.cells[0], re.IGNORECASE):
            columns = [cell.rpartition("=")[2].strip().lower() for cell in row.cells]
    rows = [row for row in rows if not row.cells[0].startswith("#")]
    if not rows or not {"x", "y", "z"} <= set(columns):
        raise FormatError(f"{path} is not a Slicer .fcsv file: it has no rows of x, y and z")
    axes = [columns.index(axis) for axis in "xyz"]
    label = columns.index("label") if "label" in columns else len(columns)
    for row in rows:
        if len(row.cells) <= max(axes):
            raise FormatError(f"{row.where}: expected the columns {', '.join(columns[:4])}")
    points = table.numbers(rows, axes)
    points[["".join(row.cells[_STATUS : _STATUS + 1]) in _UNPLACED for row in rows]] = np.nan
    names = ["".join(row.cells[label : label + 1]) for row in rows]
    sample = Sample(_as_lps(points, system[1] if system else "RAS", path), path.stem, str(path))
    return LabelFile(path, [sample], Scheme(point_names=names if all(names) else None))


def _as_lps(points: Array, system: str, path: Path) -> Array:
    if system.upper() not in _TO_LPS:
        raise FormatError(f"{path} has the coordinate system {text.quoted(system)}, not LPS or RAS")
    return np.asarray(points * _TO_LPS[system.upper()])
