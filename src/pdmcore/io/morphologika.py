"""Morphologika's text files: sections in square brackets, with every specimen in [rawpoints]."""

import re
from pathlib import Path

from pdmcore.errors import FormatError
from pdmcore.io import text
from pdmcore.io.limits import check_size
from pdmcore.io.records import LabelFile, ReadOptions, Sample, Scheme
from pdmcore.io.schemes import contours_of
from pdmcore.io.skeleton import links_within
from pdmcore.io.text import Line

LAYOUT = "the sections [individuals], [landmarks], [dimensions] and [rawpoints]"

_HEADING = re.compile(r"\[\s*(\w+)\s*\]\s*(.*)")
_COMMENT_MARKS = ("'", '"')
# The format has no mark for a missing point. These are what the programs that write it use.
_MISSING_MARKS = (9999.0, -9999.0, -999.0)


def recognises(contents: str) -> bool:
    """Whether this text is Morphologika's."""
    return re.search(r"\[\s*(individuals|rawpoints)\s*\]", contents, re.IGNORECASE) is not None


def read(path: Path, options: ReadOptions) -> LabelFile:
    """One sample for each individual. A [wireframe] gives the contours."""
    sections = _sections(path, options)
    n_samples = _count(sections["individuals"][0])
    n_points = _count(sections["landmarks"][0])
    dims = _count(sections["dimensions"][0])
    if dims not in (2, 3):
        raise sections["dimensions"][0].error(f"expected 2 or 3 dimensions, found {dims}")
    check_size(str(path), n_points, n_samples)
    rows = sections["rawpoints"]
    if len(rows) != n_samples * n_points:
        raise rows[0].error(
            f"{n_samples} individuals of {n_points} landmarks need {n_samples * n_points} lines "
            f"of points, but {len(rows)} follow"
        )
    names = [line.text for line in sections.get("names", [])]
    if names and len(names) != n_samples:
        raise sections["names"][0].error(
            f"there are {len(names)} names for {n_samples} individuals"
        )

    shapes = text.point_rows(rows, dims=(dims,)).reshape(n_samples, n_points, dims)
    samples = [
        Sample(
            points=shape,
            name=names[index] if names else f"{path.stem}_{index + 1}",
            where=rows[index * n_points].where,
        )
        for index, shape in enumerate(shapes)
    ]
    links = [_link(line) for line in sections.get("wireframe", [])]
    contours = contours_of(links_within(links, n_points, first=1, where=path))
    return LabelFile(path, samples, Scheme(contours=contours), missing_marks=_MISSING_MARKS)


def _sections(path: Path, options: ReadOptions) -> dict[str, list[Line]]:
    """The lines under each heading, by its name in lower case."""
    sections: dict[str, list[Line]] = {}
    current: list[Line] = []
    for line in text.read_lines(path, options.encoding):
        value = line.text
        if heading := _HEADING.fullmatch(line.text):
            current = sections.setdefault(heading[1].lower(), [])
            value = heading[2]
        if value and not value.startswith(_COMMENT_MARKS):
            current.append(Line(line.where, value))
    for name in ("individuals", "landmarks", "dimensions", "rawpoints"):
        if not sections.get(name):
            raise FormatError(f"{path} has nothing under [{name}]: Morphologika needs {LAYOUT}")
    return sections


def _count(line: Line) -> int:
    count = text.count(line.text, line.where)
    if count == 0:
        raise line.error("the count is 0")
    return count


def _link(line: Line) -> list[int]:
    words = line.text.replace(",", " ").split()
    if len(words) != 2:
        raise line.error(f"expected the numbers of two landmarks, found {text.quoted(line.text)}")
    return [text.count(word, line.where) for word in words]
