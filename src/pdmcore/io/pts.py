"""iBUG .pts: one shape a file, counted from 1. Also reads IDAV Landmark's 3-D .pts.

The 1 is added and subtracted in decimals, because in floats 0.1 + 1 - 1 is not 0.1.
"""

import math
import re
from decimal import Decimal
from pathlib import Path

import numpy as np

from pdmcore.errors import FormatError
from pdmcore.io import text
from pdmcore.io.records import LabelFile, ReadOptions, Sample, Scheme

FIRST_PIXEL = 1  # the coordinate that iBUG gives to the top-left pixel
_IDAV_MISSING = 9999  # in every coordinate of a point


def read(path: Path, options: ReadOptions) -> LabelFile:
    """Reads either kind of .pts file."""
    lines = text.read_lines(path, options.encoding)
    if len(lines) > 1 and lines[0].text.lower().startswith("version") and lines[1].text.isdigit():
        return _read_idav(path, header=lines[1], rows=lines[2:])
    points = text.point_rows(_point_lines(path, lines), parse=_counted_from_zero)
    sample = Sample(points, name=path.stem, where=str(path))
    return LabelFile(path, [sample], informal_marks=True, counted_from=FIRST_PIXEL)


def _point_lines(path: Path, lines: list[text.Line]) -> list[text.Line]:
    """The lines between the braces, which must be as many as the header declares."""
    start = next((at for at, line in enumerate(lines) if line.text.endswith("{")), None)
    if start is None:
        raise FormatError(f"{path} is not an iBUG .pts file: no '{{' opens its points")
    end = next((at for at in range(start, len(lines)) if lines[at].text.endswith("}")), None)
    if end is None:
        raise lines[-1].error("the file is cut off: no '}' closes its points")
    if end + 1 < len(lines):
        raise lines[end + 1].error("there is more after the '}'; a .pts file holds one shape")
    before_brace = lines[end]._replace(text=lines[end].text.removesuffix("}").strip())
    rows = [line for line in (*lines[start + 1 : end], before_brace) if line.text]
    for line in lines[: start + 1]:
        declared = re.match(r"n_points\s*[:=]?\s*([^\s{]*)", line.text, re.IGNORECASE)
        if declared and text.count(declared[1], line.where) != len(rows):
            raise line.error(f"n_points is {declared[1]}, but {len(rows)} points follow")
    return rows


def _counted_from_zero(word: str, where: str) -> float:
    if math.isnan(text.number(word, where)):
        return math.nan
    return float(Decimal(text.plain_number(word)) - FIRST_PIXEL)


def _counted_from_one(value: float) -> str:
    return format(Decimal(repr(value)) + FIRST_PIXEL, "f")


def _read_idav(path: Path, header: text.Line, rows: list[text.Line]) -> LabelFile:
    if text.count(header.text, header.where) != len(rows):
        raise header.error(f"this IDAV file declares {header.text} points, but {len(rows)} follow")
    names = [line.text.split()[0] for line in rows]
    unnamed = [line._replace(text=line.text.split(maxsplit=1)[-1]) for line in rows]
    points = text.point_rows(unnamed, dims=(3,))
    points[(points == _IDAV_MISSING).all(axis=1)] = np.nan
    sample = Sample(points, name=path.stem, where=str(path))
    return LabelFile(path, [sample], Scheme(point_names=names))


def write(labels: LabelFile) -> str:
    """The text of an iBUG file. A missing point is `NaN NaN`."""
    rows = [" ".join(map(_counted_from_one, point)) for point in labels.samples[0].points.tolist()]
    return "\n".join(["version: 1", f"n_points: {len(rows)}", "{", *rows, "}", ""])
