"""COCO keypoints: one JSON file of images, annotations and categories."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from pdmcore._base.boxes import bounding_box
from pdmcore.errors import FormatError, InputError
from pdmcore.io import categories, json_file, keypoint_flags
from pdmcore.io.limits import check_size
from pdmcore.io.records import LabelFile, ReadOptions, Sample, Scheme, name_after_images
from pdmcore.io.schemes import contours_of, edges_of
from pdmcore.io.skeleton import links_within

LAYOUT = '{"images": [...], "annotations": [{"keypoints": [x, y, 2, ...], ...}], "categories": ...}'

_Json: TypeAlias = dict[str, Any]
# An annotation keeps under this key what COCO has no place for. Other sets have their own "scale".
_OWN_KEY = "pdmcore"


def recognises(text: str) -> bool:
    """Whether this JSON is COCO's, with keypoints."""
    return all(key in text for key in ('"images"', '"annotations"', '"keypoints"'))


def read(path: Path, options: ReadOptions) -> LabelFile:
    """One sample for each annotation that has a labelled point and is not a crowd."""
    root = json_file.parse(path, options.encoding)
    if not isinstance(root, dict):
        raise FormatError(f"{path} is not a COCO keypoints file, which looks like {LAYOUT}")
    with json_file.expecting(path, "a COCO keypoints file"):
        images = {str(image["id"]): image for image in root["images"]}
        kinds = {str(kind["id"]): kind for kind in root.get("categories") or ()}
        objects = [
            (annotation, kinds.get(str(annotation.get("category_id")), {}))
            for annotation in root["annotations"]
            if annotation.get("keypoints") and not _is_crowd(annotation)
        ]
        objects = _chosen(path, objects, options.category)
        samples = [_sample(path, annotation, kind, images) for annotation, kind in objects]
        flags = [np.array(annotation["keypoints"][2::3], float) for annotation, _ in objects]
        keypoint_flags.apply_flags(samples, flags)
        samples = [sample for sample in samples if not np.isnan(sample.points).all()]
        if not samples:
            return LabelFile(path, [])
        name_after_images(samples)
        _, kind = objects[0]
        return LabelFile(path, samples, _scheme(path, kind, len(samples[0].points)))


def _is_crowd(annotation: _Json) -> bool:
    return str(annotation.get("iscrowd")) in ("1", "True")


def _chosen(
    path: Path, objects: list[tuple[_Json, _Json]], category: str | None
) -> list[tuple[_Json, _Json]]:
    """The objects of the chosen categories. Those that name the same points need no choice."""
    names = list(dict.fromkeys(str(kind.get("name")) for _, kind in objects))
    if category is not None:
        chosen = categories.choose(path, names, category)
        objects = [(one, kind) for one, kind in objects if str(kind.get("name")) in chosen]
    if len({tuple(kind.get("keypoints") or ()) for _, kind in objects}) > 1:
        raise InputError(
            f"{path} has categories with different points: choose one of {', '.join(names)} "
            f"with category= (--category)"
        )
    return objects


def _sample(path: Path, annotation: _Json, kind: _Json, images: dict[str, _Json]) -> Sample:
    where = f"{path}, annotation {annotation.get('id')}"
    check_size(where, len(annotation["keypoints"]) // 3)
    values = np.array(annotation["keypoints"], float)
    if values.size % 3:
        raise FormatError(f"{where}: {values.size} numbers are not triples of x, y and visibility")
    image = images.get(str(annotation["image_id"]))
    if image is None:
        raise FormatError(f"{where}: there is no image with the id {annotation['image_id']}")
    file_name = str(image["file_name"])
    own = annotation.get(_OWN_KEY) or {}
    return Sample(
        points=values.reshape(-1, 3)[:, :2],
        name=str(annotation.get("name") or ""),
        where=where,
        image=file_name,
        other_images=_places_in_set(path, file_name),
        size=json_file.stated_size(image.get("width"), image.get("height")),
        category=kind.get("name"),
        group=str(annotation.get("group") or "") or None,
        confidence=None if annotation.get("score") is None else float(annotation["score"]),
        scale=float(own["scale"]) if "scale" in own else None,
        unit=str(own["unit"]) if "unit" in own else None,
        individual=str(own["individual"]) if "individual" in own else None,
        attributes={name: float(value) for name, value in own.get("attributes", {}).items()},
        curves=[np.array(curve, float).reshape(-1, 2) for curve in own.get("curves", ())],
    )


def _places_in_set(path: Path, file_name: str) -> tuple[str, ...]:
    """Where a set keeps the images of annotations/person_keypoints_SPLIT.json."""
    if path.absolute().parent.name.lower() != "annotations":
        return ()
    _, found, split = path.stem.partition("keypoints_")
    if not found:
        split = path.stem.rpartition("_")[2]
    folders = f"../images/{split}", f"../{split}", "../images", ".."
    return tuple(f"{folder}/{file_name}" for folder in folders)


def _scheme(path: Path, kind: _Json, n_points: int) -> Scheme:
    names = [str(name) for name in kind.get("keypoints") or ()]
    links = np.array(kind.get("skeleton") or (), int).reshape(-1, 2)
    first = 0 if 0 in links else 1  # COCO counts from 1, but some exporters count from 0.
    edges = links_within(links.tolist(), n_points, first=first, where=path)
    only_numbered = names == _numbers(len(names))
    return Scheme(contours=contours_of(edges), point_names=None if only_numbered else names)


def _numbers(n_points: int) -> list[str]:
    return [str(index) for index in range(n_points)]


class Entry(NamedTuple):
    """One sample's JSON, without its ids. A caller that saves often can keep it between saves."""

    file_name: str
    size: tuple[int, int] | None
    fields: str  # of its annotation, as JSON

    @classmethod
    def of(cls, sample: Sample) -> "Entry":
        return cls(sample.image or sample.name, sample.size, json.dumps(_annotation(sample))[1:-1])


def write(labels: LabelFile) -> str:
    """The text of a file with one category. Contours become its skeleton."""
    return text_of(map(Entry.of, labels.samples), labels.scheme, len(labels.samples[0].points))


def text_of(entries: Iterable[Entry], scheme: Scheme, n_points: int) -> str:
    """The text that `write` gives, from entries that have been made already."""
    images: dict[str, _Json] = {}
    annotations = []
    for number, (file_name, size, fields) in enumerate(entries, 1):
        image = images.setdefault(file_name, {"id": len(images) + 1, "file_name": file_name})
        if size:
            image["width"], image["height"] = size
        annotations.append(f'{{"id": {number}, "image_id": {image["id"]}, {fields}}}')
    kind = {
        "id": 1,
        "name": "object",
        "supercategory": "object",
        "keypoints": scheme.point_names or _numbers(n_points),
        "skeleton": [[a + 1, b + 1] for a, b in edges_of(scheme.contours or ())],
    }
    return (
        f'{{"info": {{}}, "licenses": [], "images": {json.dumps(list(images.values()))}, '
        f'"annotations": [{", ".join(annotations)}], "categories": {json.dumps([kind])}}}\n'
    )


def _annotation(sample: Sample) -> _Json:
    flags = keypoint_flags.flags_of(sample)
    left, top, right, bottom = np.nan_to_num(bounding_box(sample.points)).tolist()
    keypoints: list[float] = []
    for point, flag in zip(sample.points.tolist(), flags, strict=True):
        keypoints += (0, 0, flag) if flag == keypoint_flags.UNLABELLED else (*point, flag)
    annotation: _Json = {
        "category_id": 1,
        "iscrowd": 0,
        "name": sample.name,
        "bbox": [left, top, right - left, bottom - top],
        "area": (right - left) * (bottom - top),
        "num_keypoints": len(flags) - flags.count(keypoint_flags.UNLABELLED),
        "keypoints": keypoints,
    }
    if sample.group:
        annotation["group"] = sample.group
    if sample.confidence is not None and np.isfinite(sample.confidence):
        annotation["score"] = sample.confidence
    attributes = (sample.attributes or {}).items()
    own = {
        "scale": sample.scale,
        "unit": sample.unit,
        "individual": sample.individual,
        "attributes": {name: value for name, value in attributes if np.isfinite(value)},
        "curves": [curve.tolist() for curve in sample.curves],
    }
    if stated := {name: value for name, value in own.items() if value}:
        annotation[_OWN_KEY] = stated
    return annotation
