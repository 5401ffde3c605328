"""iBUG .pts: one shape a file, counted from 1. Also reads IDAV Landmark's 3-D .pts."""

import re
from pathlib import Path

import numpy as np

from pdmcore.errors import FormatError
from pdmcore.io import text
from pdmcore.io.records import LabelFile, Sample

_IDAV_MISSING = 9999


def read(path: Path) -> LabelFile:
    """Reads either kind of .pts file."""
    lines = text.read_lines(path)
    if len(lines) > 1 and lines[0].text.lower().startswith("version") and lines[1].text.isdigit():
        return _read_idav(path, lines[1], lines[2:])
    start = next((at for at, line in enumerate(lines) if line.text.endswith("{")), None)
    if start is None:
        raise FormatError(f"{path} is not an iBUG .pts file: no '{{' opens its points")
    end = next((at for at in range(start, len(lines)) if lines[at].text.endswith("}")), None)
    if end is None:
        raise lines[-1].error("the file is cut off: no '}' closes its points")
    if end + 1 < len(lines):
        raise lines[end + 1].error("there is more after the '}'; a .pts file holds one shape")
    last = lines[end]._replace(text=lines[end].text[:-1].strip())
    rows = [line for line in (*lines[start + 1 : end], last) if line.text]
    for line in lines[: start + 1]:
        declared = re.match(r"n_points\s*[:=]?\s*([^\s{]*)", line.text, re.IGNORECASE)
        if declared and text.count(declared[1], line.where) != len(rows):
            raise line.error(f"n_points is {declared[1]}, but {len(rows)} points follow")
    return LabelFile(path, [Sample(text.point_rows(rows, plus=-1), path.stem, str(path))])


def _read_idav(path: Path, header: text.Line, rows: list[text.Line]) -> LabelFile:
    if text.count(header.text, header.where) != len(rows):
        raise header.error(f"this IDAV file declares {header.text} points, but {len(rows)} follow")
    unnamed = [line._replace(text=line.text.split(maxsplit=1)[-1]) for line in rows]
    points = text.point_rows(unnamed, dims=(3,))
    points[(points == _IDAV_MISSING).all(axis=1)] = np.nan
    labels = LabelFile(path, [Sample(points, path.stem, str(path))])
    labels.scheme.point_names = [line.text.split()[0] for line in rows]
    return labels


def write(labels: LabelFile) -> str:
    """The text of an iBUG file. A missing point is `NaN NaN`."""
    points = labels.samples[0].points
    rows = [" ".join(text.written(value, plus=1) for value in point) for point in points]
    return "\n".join(["version: 1", f"n_points: {len(rows)}", "{", *rows, "}", ""])
