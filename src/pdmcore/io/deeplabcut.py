"""DeepLabCut's CSV: header rows for scorer, individuals (if several), body parts and coords."""

from itertools import takewhile
from pathlib import Path, PureWindowsPath

import numpy as np

from pdmcore.errors import FormatError
from pdmcore.io import table, text
from pdmcore.io.records import LabelFile, Sample, Scheme
from pdmcore.io.spreadsheet import as_text, from_text

_LEVELS = ("scorer", "individuals", "bodyparts", "coords")
_SCENERY = "single"  # the individual that holds the points which belong to no animal


def is_header(cells: list[str]) -> bool:
    """Whether this is one of the header rows."""
    return len(cells) > 2 and cells[0].lower() in _LEVELS[1:]


def read_rows(path: Path, rows: list[table.Row]) -> LabelFile:
    """One sample for each animal that is labelled in each image."""
    top = list(takewhile(lambda row: is_header(row.cells), rows))
    levels = {row.cells[0].lower(): row.cells for row in top}
    if not {"bodyparts", "coords"} <= set(levels) or len({len(row.cells) for row in top}) > 1:
        raise FormatError(f"{rows[0].where}: expected rows 'bodyparts' and 'coords', equally long")
    axes = [cell.lower() for cell in levels["coords"]]
    animals: dict[str, dict[str, dict[str, int]]] = {}
    for at, axis in enumerate(axes):
        if axis in ("x", "y", "z"):
            animal = levels["individuals"][at] if "individuals" in levels else ""
            part = from_text(levels["bodyparts"][at])
            if animals.setdefault(animal, {}).setdefault(part, {}).setdefault(axis, at) != at:
                raise FormatError(f"{top[-1].where}: {text.quoted(part)} has two {axis} columns")
    if len(animals) > 1:
        animals.pop(_SCENERY, None)
    names = list(dict.fromkeys(part for parts in animals.values() for part in parts))
    used = "xyz" if "z" in axes else "xy"
    try:
        columns = [parts[name][a] for parts in animals.values() for name in names for a in used]
        first = min(at for at, axis in enumerate(axes) if axis in ("x", "y", "z"))
    except (KeyError, ValueError):
        raise FormatError(f"{top[-1].where}: every body part needs an x and a y column") from None
    headers = [row.cells for row in top]
    rows = [row for row in rows if row.cells not in headers and row.cells[0].lower() != "scorer"]
    rows = table.records(top[-1], rows, columns)
    shapes = table.numbers(rows, columns).reshape(len(rows), len(animals), len(names), len(used))
    samples = []
    for row, in_image in zip(rows, shapes, strict=True):
        image = "/".join(from_text(cell) for cell in row.cells[:first] if cell)
        for animal, points in zip(animals, in_image, strict=True):
            if not np.isnan(points).all():
                name = PureWindowsPath(image).stem + f" {animal}" * (len(animals) > 1)
                samples.append(Sample(points, name, row.where, image))
    return LabelFile(path, samples, Scheme(point_names=names))


def write(labels: LabelFile) -> str:
    """The text of a table for one animal, with the image's path in one column."""
    n_points, dims = labels.samples[0].points.shape
    names = labels.scheme.point_names or []
    if len({name.strip() for name in names}) != n_points:
        names = [f"point{at}" for at in range(n_points)]
    header = [
        ["scorer", *["pdmcore"] * (n_points * dims)],
        ["bodyparts", *(as_text(name) for name in names for _ in range(dims))],
        ["coords", *"xyz"[:dims] * n_points],
    ]
    rows = (
        [as_text(sample.image or sample.name), *map(table.cell, sample.points.ravel())]
        for sample in labels.samples
    )
    return table.written([*header, *rows])
