"""Tables with one point a row, such as ImageJ's results and R's long tables.

Rows belong to one sample while they agree on its image, name, frame and object. Points are
matched between samples by their names or numbers, or else by their order.
"""

import re
from array import array
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise
from pathlib import PureWindowsPath

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.warnings import warn
from pdmcore.errors import FormatError
from pdmcore.io import headings, table, text, visibility
from pdmcore.io.limits import check_size
from pdmcore.io.point_names import usual_spellings
from pdmcore.io.records import (
    NO_POINTS,
    LabelFile,
    Sample,
    Scheme,
    name_after_images,
    spread_points,
)

_POINT = ("landmark", "point", "part", "bodypart", "keypoint", "node", "lm")
_POINT_HEADINGS = tuple(word + end for end in ("", "name", "id", "index") for word in _POINT)
_SPECIMEN = ("specimen", "sample", "specimenid", "sampleid", "imageid")
_FRAME = ("slice", "frame")
_OBJECT = ("individual", "individuals", "object", "objectid", "instance", "animal")
# These name the sample if they stay the same from row to row, and otherwise the point.
_SAMPLE_OR_POINT = ("label", "name", "id")
_FEWEST_TO_COMPARE = 3  # samples, for a point that only one has to be suspect
_IMAGEJ_SUMMARY = ["Mean", "SD", "Min", "Max"]  # the rows that its Summarize command appends


@dataclass
class _Roles:
    """The columns that tell samples and points apart."""

    image: int | None
    point: int | None
    names: list[int]  # together they make a sample's name
    frames: list[int]


@dataclass(slots=True)
class _Gathered:
    """A sample, and the rows that belong to it."""

    sample: Sample
    frame: tuple[str, ...]
    rows: "array[int]" = field(default_factory=lambda: array("q"))


def is_header(cells: list[str]) -> bool:
    """Whether this row has one x column and one y column."""
    keys = [table.key(cell) for cell in cells]
    return keys.count("x") == 1 and keys.count("y") == 1


def read_table(source: table.Table) -> LabelFile:
    """One sample for each set of rows."""
    axes = [column for axis in "xyz" if (column := source.column([axis])) is not None]
    records = source.records(axes)
    if source.picks:  # VIA gives a row with no point to each picture that has none.
        point = source.column(_POINT_HEADINGS)
        records = (row for row in records if row.cells[axes[0]] or row.text_at(point))
    head = list(islice(records, table.HEAD_ROWS))
    if not head:
        return LabelFile(source.path, [])
    roles = _roles(source, head)
    numbers = table.Numbers(axes, source.separator)
    flags = visibility.Flags([source.column(visibility.HEADINGS)])
    gathered: dict[tuple[str, ...], _Gathered] = {}
    point_codes: dict[str, int] = {}
    point_of_row = array("q")
    for index, row in enumerate(chain(head, records)):
        numbers.add(row)
        flags.add(row)
        point_of_row.append(point_codes.setdefault(row.text_at(roles.point), len(point_codes)))
        image, name = _image_and_name(row, roles)
        frame = tuple(row.cells[column] for column in roles.frames)
        key = (image, name, *frame)
        if key not in gathered:
            sample = _described(source, row, image=image, name=name)
            gathered[key] = _Gathered(sample, frame)
        gathered[key].rows.append(index)
    found = _without_summary(list(gathered.values()))
    if not found:
        return LabelFile(source.path, [])
    values = numbers.as_array(source.header.where)
    visible = flags.visible(values[:, None])
    for one in found:
        one.sample.points = values[one.rows]
        one.sample.visible = None if visible is None else visible[one.rows, 0]
    point_names = None
    merely_counts_rows = len(found) > 1 and len(point_codes) == len(values)
    if roles.point is not None and not merely_counts_rows:
        point_names = _match_points(found, np.array(point_of_row), list(point_codes))
    _name_samples(found, source.path.stem)
    samples = [one.sample for one in found]
    return LabelFile(source.path, samples, Scheme(point_names=point_names), informal_marks=True)


def _roles(source: table.Table, head: list[table.Row]) -> _Roles:
    def columns(choices: tuple[str, ...]) -> list[int]:
        return [column for one in choices if (column := source.column([one])) is not None]

    point = source.column(_POINT_HEADINGS)
    roles = _Roles(
        image=_image_column(source, head[0]),
        point=point if any(row.text_at(point) for row in head) else None,
        names=columns(_SPECIMEN + _OBJECT),
        frames=columns(_FRAME),
    )
    for column in columns(_SAMPLE_OR_POINT):
        if column == roles.image:
            continue
        nothing_names_samples = roles.image is None and not roles.names
        if _is_steady(head, column) or (roles.point is not None and nothing_names_samples):
            roles.names.append(column)
        elif roles.point is None:
            roles.point = column
    return roles


def _is_steady(head: list[table.Row], column: int) -> bool:
    """Whether a column mostly repeats the row above."""
    changes = sum(above.cells[column] != row.cells[column] for above, row in pairwise(head))
    return changes < len(head) / 2


def _image_column(source: table.Table, first: table.Row) -> int | None:
    titles = [_image_in(cell) for cell in first.cells]
    return headings.image_column(source, first._replace(cells=titles))


def _image_in(cell: str) -> str:
    """The image that a cell names. ImageJ's label is "title:selection:slice", or a part of it."""
    if headings.is_image_name(cell) and not re.search(r":(?![\\/])", cell):
        return cell
    return next((part for part in reversed(cell.split(":")) if headings.is_image_name(part)), cell)


def _image_and_name(row: table.Row, roles: _Roles) -> tuple[str, str]:
    name = " ".join(filter(None, map(row.text_at, roles.names)))
    return _image_in(row.text_at(roles.image)), name


def _described(source: table.Table, row: table.Row, image: str, name: str) -> Sample:
    return Sample(
        NO_POINTS,
        name=name,
        where=row.where,
        image=image or None,
        scale=text.scale(row.text_at(source.column(["scale"])), row.where),
        group=row.text_at(source.column(headings.GROUP)) or None,
        confidence=text.number_or_none(row.text_at(source.column(headings.CONFIDENCE))),
    )


def _without_summary(found: list[_Gathered]) -> list[_Gathered]:
    last = found[-len(_IMAGEJ_SUMMARY) :]
    if [one.sample.image or one.sample.name for one in last] == _IMAGEJ_SUMMARY:
        return found[: -len(_IMAGEJ_SUMMARY)]
    return found


def _match_points(
    found: list[_Gathered], point_of_row: Array, labels: list[str]
) -> list[str] | None:
    """Gives each sample every point, with NaN for those it lacks. Returns the points' names."""
    check_size(found[0].sample.where, len(labels), len(found))
    spelling = usual_spellings([labels[code] for code in point_of_row[one.rows]] for one in found)
    usual = [spelling.get(label, label) for label in labels]
    labels = list(dict.fromkeys(usual))
    point_of_row = np.array(list(map(labels.index, usual)))[point_of_row]
    numbered = all(re.fullmatch("[0-9]{1,9}", label) for label in labels)
    order = np.argsort([int(label) for label in labels]) if numbered else np.arange(len(labels))
    place_of_code = np.argsort(order)
    for one in found:
        codes = point_of_row[one.rows]
        uses = np.bincount(codes)
        if uses.max() > 1:
            raise FormatError(
                f"{one.sample.where}: the sample that starts here has point "
                f"{text.quoted(labels[uses.argmax()])} {uses.max()} times; tell samples apart "
                f"in a column headed image, specimen, frame or object, or name the one that does "
                f"with columns= (--columns name=...,point=...,x=...,y=...)"
            )
        spread_points(one.sample, place_of_code[codes], len(labels))
    n_uses = np.bincount(point_of_row)
    rare = [text.quoted(label) for label, n in zip(labels, n_uses, strict=True) if n == 1]
    if rare and len(found) >= _FEWEST_TO_COMPARE and not numbered:
        warn(f"only one sample has the points {text.some_of(rare)}: check their spelling")
    return None if numbered else labels


def _name_samples(found: list[_Gathered], file_stem: str) -> None:
    """Names the nameless. The slices of one stack are not its first page, so they get no image."""
    frames_of: dict[str | None, set[tuple[str, ...]]] = {}
    for one in found:
        frames_of.setdefault(one.sample.image, set()).add(one.frame)
    for one in found:
        sample = one.sample
        if len(frames_of[sample.image]) > 1:
            stem = sample.name or PureWindowsPath(sample.image or "").stem or file_stem
            sample.name = "_".join([stem, *one.frame])
            sample.image = None
        elif not sample.image:
            sample.name = sample.name or file_stem
    name_after_images([one.sample for one in found])
