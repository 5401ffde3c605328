"""The AAM-API's .asf, as in the IMM sets: one shape a file, in fractions of the image's size."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from pdmcore.contour import Contour
from pdmcore.io import text
from pdmcore.io.records import LabelFile, Sample, Scheme

_OPEN = 4  # the bit of a point's type that marks an open path
_COLUMNS = "<path#> <type> <x rel.> <y rel.> <point#> <connects from> <connects to>"


def read(path: Path) -> LabelFile:
    """Reads the points, the paths as contours, and the name of the host image."""
    header, *lines = text.read_lines(path)
    n_points = text.count(header.text, header.where)
    if len(lines) not in (n_points, n_points + 1):
        raise header.error(f"{n_points} points are declared, but {len(lines)} lines follow")
    paths: dict[str, list[int]] = {}
    closed = {}
    points = np.empty((n_points, 2))
    for index, line in enumerate(lines[:n_points]):
        words = text.fields(line.text)
        if len(words) < 7:
            raise line.error(f"expected {_COLUMNS}, found {text.quoted(line.text)}")
        points[index] = [text.number(word, line.where) for word in words[2:4]]
        if len(set(words[4:7])) > 1:  # a point that connects only to itself is on no path
            paths.setdefault(words[0], []).append(index)
            closed[words[0]] = not text.count(words[1], line.where) & _OPEN
    contours = [Contour(on, closed[key]) for key, on in paths.items() if len(on) > 1]
    image = lines[n_points].text if len(lines) > n_points else None
    if image and len(text.fields(image)) >= 7 and image[0].isdigit() and image[-1].isdigit():
        raise lines[n_points].error(f"{n_points} points are declared, but more follow")
    sample = Sample(points, path.stem, str(path), image)
    return LabelFile(path, [sample], Scheme(contours or None), "fractions")


def write(labels: LabelFile) -> str:
    """The text of a file. Its paths are the contours that run through consecutive points."""
    sample = labels.samples[0]
    starts = {
        contour.points[0]: contour
        for contour in labels.scheme.contours or ()
        if all(b == a + 1 for a, b in pairwise(contour.points))
    }
    rows: list[str] = []
    path = 0
    while len(rows) < len(sample.points):
        contour = starts.get(len(rows), Contour([len(rows)]))
        first, last = contour.points[0], contour.points[-1]
        before, after = (last, first) if contour.closed else (first, last)
        chain = (before, *contour.points, after)
        for previous, point, following in zip(chain, chain[1:], chain[2:], strict=False):
            x, y = map(text.written, sample.points[point])
            kind = 0 if contour.closed else _OPEN
            rows.append("\t".join(map(str, (path, kind, x, y, point, previous, following))))
        path += 1
    host = text.one_line(sample.image or f"{labels.path.stem}.png")
    host = f"./{host}" if host.startswith("#") else host
    head = ["# number of model points", str(len(rows)), "", f"# format: {_COLUMNS}"]
    return "\n".join([*head, *rows, "", "# host image", host, ""])
