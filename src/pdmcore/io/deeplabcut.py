"""DeepLabCut's CSV: header rows for scorer, individuals (if several), body parts and coords."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, takewhile
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.spreadsheet import as_text, from_text
from pdmcore.errors import FormatError
from pdmcore.io import table, text
from pdmcore.io.records import NO_POINTS, LabelFile, Sample, Scheme

_LEVELS = ("individuals", "bodyparts", "coords")  # the header rows below the scorer's
_SCENERY = "single"  # the individual that holds the points which belong to no animal
_FRAMES_FOLDER = "labeled-data"  # in a project's root; it has a folder of frames for each video
_SCORER = "pdmcore"


class _Layout(NamedTuple):
    animals: list[str]
    parts: list[str]
    values: list[str]  # of each part: x, y, perhaps z, and perhaps likelihood
    columns: list[int]  # by animal, then part, then value
    n_path_columns: int


def is_header(cells: list[str]) -> bool:
    """Whether this is one of the header rows below the scorer's."""
    return len(cells) > 2 and cells[0].lower() in _LEVELS


def read_table(source: table.Table) -> LabelFile:
    """One sample for each animal that is labelled in each image."""
    top = [source.header, *takewhile(lambda row: is_header(row.cells), source.body())]
    layout = _layout(top)
    source = replace(source, header=top[-1], first_row=source.first_row + len(top) - 1)
    numbers = table.Numbers(layout.columns, source.separator)
    frames = []
    for row in source.records(layout.columns):
        if row.cells[0].lower() not in ("scorer", *_LEVELS):
            numbers.add(row)
            folders_and_file = filter(None, row.cells[: layout.n_path_columns])
            frames.append((row.where, "/".join(map(from_text, folders_and_file))))
    values = numbers.as_array(source.header.where).reshape(
        len(frames), len(layout.animals), len(layout.parts), len(layout.values)
    )
    samples = [
        sample
        for (where, image), in_frame in zip(frames, values, strict=True)
        for sample in _samples(in_frame, layout, where, image)
    ]
    return LabelFile(source.path, samples, Scheme(point_names=layout.parts))


def _layout(top: list[table.Row]) -> _Layout:
    where = top[-1].where
    levels = {row.cells[0].lower(): row.cells for row in top}
    if not {"bodyparts", "coords"} <= set(levels) or len({len(row.cells) for row in top}) > 1:
        raise FormatError(f"{top[0].where}: expected rows 'bodyparts' and 'coords', equally long")
    column_of: dict[tuple[str, str, str], int] = {}
    for column, value in enumerate(cell.lower() for cell in levels["coords"]):
        if value in ("x", "y", "z", "likelihood"):
            animal = from_text(levels["individuals"][column]) if "individuals" in levels else ""
            part = from_text(levels["bodyparts"][column])
            if column_of.setdefault((animal, part, value), column) != column:
                raise FormatError(f"{where}: {text.quoted(part)} has two {value} columns")
    animals = list(dict.fromkeys(animal for animal, _, _ in column_of))
    if len(animals) > 1 and _SCENERY in animals:
        animals.remove(_SCENERY)
    parts = list(dict.fromkeys(part for animal, part, _ in column_of if animal in animals))
    present = {value for _, _, value in column_of}
    values = ["x", "y", *(value for value in ("z", "likelihood") if value in present)]
    wanted = [(animal, part, value) for animal in animals for part in parts for value in values]
    if not wanted or not all(key in column_of for key in wanted):
        raise FormatError(f"{where}: every body part needs the columns {', '.join(values)}")
    columns = [column_of[key] for key in wanted]
    return _Layout(animals, parts, values, columns, n_path_columns=min(column_of.values()))


def _samples(in_frame: Array, layout: _Layout, where: str, image: str) -> list[Sample]:
    """The animals of one row, or one sample with no points if none of them is labelled."""
    stem = PureWindowsPath(image).stem
    is_predicted = "likelihood" in layout.values
    samples = []
    for animal, values in zip(layout.animals, in_frame, strict=True):
        points = values[:, :-1] if is_predicted else values
        if np.isnan(points).all():
            continue
        name = f"{stem} {animal}" if len(layout.animals) > 1 else stem
        confidence = float(np.nan_to_num(values[:, -1]).mean()) if is_predicted else None
        samples.append(Sample(points, name, where, image, confidence=confidence))
    return samples or [Sample(NO_POINTS, stem, where, image)]


def header_rows(
    point_names: Sequence[str] | None,
    n_points: int,
    individuals: Sequence[str] = (),
    likelihood: bool = True,
    dims: int = 2,
) -> list[list[str]]:
    """The header of a table whose rows start with one cell: an image's path or a frame's number."""
    names = list(point_names or ())
    if len({name.strip() for name in names}) != n_points:
        names = [f"point{at}" for at in range(n_points)]
    values = [*"xyz"[:dims], "likelihood"] if likelihood else [*"xyz"[:dims]]
    columns = [
        (_SCORER, as_text(animal), as_text(name), value)
        for animal in individuals or [""]
        for name in names
        for value in values
    ]
    rows = [list(row) for row in zip(("scorer", *_LEVELS), *columns, strict=True)]
    return [row for row in rows if individuals or row[0] != "individuals"]


def write(labels: LabelFile) -> str:
    """The text of a table for one animal. A prediction's confidence is each point's likelihood."""
    n_points, dims = labels.samples[0].points.shape
    likelihood = labels.samples[0].confidence is not None
    header = header_rows(labels.scheme.point_names, n_points, likelihood=likelihood, dims=dims)

    def row(sample: Sample) -> list[str]:
        image = _from_project_root(sample.image, labels.path) if sample.image else sample.name
        after_each = [sample.confidence] if likelihood else []
        values = (value for point in sample.points.tolist() for value in (*point, *after_each))
        return [as_text(image), *map(table.cell, values)]

    return table.written(chain(header, map(row, labels.samples)), table.separator_for(labels.path))


def _from_project_root(image: str, label_file: Path) -> str:
    """Within a project, DeepLabCut counts an image's path from the root, not from the labels."""
    home = label_file.parent.resolve()
    place = (home / image).parent.resolve() / Path(image).name
    if home.parent.name == _FRAMES_FOLDER and place.parent == home:
        return place.relative_to(home.parent.parent).as_posix()
    return image
