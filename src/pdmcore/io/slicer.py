"""3D Slicer's markups, .mrk.json and the older .fcsv: one shape a file, read as LPS in mm."""

import csv
import re
from pathlib import Path
from typing import Any

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.errors import FormatError
from pdmcore.io import json_file, text
from pdmcore.io.records import LabelFile, ReadOptions, Sample, Scheme

LAYOUT = '{"markups": [{"type": "Fiducial", "controlPoints": [{"position": [x, y, z]}, ...'

# What turns each coordinate system into LPS. Older files give the system as a number.
_TO_LPS = {"LPS": (1, 1, 1), "1": (1, 1, 1), "RAS": (-1, -1, 1), "0": (-1, -1, 1)}
_MILLIMETRES_IN_A_MICROMETRE = 0.001
# The columns of an .fcsv file that does not name them.
_COLUMNS = ["id", "x", "y", "z", "ow", "ox", "oy", "oz", "vis", "sel", "lock", "label", "desc"]
# Slicer 5 writes each point's status in this column, after those that the header names.
_STATUS_COLUMN = 14
_UNPLACED_STATUSES = ("0", "3")  # undefined, and skipped


def recognises(contents: str) -> bool:
    """Whether this JSON is Slicer's."""
    return '"markups"' in contents and '"controlPoints"' in contents


def read(path: Path, options: ReadOptions) -> LabelFile:
    """Reads either kind of file."""
    if path.suffix.lower() == ".fcsv":
        sample, names = _read_fcsv(path, options)
    else:
        sample, names = _read_json(path, options)
    return LabelFile(path, [sample], Scheme(point_names=names if all(names) else None))


def _read_json(path: Path, options: ReadOptions) -> tuple[Sample, list[str]]:
    """The list of points is the shape, and any other markups are its curves."""
    root = json_file.parse(path, options.encoding)
    with json_file.expecting(path, "a Slicer markups file"):
        lists = [markup for markup in root["markups"] if markup.get("type") == "Fiducial"]
        markups = lists + [markup for markup in root["markups"] if markup.get("type") != "Fiducial"]
        if not markups or len(lists) > 1:
            raise FormatError(f"{path} must hold one list of points, and has {len(lists)}")
        points, *curves = (_control_points(markup, path) for markup in markups)
        names = [str(point.get("label", "")) for point in markups[0]["controlPoints"]]
    name = re.sub(r"(\.mrk)?\.json$", "", path.name, flags=re.IGNORECASE)
    return Sample(points, name=name, where=str(path), curves=curves), names


def _control_points(markup: dict[str, Any], path: Path) -> Array:
    rows = [
        point["position"] if point.get("positionStatus", "defined") == "defined" else [None] * 3
        for point in markup["controlPoints"]
    ]
    points = json_file.points_of(rows, str(path), dims=(3,))
    units = markup.get("coordinateUnits", "mm")
    unit = units[0] if isinstance(units, list) else units
    if unit == "um":
        points *= _MILLIMETRES_IN_A_MICROMETRE
    return _as_lps(points, markup.get("coordinateSystem", "LPS"), path)


def _read_fcsv(path: Path, options: ReadOptions) -> tuple[Sample, list[str]]:
    system = "RAS"
    columns = _COLUMNS
    points = []
    names = []
    for number, line in enumerate(text.read_text(path, options.encoding).splitlines(), 1):
        where = f"{path}, line {number}"
        if stated := re.match(r"\W*CoordinateSystem\s*=\s*(\w+)", line, re.IGNORECASE):
            system = stated[1]
        elif stated := re.match(r"\W*columns\s*=(.*)", line, re.IGNORECASE):
            columns = [cell.strip(' "').lower() for cell in stated[1].split(",")]
        elif line.strip(", \t") and not line.lstrip(' "').startswith("#"):
            cells = _cells(line, where)
            row = dict(zip(columns, cells, strict=False))
            if not row.keys() >= set("xyz"):
                raise FormatError(f"{where}: expected the columns id, x, y and z, with commas")
            status = cells[_STATUS_COLUMN] if len(cells) > _STATUS_COLUMN else None
            point = [text.number(row[axis], where) for axis in "xyz"]
            points.append([np.nan] * 3 if status in _UNPLACED_STATUSES else point)
            names.append(row.get("label", ""))
    if not points:
        raise FormatError(f"{path} is not a Slicer .fcsv file: it has no rows of x, y and z")
    return Sample(_as_lps(np.array(points), system, path), name=path.stem, where=str(path)), names


def _cells(line: str, where: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line]))]
    except csv.Error as error:
        raise FormatError(f"{where}: {error}") from error


def _as_lps(points: Array, system: str, path: Path) -> Array:
    if system.upper() not in _TO_LPS:
        raise FormatError(f"{path} has the coordinate system {text.quoted(system)}, not LPS or RAS")
    return np.asarray(points * _TO_LPS[system.upper()])
