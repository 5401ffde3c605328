"""COCO keypoints: one JSON file of images, annotations and categories."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from pdmcore.errors import FormatError, InputError
from pdmcore.io.json_file import document
from pdmcore.io.limits import check_size, read_bytes
from pdmcore.io.records import LabelFile, Sample, Scheme, name_after_images
from pdmcore.io.schemes import contours_of, edges_of

_UNLABELLED, _VISIBLE = 0, 2  # a point with 1 is covered, but was placed


def holds_labels(path: Path) -> bool:
    """Whether this is a COCO file with keypoints, and not some other JSON."""
    contents = read_bytes(path)
    return b'"annotations"' in contents and b'"keypoints"' in contents


def read(path: Path, category: str | None = None) -> LabelFile:
    """One sample for each annotation that has a labelled point and is not a crowd."""
    with document(path, "a COCO keypoints file") as root:
        if not isinstance(root, dict):
            raise TypeError("it must be an object with 'images' and 'annotations'")
        files = {str(image["id"]): str(image["file_name"]) for image in root["images"]}
        kinds = {str(kind["id"]): kind for kind in root.get("categories") or ()}
        objects = [
            (one, kinds.get(str(one.get("category_id")), {}))
            for one in root["annotations"]
            if one.get("keypoints") and str(one.get("iscrowd")) not in ("1", "True")
        ]
        choices = ", ".join(dict.fromkeys(str(kind.get("name")) for _, kind in objects))
        if category is not None:
            objects = [(one, kind) for one, kind in objects if kind.get("name") == category]
            if not objects:
                raise InputError(f"{path} has no category '{category}': choose from {choices}")
        if len({tuple(kind.get("keypoints") or ()) for _, kind in objects}) > 1:
            raise InputError(
                f"{path} has categories with different points: "
                f"choose one of {choices} with category= (pdmcore convert --category)"
            )
        samples = [_sample(path, one, files) for one, _ in objects]
        samples = [sample for sample in samples if not np.isnan(sample.points).all()]
        name_after_images(samples)
        return LabelFile(path, samples, _scheme(objects[0][1]) if objects else Scheme())


def _sample(path: Path, annotation: dict[str, Any], files: dict[str, str]) -> Sample:
    where, image = f"{path}, annotation {annotation.get('id')}", str(annotation["image_id"])
    check_size(where, len(annotation["keypoints"]) // 3)
    values = np.array(annotation["keypoints"], float)
    if values.size % 3:
        raise FormatError(f"{where}: {values.size} numbers are not triples of x, y and visibility")
    if image not in files:
        raise FormatError(f"{where}: there is no image with the id {image}")
    triples = values.reshape(-1, 3)
    points = np.where(triples[:, 2:] > _UNLABELLED, triples[:, :2], np.nan)
    sample = Sample(points, str(annotation.get("name") or ""), where, files[image])
    sample.group = str(annotation.get("group") or "") or None
    return sample


def _scheme(kind: dict[str, Any]) -> Scheme:
    names = [str(name) for name in kind.get("keypoints") or ()]
    bones = np.array(kind.get("skeleton") or (), int).reshape(-1, 2)
    bones -= int(bones.all())  # COCO counts from 1; a file that mentions point 0 does not
    numbered = names == [str(at) for at in range(len(names))]
    return Scheme(contours_of(bones.tolist()), point_names=None if numbered else names)


def write(labels: LabelFile) -> str:
    """The text of a file with one category. Contours become its skeleton."""
    images: dict[str, dict[str, Any]] = {}
    annotations = []
    for number, sample in enumerate(labels.samples, 1):
        file = sample.image or sample.name
        size = dict(zip(("width", "height"), sample.size or (), strict=False))
        image = images.setdefault(file, {"id": len(images) + 1, "file_name": file, **size})
        seen = ~np.isnan(sample.points[:, 0])
        placed = sample.points[seen] if seen.any() else np.zeros((1, 2))
        left, top = placed.min(axis=0).tolist()
        width, height = (placed.max(axis=0) - (left, top)).tolist()
        keypoints = [
            value
            for point, there in zip(sample.points.tolist(), seen, strict=True)
            for value in ((*point, _VISIBLE) if there else (0, 0, _UNLABELLED))
        ]
        annotations.append(
            {"id": number, "image_id": image["id"], "category_id": 1, "iscrowd": 0}
            | {"name": sample.name, **({"group": sample.group} if sample.group else {})}
            | ({} if sample.confidence is None else {"score": sample.confidence})
            | {"bbox": [left, top, width, height], "area": width * height}
            | {"num_keypoints": int(seen.sum()), "keypoints": keypoints}
        )
    kind = {
        "id": 1,
        "name": "object",
        "supercategory": "object",
        "keypoints": labels.scheme.point_names or [str(at) for at in range(len(seen))],
        "skeleton": [[a + 1, b + 1] for a, b in edges_of(labels.scheme.contours or ())],
    }
    root = {"info": {}, "licenses": [], "images": list(images.values())}
    return json.dumps(root | {"annotations": annotations, "categories": [kind]}) + "\n"
