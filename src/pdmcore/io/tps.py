"""Rohlf's TPS, as tpsDig writes it: many specimens a file, with y up.

Coordinates stay in the file's units. `SCALE=` is kept beside them and never applied.
"""

import re
from collections import deque
from pathlib import Path, PureWindowsPath

import numpy as np

from pdmcore.arrays import Array
from pdmcore.errors import FormatError
from pdmcore.io import text
from pdmcore.io.records import LabelFile, Sample

_KEYWORD = re.compile(r"([A-Za-z][A-Za-z0-9]*)\s*=\s*(.*)")
_MISSING = (-1, -999)  # in every coordinate of a point


def read(path: Path) -> LabelFile:
    """Reads every specimen. Its name is its ID, or failing that the name of its image."""
    lines = deque(text.read_lines(path))
    samples: list[Sample] = []
    seen: set[str] = set()
    curves: list[tuple[text.Line, int, Sample]] = []
    while lines:
        line = lines.popleft()
        match = _KEYWORD.fullmatch(line.text)
        key, value = (match[1].upper(), match[2]) if match else ("", "")
        if key in ("LM", "LM3"):
            declared, name = [*value.split(maxsplit=1), "", ""][:2]
            points = _points(line, declared, lines, (3,) if key == "LM3" else (2, 3))
            samples.append(Sample(points, name, line.where))
            seen.clear()
        elif not samples:
            if key in ("ID", "IMAGE", "SCALE", "POINTS") or _is_point(line):
                raise line.error("a specimen must start with LM=")
        elif key == "POINTS":
            samples[-1].curves.append(_points(line, value, lines, (2, 3)))
        elif key in ("CURVES", "OUTLINES"):
            curves.append(
                (line, len(samples[-1].curves) + text.count(value, line.where), samples[-1])
            )
        elif key in ("ID", "IMAGE", "SCALE"):
            if key in seen:
                raise line.error(f"a second {key}= in one specimen: is an LM= line lost?")
            seen.add(key)
            _describe(samples[-1], key, value, line)
        elif not key and _is_point(line):
            raise line.error("there are more points than the count above them declares")
        elif not key and "COMMENT" not in seen:
            raise line.error(f"expected KEYWORD=value, found {text.quoted(line.text)}")
        elif key == "COMMENT":
            seen.add(key)
    if not samples:
        raise FormatError(f"{path} is not a TPS file: it has no LM= line")
    for line, declared_curves, sample in curves:
        if len(sample.curves) < declared_curves:
            text.warn(f"{line.where}: {line.text}, but the specimen has {len(sample.curves)}")
    for index, sample in enumerate(samples):
        unnamed = path.stem if len(samples) == 1 else f"{path.stem}_{index}"
        sample.name = sample.name or PureWindowsPath(sample.image or "").stem or unnamed
    return LabelFile(path, samples, axes="y_up")


def _is_point(line: text.Line) -> bool:
    return re.fullmatch(r"[-+.,;eE\d\s]+", line.text) is not None


def _points(
    header: text.Line, declared: str, lines: deque[text.Line], dims: tuple[int, ...]
) -> Array:
    rows: list[text.Line] = []
    for _ in range(text.count(declared, header.where)):
        if not lines or "=" in lines[0].text:
            raise header.error(f"{declared} points are declared, but {len(rows)} follow")
        rows.append(lines.popleft())
    points = text.point_rows(rows, dims=dims)
    points[_marked_missing(points)] = np.nan
    return points


def _marked_missing(points: Array) -> Array:
    return np.asarray(np.isin(points[:, 0], _MISSING) & (points == points[:, :1]).all(axis=1))


def _describe(sample: Sample, key: str, value: str, line: text.Line) -> None:
    if key == "ID":
        sample.name = value or sample.name
    elif key == "IMAGE":
        sample.image = value.strip('"') or None
    else:
        sample.scale = text.scale(value, line.where)


def write(labels: LabelFile) -> str:
    """The text of a file. A missing point is -1 in every coordinate."""
    lines = []
    for sample in labels.samples:
        lines.append(f"{'LM3' if sample.points.shape[1] == 3 else 'LM'}={len(sample.points)}")
        lines += _rows(sample.points)
        if sample.curves:
            lines.append(f"CURVES={len(sample.curves)}")
        for curve in sample.curves:
            lines += [f"POINTS={len(curve)}", *_rows(curve)]
        if sample.image:
            lines.append(f"IMAGE={text.one_line(sample.image)}")
        lines.append(f"ID={text.one_line(sample.name)}")
        if sample.scale is not None:
            lines.append(f"SCALE={text.written(sample.scale)}")
    return "\n".join([*lines, ""])


def _rows(points: Array) -> list[str]:
    points = points.copy()
    real = _marked_missing(points)  # real points that would be read as missing move by one bit
    points[real, 0] = np.nextafter(points[real, 0], 0)
    points[np.isnan(points)] = _MISSING[0]
    return [" ".join(map(text.written, point)) for point in points]
