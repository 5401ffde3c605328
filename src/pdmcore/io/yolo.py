"""Ultralytics' YOLO-pose: a text file for each image, and a data.yaml for the set.

Each line is one object: its class, its box's centre and size, and then each point's x, y and
perhaps visibility. All are shares of the image's width and height.
"""

import re
from functools import cache
from pathlib import Path, PurePosixPath

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.boxes import bounding_box
from pdmcore._base.warnings import warn
from pdmcore.errors import FormatError
from pdmcore.images import list_images
from pdmcore.io import categories, keypoint_flags, text, yolo_yaml
from pdmcore.io.marks import CORNER_ORIGIN
from pdmcore.io.records import LabelFile, ReadOptions, Sample
from pdmcore.io.yolo_yaml import Description

LAYOUT = "lines of 'class x y width height x1 y1 v1 x2 y2 v2 ...' in shares of the image's size"
IMAGE_FOLDER = "images/train"
# The image formats that Ultralytics reads.
IMAGE_SUFFIXES = (".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp")

_LABEL_FOLDER = "labels/train"
# This share of the images is for validation: the last, so that neighbouring frames stay together.
_VALIDATION_SHARE = 0.2
_BOX_COLUMNS = 5  # the class, and the box's centre and size
# A share of the image's size beyond this is a pixel coordinate by mistake.
_LARGEST_SHARE = 2.0
# Pairs of numbers are key points if this share of them lie in their boxes.
_LEAST_IN_BOX = 0.9
# A box reaches this share of its size from its centre: a half, and a margin for rounding.
_BOX_REACH = 0.55
_FIRST_LINE = re.compile(r"\s*\d+(\.0+)?([ \t]+[01](\.\d*)?(e-?\d+)?){4}([ \t]+[-+.\de]+){4,}\s*")


def recognises(contents: str) -> bool:
    """Whether this is a data.yaml with key points, or a label file that has some."""
    if re.search(r"kpt_shape\W*:", contents):
        return True
    lines = [line for line in contents.splitlines() if len(line.split()) > _BOX_COLUMNS]
    return bool(lines) and _FIRST_LINE.fullmatch(lines[0]) is not None


def read_set(paths: list[Path], options: ReadOptions) -> list[LabelFile]:
    """Reads the set that a data.yaml describes, or else these label files."""
    named = next((path for path in paths if path.suffix.lower() in yolo_yaml.SUFFIXES), None)
    description = yolo_yaml.read(named or yolo_yaml.near(paths[0]), options.encoding)
    if named:
        paths = yolo_yaml.label_files(description)
    rows = {path: _rows(path, options) for path in paths}
    everything = [row for some in rows.values() for row in some]
    if not everything:
        raise FormatError(f"{named or paths[0]} holds no key points: expected {LAYOUT}")
    layout = description.point_layout or _evident_layout(everything)
    classes = [description.class_name(int(values[0])) for _, values in everything]
    chosen = categories.choose(named or paths[0].parent, classes, options.category)
    scheme = description.scheme(chosen, n_points=layout[0])

    images_in = cache(_images_by_stem)
    files = []
    for path, objects in _objects(rows, layout, description).items():
        samples = [one for one in objects if one.category in chosen and _is_placed(one)]
        image = images_in(yolo_yaml.swap_folder(path.parent, "labels", "images")).get(path.stem)
        for number, sample in enumerate(samples, 1):
            sample.name = path.stem if len(samples) == 1 else f"{path.stem}_{number}"
            sample.image = str(image.absolute()) if image else path.stem
        files.append(LabelFile(path, samples, scheme, axes="fractions", origin=CORNER_ORIGIN))
    if description.path:
        files[0].companions.append(description.path)
    return files


def _rows(path: Path, options: ReadOptions) -> list[tuple[str, Array]]:
    """The place and the numbers of each line that has more than a box. A file may be empty."""
    rows = []
    for number, line in enumerate(text.read_text(path, options.encoding).splitlines(), 1):
        where = f"{path}, line {number}"
        words = line.partition("#")[0].split()
        if not words or len(words) == _BOX_COLUMNS:
            continue
        values = np.array([text.number(word, where) for word in words])
        if len(values) < _BOX_COLUMNS or not values[0].is_integer():
            raise FormatError(f"{where}: expected {LAYOUT}")
        rows.append((where, values))
    return rows


def _evident_layout(rows: list[tuple[str, Array]]) -> tuple[int, int]:
    """The number of points and of values for each, where no data.yaml states them."""
    where, first = rows[0]
    table = np.array([values for _, values in rows if len(values) == len(first)])
    columns = len(first) - _BOX_COLUMNS
    if columns % 3 == 0 and np.isin(table[:, _BOX_COLUMNS + 2 :: 3], (0, 1, 2)).all():
        return columns // 3, 3
    if columns % 2 == 0 and columns % 3 != 0:
        # The lines of a segmentation set have this length too, but do not start with a box.
        points = table[:, _BOX_COLUMNS:].reshape(len(table), -1, 2)
        centres, sizes = table[:, None, 1:3], table[:, None, 3:5]
        in_box = (abs(points - centres) <= _BOX_REACH * sizes).all(axis=2)
        if in_box[(points > 0).any(axis=2)].mean() > _LEAST_IN_BOX:
            return columns // 2, 2
    raise FormatError(
        f"{where}: its {columns} numbers after the box are not plainly key points. Put a "
        f"data.yaml with 'kpt_shape: [points, 2 or 3]' beside the labels folder"
    )


def _objects(
    rows: dict[Path, list[tuple[str, Array]]], layout: tuple[int, int], description: Description
) -> dict[Path, list[Sample]]:
    """Each file's lines as samples with no names or images yet."""
    objects: dict[Path, list[Sample]] = {path: [] for path in rows}
    flags = []
    for path, its_rows in rows.items():
        for where, values in its_rows:
            table = _point_table(where, values, layout)
            category = description.class_name(int(values[0]))
            sample = Sample(table[:, :2], name="", where=where, category=category)
            if len(values) > _BOX_COLUMNS + table.size:
                sample.confidence = float(values[-1])
            objects[path].append(sample)
            flags.append(table[:, 2] if table.shape[1] == 3 else _implied_flags(table))
    keypoint_flags.apply_flags([sample for some in objects.values() for sample in some], flags)
    return objects


def _implied_flags(points: Array) -> Array:
    """With no flags, a point that was not placed is negative, or at the origin."""
    missing = (points < 0).any(axis=1) | (points == 0).all(axis=1)
    return np.where(missing, keypoint_flags.UNLABELLED, keypoint_flags.VISIBLE)


def _point_table(where: str, values: Array, layout: tuple[int, int]) -> Array:
    """The values of a line's points, (points, 2 or 3)."""
    n_points, per_point = layout
    length = _BOX_COLUMNS + n_points * per_point
    if len(values) not in (length, length + 1):  # A prediction may end with its confidence.
        raise FormatError(
            f"{where}: expected {length} numbers, for a class, a box and {n_points} points of "
            f"{per_point} values, but found {len(values)}"
        )
    table = values[_BOX_COLUMNS:length].reshape(layout)
    if np.median(table[:, :2]) > _LARGEST_SHARE or values[1:_BOX_COLUMNS].max() > _LARGEST_SHARE:
        raise FormatError(f"{where}: expected shares of the image's size, from 0 to 1, not pixels")
    return table


def _is_placed(sample: Sample) -> bool:
    return not np.isnan(sample.points).all()


def _images_by_stem(folder: Path) -> dict[str, Path]:
    return (
        {image.stem: image for image in list_images(folder, quiet=True)} if folder.is_dir() else {}
    )


def write_files(labels: LabelFile) -> dict[Path, str]:
    """The text of each file of a set. `labels.path` is its data.yaml."""
    description = labels.path
    texts: dict[Path, str] = {}
    for sample in labels.samples:
        stem = PurePosixPath(sample.image or sample.name).stem
        path = description.parent / _LABEL_FOLDER / f"{stem}.txt"
        texts[path] = texts.get(path, "") + _line(sample)
    outside = [one.name for one in labels.samples if ((one.points < 0) | (one.points > 1)).any()]
    if outside:
        warn(
            f"{len(outside)} samples, such as {outside[0]}, have points outside their images. "
            f"They are written as they are, and Ultralytics passes over such images"
        )
    n_points = len(labels.samples[0].points)
    lines = [f"./{image}\n" for image in dict.fromkeys(one.image for one in labels.samples)]
    split = max(1, int((1 - _VALIDATION_SHARE) * len(lines)))
    texts[description] = yolo_yaml.write(labels.scheme, n_points)
    texts[description.with_name("train.txt")] = "".join(lines[:split])
    texts[description.with_name("val.txt")] = "".join(lines[split:] or lines)
    return texts


def _line(sample: Sample) -> str:
    left, top, right, bottom = np.clip(np.nan_to_num(bounding_box(sample.points)), 0, 1)
    box = (left + right) / 2, (top + bottom) / 2, right - left, bottom - top
    words = ["0", *map(text.written, box)]
    for (x, y), flag in zip(
        np.nan_to_num(sample.points), keypoint_flags.flags_of(sample), strict=True
    ):
        words += [text.written(x), text.written(y), str(flag)]
    return " ".join(words) + "\n"
