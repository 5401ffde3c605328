"""Label Studio's JSON and JSON-MIN exports: a list of tasks, with points in percent."""

import re
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import Any, TypeAlias
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.warnings import warn
from pdmcore.errors import FormatError
from pdmcore.images import IMAGE_SUFFIXES
from pdmcore.io import json_file
from pdmcore.io.marked_shapes import shapes_of
from pdmcore.io.marks import CORNER_ORIGIN, OCCLUDED_WORDS, Kind, Mark, MarkedPicture
from pdmcore.io.records import LabelFile, ReadOptions

LAYOUT = '[{"data": {"img": "a.jpg"}, "annotations": [{"result": [{"type": "keypointlabels", ...'

_Json: TypeAlias = dict[str, Any]

_PERCENT = 100
_LABEL_KEYS = ("keypointlabels", "rectanglelabels", "polygonlabels", "labels")
# An uploaded file is stored under eight hexadecimal digits, a hyphen and its own name.
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")


def recognises(text: str) -> bool:
    """Whether this JSON is Label Studio's."""
    return any(key in text for key in ('"keypointlabels"', '"polygonlabels"', '"from_name"'))


def read_set(paths: list[Path], options: ReadOptions) -> list[LabelFile]:
    """Reads an export, or the files of one task each that a storage target holds."""
    pictures = [picture for path in paths for picture in _pictures(path, options)]
    _add_local_names(pictures)
    where = paths[0] if len(paths) == 1 else paths[0].parent
    pairs, scheme = shapes_of(where, pictures, options.category)
    files = {
        path: LabelFile(path, [], scheme, axes="fractions", origin=CORNER_ORIGIN) for path in paths
    }
    for picture, sample in pairs:
        files[picture.file].samples.append(sample)
    return list(files.values())


def _pictures(path: Path, options: ReadOptions) -> list[MarkedPicture]:
    root = json_file.parse(path, options.encoding)
    pictures = []
    annotated_twice = []
    with json_file.expecting(path, "a Label Studio export"):
        for number, task in enumerate(root if isinstance(root, list) else [root], 1):
            data, annotations = _contents(task)
            if not annotations:
                continue
            where = f"{path}, task {task.get('id', number)}"
            if len(annotations) > 1:
                annotated_twice.append(where)
            pictures.append(_picture(path, where, data, max(annotations, key=_authority)["result"]))
    # JSON-MIN repeats a task for each of its annotations.
    latest = {(picture.where, picture.image): picture for picture in pictures}
    if annotated_twice or len(latest) < len(pictures):
        warn(
            f"{path} has tasks with several annotations: the ground truth is read, or else the "
            f"latest"
        )
    return list(latest.values())


def _contents(task: _Json) -> tuple[_Json, list[_Json]]:
    """A task's data, and its annotations. Those skipped and a model's predictions do not count."""
    if "result" in task and "task" in task:  # A storage target keeps each annotation alone.
        data, annotations = task["task"]["data"], [task]
    elif "data" in task:
        data, annotations = task["data"], task.get("annotations") or task.get("completions") or []
    else:  # JSON-MIN puts the data beside a list of values for each control.
        lists = [values for values in task.values() if isinstance(values, list)]
        values = [value for values in lists for value in values if isinstance(value, dict)]
        data, annotations = task, [{"result": [{**value, "value": value} for value in values]}]
    return data, [one for one in annotations if one.get("result") and not one.get("was_cancelled")]


def _authority(annotation: _Json) -> tuple[bool, str, int]:
    return (
        bool(annotation.get("ground_truth")),
        str(annotation.get("updated_at") or ""),
        int(annotation.get("id") or 0),
    )


def _picture(path: Path, where: str, data: _Json, results: list[_Json]) -> MarkedPicture:
    # A region and the labels that a separate control gives it are results with one id.
    regions: dict[object, _Json] = {}
    for number, result in enumerate(results):
        if "value" in result:
            region = regions.setdefault(result.get("id", number), {"id": number})
            region.update({**result, **result["value"]})
    regions = {key: region for key, region in regions.items() if _kind(region)}
    targets = {(region.get("to_name"), region.get("item_index")) for region in regions.values()}
    if len(targets) > 1:
        raise FormatError(f"{where}: it labels several images, and only one a task can be read")

    first = next(iter(regions.values()), {})
    picture = MarkedPicture(
        file=path,
        where=where,
        image=_image_reference(where, data, first),
        size=json_file.stated_size(first.get("original_width"), first.get("original_height")),
    )
    groups = _groups(regions, [result for result in results if result.get("type") == "relation"])
    picture.marks = [_mark(where, region, groups.get(key)) for key, region in regions.items()]
    return picture


def _kind(region: _Json) -> Kind | None:
    """What was drawn. Ellipses, brush strokes and choices hold no landmarks."""
    if "points" in region:
        return "polygon"
    if "x" not in region or "radiusX" in region:
        return None
    return "box" if "height" in region else "points"


def _mark(where: str, region: _Json, group: object) -> Mark:
    kind = _kind(region)
    assert kind
    if kind == "polygon":
        points = json_file.points_of(region["points"], where, dims=(2,))
    else:
        points = np.array([[region["x"], region["y"]]], float)
    if kind == "box":
        points = points + _corner_offsets(region)
    labels = next((region[key] for key in _LABEL_KEYS if region.get(key)), [kind])
    return Mark(
        label=str(labels[0]),
        kind=kind,
        points=points / _PERCENT,
        occluded=any(choice.lower() in OCCLUDED_WORDS for choice in region.get("choices", ())),
        group=group,
    )


def _corner_offsets(box: _Json) -> Array:
    """A box's corners (4, 2) from its first, about which it may be turned clockwise, in percent."""
    image_size = np.array([box.get("original_width") or 1, box.get("original_height") or 1], float)
    width, height = image_size * (box["width"], box["height"])
    angle = np.radians(box.get("rotation") or 0)
    across = width * np.array([np.cos(angle), np.sin(angle)])
    down = height * np.array([-np.sin(angle), np.cos(angle)])
    return np.asarray(np.array([(0, 0), across, across + down, down]) / image_size)


def _groups(regions: dict[object, _Json], relations: list[_Json]) -> dict[object, object]:
    """The group of each region that lies under another, or that a relation joins to a box."""
    parents = {key: region["parentID"] for key, region in regions.items() if region.get("parentID")}
    for relation in relations:
        ends = relation["from_id"], relation["to_id"]
        for point, box in (ends, ends[::-1]):
            if box in regions and _kind(regions[box]) == "box":
                parents.setdefault(point, box)
    return parents | {parent: parent for parent in parents.values()}


def _image_reference(where: str, data: _Json, region: _Json) -> str:
    """The path of a task's image, from its address on the server or in a storage."""
    named = data.get(region.get("to_name", ""))
    if isinstance(named, list):
        named = named[region.get("item_index", 0)]
    if isinstance(named, str):
        return _path_in(named)
    paths = [_path_in(value) for value in data.values() if isinstance(value, str)]
    images = [path for path in paths if path.lower().endswith(IMAGE_SUFFIXES)]
    if not images:
        raise FormatError(f"{where}: its data name no image file")
    return images[0]


def _path_in(address: str) -> str:
    """Local files are served as /data/local-files/?d=PATH, and others under their own path."""
    if not address.startswith("/data/") and "://" not in address:
        return address
    parts = urlsplit(address)
    return parse_qs(parts.query).get("d", [unquote(parts.path)])[0].lstrip("/")


def _add_local_names(pictures: list[MarkedPicture]) -> None:
    """Refers to each image as its owner named it, unless two images would then be confused."""
    stored = {picture.image for picture in pictures}
    own_names = {image: _UPLOAD_PREFIX.sub("", PurePosixPath(image).name) for image in stored}
    uses = Counter(own_names.values())
    for picture in pictures:
        path = PurePosixPath(picture.image)
        own_name = own_names[picture.image]
        if not path.is_relative_to("data/upload"):
            continue
        if uses[own_name] == 1:
            picture.image = own_name
            picture.other_images = (path.name, str(path.relative_to("data")))
        else:
            picture.image = path.name
            picture.other_images = (str(path.relative_to("data")),)
