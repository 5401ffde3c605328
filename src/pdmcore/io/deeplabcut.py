"""DeepLabCut's table, as CSV or as HDF5: a column for each individual, body part and coordinate."""

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile
from pathlib import Path, PureWindowsPath
from typing import Any, TypeAlias

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.extras import formats_library
from pdmcore._base.spreadsheet import as_text, from_text
from pdmcore.errors import FormatError
from pdmcore.io import hdf5, table, text
from pdmcore.io.pictures import VideoFrame, find_video, frame_name
from pdmcore.io.records import NO_POINTS, LabelFile, ReadOptions, Sample, Scheme, names_for_writing

FRAMES_FOLDER = "labeled-data"  # in a project's root; it has a folder of frames for each video
HDF5_SUFFIX = ".h5"

_LEVELS = ("individuals", "bodyparts", "coords")  # the header rows below the scorer's
_VALUES = ("x", "y", "z", "likelihood")
_SCENERY = "single"  # the individual that holds the points which belong to no animal
_SCORER = "pdmcore"
_VIDEO_SUFFIXES = (".mp4", ".avi", ".mov", ".mkv", ".MP4", ".AVI", ".MOV")
# A table in training-datasets/ lies this far below the root, from which its paths count.
_TO_ROOT = "../../.."

_Column: TypeAlias = tuple[str, str, str]  # its individual, body part and coordinate


def is_header(cells: list[str]) -> bool:
    """Whether this is one of the header rows below the scorer's."""
    return len(cells) > 2 and cells[0].lower() in _LEVELS


def read_table(source: table.Table) -> LabelFile:
    """One sample for each animal that is labelled in each image."""
    top = [source.header, *takewhile(lambda row: is_header(row.cells), source.body())]
    levels = {row.cells[0].lower(): list(map(from_text, row.cells)) for row in top}
    if not {"bodyparts", "coords"} <= set(levels) or len({len(row.cells) for row in top}) > 1:
        raise FormatError(f"{top[0].where}: expected rows 'bodyparts' and 'coords', equally long")
    columns = _columns(levels, top[-1].where)
    source = replace(source, header=top[-1], first_row=source.first_row + len(top) - 1)
    used = list(columns.values())
    numbers = table.Numbers(used, source.separator)
    rows = []
    for row in source.records(used):
        if row.cells[0].lower() not in ("scorer", *_LEVELS):
            numbers.add(row)
            rows.append((row.where, "/".join(map(from_text, filter(None, row.cells[: used[0]])))))
    values = numbers.as_array(source.header.where)
    return _label_file(source.path, source.options, list(columns), rows, values)


def read_hdf5(path: Path, options: ReadOptions) -> LabelFile:
    """One sample for each animal in each image, from the table that pandas has stored."""
    pandas = formats_library("pandas", path)
    with _pytables(path), hdf5.opened(path, "DeepLabCut's table") as file:
        hdf5.check_for_pandas(path, file)
        stored = pandas.read_hdf(path)
        names = [name for name in stored.columns.names if name in _LEVELS]
        levels = {name: list(map(str, stored.columns.get_level_values(name))) for name in names}
        columns = _columns(levels, str(path))
        keys = [
            "/".join(map(str, key if isinstance(key, tuple) else [key])) for key in stored.index
        ]
        values = stored.iloc[:, list(columns.values())].to_numpy(float, copy=True)
    return _label_file(path, options, list(columns), [(f"{path}, {at}", at) for at in keys], values)


def _columns(levels: dict[str, list[str]], where: str) -> dict[_Column, int]:
    columns: dict[_Column, int] = {}
    for at, value in enumerate(cell.lower() for cell in levels["coords"]):
        animal = levels["individuals"][at] if "individuals" in levels else ""
        part = levels["bodyparts"][at]
        if value in _VALUES and columns.setdefault((animal, part, value), at) != at:
            raise FormatError(f"{where}: {text.quoted(part)} has two {value} columns")
    if not columns:
        raise FormatError(f"{where}: every body part needs the columns x and y")
    return columns


def _label_file(
    path: Path,
    options: ReadOptions,
    columns: list[_Column],
    rows: list[tuple[str, str]],
    values: Array,
) -> LabelFile:
    """The samples of a table. Each of `rows` is a place for messages, and an image or a frame."""
    animals = list(dict.fromkeys(animal for animal, _, _ in columns))
    if len(animals) > 1 and _SCENERY in animals:
        animals.remove(_SCENERY)
    parts = list(dict.fromkeys(part for animal, part, _ in columns if animal in animals))
    kinds = [kind for kind in _VALUES if kind in "xy" or any(kind == one[2] for one in columns)]
    index = {column: at for at, column in enumerate(columns)}
    order = [index.get((one, part, kind)) for one in animals for part in parts for kind in kinds]
    if None in order:
        raise FormatError(f"{path}: every body part needs the columns {', '.join(kinds)}")
    values = values[:, np.array(order)].reshape(len(rows), len(animals), len(parts), len(kinds))

    # DeepLabCut names its predictions after the video, and then after the network.
    stems = (path.stem.partition("DLC")[0] + suffix for suffix in _VIDEO_SUFFIXES)
    video = next(filter(None, (find_video(name, path, options.images) for name in stems)), None)
    samples = []
    for (where, image), in_frame in zip(rows, values, strict=True):
        blank = Sample(NO_POINTS, PureWindowsPath(image).stem, where, image)
        if image.startswith(FRAMES_FOLDER):
            blank.other_images = (f"{_TO_ROOT}/{image}",)
        elif image.isdecimal():
            blank.frame = int(image)
            if video:
                blank.name = frame_name(video.name, blank.frame)
                blank.image, blank.picture = f"{blank.name}.png", VideoFrame(video, blank.frame)
        found = []
        for animal, own in zip(animals, in_frame, strict=True):
            sample = replace(blank, points=own, individual=animal or None)
            if len(animals) > 1:
                sample.name += f" {animal}"
            if "likelihood" in kinds:
                sample.points, sample.scores = own[:, :-1], own[:, -1]
                if not np.isnan(sample.scores).all():
                    sample.confidence = float(np.nan_to_num(sample.scores).mean())
            if not np.isnan(sample.points).all():
                found.append(sample)
        samples += found or [blank]
    return LabelFile(path, samples, Scheme(point_names=parts))


def header_rows(
    point_names: Sequence[str] | None,
    n_points: int,
    individuals: Sequence[str] = (),
    values: Sequence[str] = ("x", "y", "likelihood"),
) -> list[list[str]]:
    """The header of a table whose rows start with one cell: an image's path or a frame's number."""
    columns = [
        (_SCORER, as_text(animal), as_text(name), value)
        for animal in individuals or [""]
        for name in names_for_writing(point_names, n_points)
        for value in values
    ]
    rows = [list(row) for row in zip(("scorer", *_LEVELS), *columns, strict=True)]
    return [row for row in rows if individuals or row[0] != "individuals"]


def contents(path: Path, header: list[list[str]], index: Sequence[Any], values: Array) -> bytes:
    """The bytes of a table with these `header_rows`: HDF5 or text, by the suffix of `path`."""
    values = values.reshape(len(index), -1)
    if path.suffix.lower() != HDF5_SUFFIX:
        keys = (as_text(str(key)) for key in index)
        rows = ([key, *map(table.cell, row)] for key, row in zip(keys, values, strict=True))
        return table.written([*header, *rows], table.separator_for(path)).encode(errors="replace")
    pandas = formats_library("pandas", path)
    levels = [list(map(from_text, row[1:])) for row in header]
    columns = pandas.MultiIndex.from_arrays(levels, names=[row[0] for row in header])
    frame = pandas.DataFrame(values, list(index), columns)
    with _pytables(path):
        return hdf5.written(lambda to: frame.to_hdf(to, key="df_with_missing"), HDF5_SUFFIX)


@contextmanager
def _pytables(path: Path) -> Iterator[None]:
    """Loads PyTables, and silences its warnings of pickles, which are ours or have been checked."""
    formats_library("tables", path)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?is).*pickle")
        yield


def write(labels: LabelFile) -> bytes:
    """A row for each picture. A prediction's confidence is each likelihood."""
    pictured: dict[object, list[Sample]] = {}
    for at, sample in enumerate(labels.samples):
        pictured.setdefault(sample.image or at, []).append(sample)
    animals = [_individuals(samples) for samples in pictured.values()]
    individuals = list(dict.fromkeys(name for names in animals for name in names))
    n_points, dims = labels.samples[0].points.shape
    is_predicted = labels.samples[0].confidence is not None
    kinds = [*"xyz"[:dims], *["likelihood"] * is_predicted]
    values = np.full((len(pictured), len(individuals), n_points, len(kinds)), math.nan)
    for row, names, samples in zip(values, animals, pictured.values(), strict=True):
        for name, sample in zip(names, samples, strict=True):
            row[individuals.index(name), :, :dims] = sample.points
            row[individuals.index(name), :, dims:] = sample.confidence
    is_named = len(individuals) > 1 or labels.samples[0].individual
    header = header_rows(labels.scheme.point_names, n_points, individuals * bool(is_named), kinds)
    index = [_from_project_root(first, labels.path) for first, *_ in pictured.values()]
    return contents(labels.path, header, index, values)


def _individuals(samples: list[Sample]) -> list[str]:
    """The names of one picture's animals: the samples' own, or else numbered ones."""
    names = [sample.individual for sample in samples if sample.individual]
    if len(set(names)) == len(samples):
        return names
    return [f"individual{number}" for number in range(1, len(samples) + 1)]


def _from_project_root(sample: Sample, label_file: Path) -> str:
    """Within a project, DeepLabCut counts an image's path from the root, not from the labels."""
    if not sample.image:
        return sample.name
    home = label_file.parent.resolve()
    place = (home / sample.image).parent.resolve() / Path(sample.image).name
    if home.parent.name == FRAMES_FOLDER and place.parent == home:
        return place.relative_to(home.parent.parent).as_posix()
    return sample.image
