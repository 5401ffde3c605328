"""The AAM-API's .asf, as in the IMM sets: one shape a file, in fractions of the image's size."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from pdmcore.io import text
from pdmcore.io.records import Chain, LabelFile, ReadOptions, Sample, Scheme

_OPEN_PATH = 4  # the bit of a point's type that marks an open path
_COLUMNS = "<path#> <type> <x rel.> <y rel.> <point#> <connects from> <connects to>"
_N_COLUMNS = 7


def read(path: Path, options: ReadOptions) -> LabelFile:
    """Reads the points, the paths as contours, and the name of the host image."""
    header, *lines = text.read_lines(path, options.encoding)
    n_points = text.count(header.text, header.where)
    if len(lines) not in (n_points, n_points + 1):
        raise header.error(f"{n_points} points are declared, but {len(lines)} lines follow")
    members: dict[str, list[int]] = {}
    closed: dict[str, bool] = {}
    points = np.empty((n_points, 2))
    for index, line in enumerate(lines[:n_points]):
        words = text.fields(line.text)
        if len(words) < _N_COLUMNS:
            raise line.error(f"expected {_COLUMNS}, found {text.quoted(line.text)}")
        path_id, kind, x, y, point, previous, following = words[:_N_COLUMNS]
        points[index] = text.number(x, line.where), text.number(y, line.where)
        # A point that connects only to itself is on no path.
        if not point == previous == following:
            members.setdefault(path_id, []).append(index)
            closed[path_id] = not text.count(kind, line.where) & _OPEN_PATH
    contours = [Chain(tuple(on), closed[key]) for key, on in members.items() if len(on) > 1]
    image = lines[n_points].text if len(lines) > n_points else None
    if image and _is_point(image):
        raise lines[n_points].error(f"{n_points} points are declared, but more follow")
    sample = Sample(points, name=path.stem, where=str(path), image=image)
    return LabelFile(path, [sample], Scheme(contours or None), axes="fractions")


def _is_point(line: str) -> bool:
    return len(text.fields(line)) >= _N_COLUMNS and line[0].isdigit() and line[-1].isdigit()


def write(labels: LabelFile) -> str:
    """The text of a file. Its paths are the contours that run through consecutive points."""
    sample = labels.samples[0]
    rows = []
    for path_id, chain in enumerate(_paths(labels.scheme.contours or [], len(sample.points))):
        first, last = chain.points[0], chain.points[-1]
        before = (last if chain.closed else first, *chain.points[:-1])
        after = (*chain.points[1:], first if chain.closed else last)
        kind = 0 if chain.closed else _OPEN_PATH
        for previous, point, following in zip(before, chain.points, after, strict=True):
            x, y = map(text.written, sample.points[point])
            rows.append("\t".join(map(str, (path_id, kind, x, y, point, previous, following))))
    host = text.one_line(sample.image or f"{labels.path.stem}.png")
    if host.startswith("#"):  # It would be read as a comment.
        host = f"./{host}"
    head = ["# number of model points", str(len(rows)), "", f"# format: {_COLUMNS}"]
    return "\n".join([*head, *rows, "", "# host image", host, ""])


def _paths(contours: list[Chain], n_points: int) -> list[Chain]:
    """Runs of consecutive points that cover them all. A point on no such contour is alone."""
    starting_at = {
        contour.points[0]: contour
        for contour in contours
        if all(second == first + 1 for first, second in pairwise(contour.points))
    }
    paths = []
    point = 0
    while point < n_points:
        paths.append(starting_at.get(point, Chain((point,))))
        point += len(paths[-1].points)
    return paths
