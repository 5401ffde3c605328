"""CVAT's XML 1.1, "for images" and "for video": points, skeletons, polylines and polygons."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.warnings import warn
from pdmcore._base.wording import counted
from pdmcore.errors import FormatError
from pdmcore.io import json_file, text, xml_file
from pdmcore.io.marked_shapes import shapes_of
from pdmcore.io.marks import CORNER_ORIGIN, Kind, Mark, MarkedPicture
from pdmcore.io.records import Chain, LabelFile, ReadOptions
from pdmcore.io.schemes import contours_of

LAYOUT = '<annotations><image name="a.jpg"><points label="nose" points="x,y"/>...'

# Ellipses, cuboids, masks and tags hold no landmarks, and are passed over.
_KINDS: dict[str, Kind] = {
    "points": "points",
    "polyline": "line",
    "polygon": "polygon",
    "box": "box",
}
_DEFAULT_SUBSET = "default"
_ABSENT = np.full((1, 2), np.nan)


def recognises(text: str) -> bool:
    """Whether this XML is CVAT's."""
    return re.search(r"<annotations[\s>]", text) is not None and "<dataset" not in text


def read(path: Path, options: ReadOptions) -> LabelFile:
    """One sample for each object in each image, or in each key frame of a video."""
    root = xml_file.parse(path, xml_file.source(path, options.encoding))
    if root.tag != "annotations":
        raise FormatError(f"{path} is not CVAT's XML, which looks like {LAYOUT}")
    with json_file.expecting(path, "CVAT's XML"):
        pictures = [_image(path, image) for image in root.findall("image")]
        pictures += _key_frames(path, root)
    pairs, scheme = shapes_of(path, pictures, options.category, _declared_labels(root))
    samples = [sample for _, sample in pairs]
    if samples and scheme.point_names and not scheme.contours:
        scheme.contours = _skeleton_contours(root, samples[0].category, scheme.point_names)
    return LabelFile(path, samples, scheme, origin=CORNER_ORIGIN)


def _picture(
    path: Path, element: Element, name: str, size: tuple[int, int] | None
) -> MarkedPicture:
    """A picture with no marks yet. A project keeps each subset's images in a folder."""
    subset = element.get("subset")
    return MarkedPicture(
        file=path,
        where=xml_file.place(path, element),
        image=f"{subset}/{name}" if subset else name,
        other_images=(name,) if subset else (f"{_DEFAULT_SUBSET}/{name}",),
        size=size,
    )


def _image(path: Path, image: Element) -> MarkedPicture:
    name = xml_file.attribute(path, image, "name")
    size = json_file.stated_size(image.get("width"), image.get("height"))
    picture = _picture(path, image, name, size)
    for shape in image:
        picture.marks += _marks(path, shape, shape.get("label", ""), _group(shape))
    return picture


def _key_frames(path: Path, root: Element) -> list[MarkedPicture]:
    """The frames in which somebody placed a track's points. CVAT interpolates the others."""
    frames: dict[tuple[str, int], MarkedPicture] = {}
    interpolated = 0
    for track in root.findall("track"):
        task = track.get("task_id", "")
        size = _frame_size(root, task)
        for shape in track:
            marks = list(_marks(path, shape, track.get("label", ""), _group(track)))
            if marks and shape.tag != "box" and not _is_key_frame(shape):
                interpolated += 1
            elif marks:
                number = int(xml_file.attribute(path, shape, "frame"))
                if (task, number) not in frames:
                    frames[task, number] = _picture(path, track, f"frame_{number:06}", size)
                    frames[task, number].where = xml_file.place(path, shape)
                frames[task, number].marks += marks
    if interpolated:
        warn(
            f"{path}: left out {counted(interpolated, 'shape')} that CVAT interpolated between key "
            f"frames. To read them too, export as 'CVAT for images'"
        )
    return [frames[key] for key in sorted(frames)]


def _is_key_frame(shape: Element) -> bool:
    """Whether the shape, or any point of a skeleton, was placed in this frame and is in view."""
    if shape.tag != "skeleton":
        return shape.get("keyframe", "1") == "1"
    in_view = [point for point in shape.findall("points") if not _is_outside(point)]
    return shape.get("keyframe") == "1" or any(map(_is_key_frame, in_view))


def _frame_size(root: Element, task_id: str) -> tuple[int, int] | None:
    task = next((one for one in root.iter("task") if one.findtext("id") == task_id), root)
    size = task.find(".//original_size")
    if size is None:
        return None
    return json_file.stated_size(size.findtext("width"), size.findtext("height"))


def _group(element: Element) -> Hashable:
    group = element.get("group_id", "0")
    return None if group == "0" else group


def _is_outside(shape: Element) -> bool:
    """Whether the shape is absent. One that is only `occluded` was placed, and is kept."""
    return shape.get("outside") == "1"


def _marks(path: Path, shape: Element, label: str, group: Hashable) -> Iterator[Mark]:
    """The shape as a mark, or a skeleton as one mark for each point."""
    if _is_outside(shape):
        return
    if shape.tag in _KINDS:
        yield _mark(path, shape, label, group)
    elif shape.tag == "skeleton" and not all(map(_is_outside, shape.findall("points"))):
        for point in shape.findall("points"):
            mark = _mark(path, point, xml_file.attribute(path, point, "label"), group=shape)
            is_placed = "1" in (point.get("keyframe", "1"), shape.get("keyframe"))
            yield replace(mark, category=label, points=mark.points if is_placed else _ABSENT)


def _mark(path: Path, shape: Element, label: str, group: Hashable) -> Mark:
    return Mark(
        label=label,
        kind=_KINDS[shape.tag],
        points=_ABSENT if _is_outside(shape) else _points(path, shape),
        occluded=shape.get("occluded") == "1",
        group=group,
        score=1.0 if shape.get("source") == "auto" else None,  # CVAT keeps no score.
    )


def _points(path: Path, shape: Element) -> Array:
    where = xml_file.place(path, shape)
    if shape.tag == "box":
        corners = (("xtl", "ytl"), ("xbr", "ybr"))
        pairs = [[xml_file.attribute(path, shape, side) for side in corner] for corner in corners]
    else:
        listed = xml_file.attribute(path, shape, "points")
        pairs = [pair.split(",") for pair in listed.strip("; ").split(";")]
    rows = [[text.number(word, where) for word in pair] for pair in pairs]
    points = json_file.points_of(rows, where, dims=(2,))
    if shape.tag != "box":
        return points
    (left, top), (right, bottom) = points - points.mean(axis=0)
    turn = np.exp(1j * np.radians(text.number(shape.get("rotation", "0"), where)))
    offsets = turn * np.array([left, right, right, left]) + turn * 1j * np.repeat([top, bottom], 2)
    return np.asarray(points.mean(axis=0) + np.column_stack([offsets.real, offsets.imag]))


def _declared_labels(root: Element) -> dict[str | None, list[str]]:
    """The labels in the task's order: each skeleton's under its name, and the rest under None."""
    declared: dict[str | None, list[str]] = {}
    for label in root.iterfind("meta//labels/label"):
        declared.setdefault(label.findtext("parent"), []).append(label.findtext("name", ""))
    return declared


def _skeleton_contours(root: Element, skeleton: str | None, names: list[str]) -> list[Chain] | None:
    """The skeleton's edges, which CVAT keeps as the lines between the circles of a drawing."""
    labels = root.iterfind("meta//labels/label")
    drawing = next((one.findtext("svg") for one in labels if one.findtext("name") == skeleton), "")
    tags = [dict(re.findall(r'([\w-]+)="([^"]*)"', tag)) for tag in (drawing or "").split("<")]
    index_of_node = {
        tag["data-node-id"]: names.index(tag["data-label-name"])
        for tag in tags
        if "data-node-id" in tag and tag.get("data-label-name") in names
    }
    ends = [(tag.get("data-node-from"), tag.get("data-node-to")) for tag in tags]
    return contours_of(
        (index_of_node[first], index_of_node[second])
        for first, second in ends
        if first in index_of_node and second in index_of_node
    )
