"""Rohlf's TPS, as tpsDig writes it: many specimens a file, with y up.

Coordinates stay in the file's units. `SCALE=` is kept beside them and never applied.
"""

import re
from collections import deque
from pathlib import Path, PureWindowsPath

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.warnings import warn
from pdmcore.errors import FormatError
from pdmcore.io import text
from pdmcore.io.records import LabelFile, ReadOptions, Sample

MISSING_MARKS = (-1.0, -999.0)  # in every coordinate of a point; tpsDig writes the first
_KEYWORD = re.compile(r"([A-Za-z][A-Za-z0-9]*)\s*=\s*(.*)")
_SPECIMEN_STARTS = ("LM", "LM3")
_DESCRIPTIONS = ("ID", "IMAGE", "SCALE")


def read(path: Path, options: ReadOptions) -> LabelFile:
    """Reads every specimen. Its name is its ID, or failing that the name of its image."""
    if options.encoding:
        contents = text.read_text(path, options.encoding)
    else:
        contents = text.read_windows_text(path)
    lines = deque(text.split_lines(path, contents))
    _skip_title(lines)
    if not lines:
        raise FormatError(f"{path} is not a TPS file: it has no LM= line")
    samples = []
    empty_scales: list[str] = []
    while lines:
        samples.append(_read_specimen(lines, empty_scales))
    if empty_scales:
        others = f", as on {len(empty_scales) - 1} more lines" if len(empty_scales) > 1 else ""
        warn(f"{empty_scales[0]}: SCALE= gives no scale{others}")
    for index, sample in enumerate(samples):
        numbered = path.stem if len(samples) == 1 else f"{path.stem}_{index}"
        sample.name = sample.name or PureWindowsPath(sample.image or "").stem or numbered
    return LabelFile(path, samples, axes="y_up", missing_marks=MISSING_MARKS, informal_marks=True)


def _keyword(line: text.Line) -> tuple[str, str]:
    """The line's keyword in capitals and its value, or two empty strings."""
    match = _KEYWORD.fullmatch(line.text)
    return (match[1].upper(), match[2]) if match else ("", "")


def _is_point(line: text.Line) -> bool:
    return re.fullmatch(r"[-+.,;eE\d\s]+", line.text) is not None


def _is_within_specimen(lines: deque[text.Line]) -> bool:
    return bool(lines) and _keyword(lines[0])[0] not in _SPECIMEN_STARTS


def _skip_title(lines: deque[text.Line]) -> None:
    while _is_within_specimen(lines):
        line = lines.popleft()
        if _keyword(line)[0] in (*_DESCRIPTIONS, "POINTS") or _is_point(line):
            raise line.error("a specimen must start with LM=")


def _read_specimen(lines: deque[text.Line], empty_scales: list[str]) -> Sample:
    """Takes the lines from one LM= to the next. Notes the place of a SCALE= with no value."""
    header = lines.popleft()
    keyword, value = _keyword(header)
    declared, _, name = value.replace("\t", " ").partition(" ")
    points = _read_points(header, declared, lines, dims=(3,) if keyword == "LM3" else (2, 3))
    sample = Sample(points, name.strip(), header.where)
    seen: set[str] = set()
    declared_curves = 0
    while _is_within_specimen(lines):
        line = lines.popleft()
        keyword, value = _keyword(line)
        if keyword in _DESCRIPTIONS and keyword in seen:
            raise line.error(f"a second {keyword}= in one specimen: is an LM= line lost?")
        seen.add(keyword)
        if keyword == "POINTS":
            sample.curves = [*sample.curves, _read_points(line, value, lines, dims=(2, 3))]
        elif keyword in ("CURVES", "OUTLINES"):
            declared_curves += text.count(value, line.where)
        elif keyword == "ID":
            sample.name = value or sample.name
        elif keyword == "IMAGE":
            sample.image = value.strip('"') or None
        elif keyword == "SCALE":
            sample.scale = text.scale(value, line.where)
            if sample.scale is None:
                empty_scales.append(line.where)
        elif not keyword and _is_point(line):
            raise line.error("there are more points than the count above them declares")
        elif not keyword and "COMMENT" not in seen:  # A comment may run on over several lines.
            raise line.error(f"expected KEYWORD=value, found {text.quoted(line.text)}")
    if len(sample.curves) < declared_curves:
        warn(
            f"{header.where}: the specimen declares {declared_curves} curves, "
            f"but has {len(sample.curves)}"
        )
    return sample


def _read_points(
    header: text.Line, declared: str, lines: deque[text.Line], dims: tuple[int, ...]
) -> Array:
    rows: list[text.Line] = []
    for _ in range(text.count(declared, header.where)):
        if not lines or "=" in lines[0].text:
            raise header.error(f"{declared} points are declared, but {len(rows)} follow")
        rows.append(lines.popleft())
    return text.point_rows(rows, dims=dims)


def write(labels: LabelFile) -> str:
    """The text of a file. A missing point is -1 in every coordinate, or the scheme's mark."""
    mark = (labels.scheme.missing or MISSING_MARKS)[0]
    lines = []
    for sample in labels.samples:
        keyword = "LM3" if sample.points.shape[1] == 3 else "LM"
        lines += [f"{keyword}={len(sample.points)}", *_rows(sample.points, mark)]
        if sample.curves:
            lines.append(f"CURVES={len(sample.curves)}")
        for curve in sample.curves:
            lines += [f"POINTS={len(curve)}", *_rows(curve, mark)]
        if sample.image:
            lines.append(f"IMAGE={text.one_line(sample.image)}")
        lines.append(f"ID={text.one_line(sample.name)}")
        if sample.scale is not None:
            lines.append(f"SCALE={text.written(sample.scale)}")
    return "\n".join([*lines, ""])


def _rows(points: Array, mark: float) -> list[str]:
    marked = np.where(np.isnan(points), mark, points)
    return [" ".join(map(text.written, point)) for point in marked]
