"""What a drawing tool stores for a picture, and how those marks are gathered into objects.

LabelMe, CVAT and Label Studio keep a flat list of labelled marks for each picture. Which marks
make one object is told by their groups, or else by the boxes drawn round them.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.boxes import bounding_boxes
from pdmcore.errors import FormatError
from pdmcore.io.pictures import EmbeddedImage

Kind = Literal["points", "line", "polygon", "box"]

# These tools measure from the picture's corner, so the first pixel's centre is at (0.5, 0.5).
CORNER_ORIGIN = 0.5
# What people call a flag or a choice that marks a point as covered.
OCCLUDED_WORDS = frozenset(("occluded", "hidden", "covered", "invisible"))


@dataclass(frozen=True, kw_only=True, eq=False)
class Mark:
    """One thing drawn on a picture."""

    label: str
    kind: Kind
    points: Array  # (points, 2); NaN for a point that the tool marks as absent
    occluded: bool | Array = False  # placed though covered: for the mark, or for each point
    group: Hashable = None  # marks of one picture that share this belong to one object
    category: str | None = None  # the class of that object, if the tool states it
    score: float | None = None  # of a mark that a model has drawn


@dataclass(kw_only=True)
class MarkedPicture:
    """The marks on one image."""

    file: Path
    where: str
    image: str
    other_images: tuple[str, ...] = ()
    embedded: EmbeddedImage | None = None  # for when its file is not found
    size: tuple[int, int] | None = None
    marks: list[Mark] = field(default_factory=list)


@dataclass(kw_only=True)
class MarkedObject:
    """The marks of one object: its landmarks by label, and any outlines drawn beside them."""

    picture: MarkedPicture
    landmarks: dict[str, Mark]
    outlines: list[Mark]
    category: str | None


def objects_in(picture: MarkedPicture, landmark_kinds: set[Kind]) -> list[MarkedObject]:
    """Gathers a picture's marks into objects. Marks of `landmark_kinds` are their landmarks."""
    landmarks = [mark for mark in picture.marks if mark.kind in landmark_kinds]
    others = [mark for mark in picture.marks if mark.kind not in landmark_kinds]
    groups: dict[Hashable, list[Mark]] = {}
    for mark in landmarks:
        groups.setdefault(mark.group, []).append(mark)
    if _groups_only_number_points(groups):
        groups = {None: landmarks}
    loose = groups.pop(None, [])
    loose_others = [mark for mark in others if mark.group not in groups]

    gathered = [
        (marks, [mark for mark in others if mark.group == group]) for group, marks in groups.items()
    ]
    if loose:
        gathered += _split_ungrouped(picture, loose, loose_others)
    elif len(gathered) == 1:
        gathered[0][1].extend(mark for mark in loose_others if mark.kind != "box")
    return [_as_object(picture, marks, beside) for marks, beside in gathered]


def _groups_only_number_points(groups: dict[Hashable, list[Mark]]) -> bool:
    """Whether each point has a group of its own, as when people number their points that way."""
    lone_points = all(
        len(marks) == 1 and len(marks[0].points) == 1 and marks[0].category is None
        for marks in groups.values()
    )
    return len(groups) > 1 and lone_points


def _split_ungrouped(
    picture: MarkedPicture, marks: list[Mark], others: list[Mark]
) -> list[tuple[list[Mark], list[Mark]]]:
    """The landmarks and the other marks of each object, among marks that have no group."""
    labels = {mark.label for mark in marks}
    if len(labels) == len(marks):
        return [(marks, others)]
    if len(labels) == 1 and all(len(mark.points) > 1 for mark in marks):
        return [([mark], []) for mark in marks]
    frames = [mark for mark in others if mark.kind == "box"]
    frames = frames or [mark for mark in others if mark.kind == "polygon"]
    if len(frames) < 2:
        return [(marks, others)]

    members: dict[Mark, list[Mark]] = {frame: [] for frame in frames}
    for mark in marks:
        distances = _distances_outside(mark.points.mean(axis=0), frames)
        if np.count_nonzero(distances == 0) > 1:
            raise FormatError(
                f"{picture.where}: '{mark.label}' lies in two boxes, so its object is not known: "
                f"group the points of each object in the labelling tool"
            )
        members[frames[distances.argmin()]].append(mark)
    return [(inside, [frame]) for frame, inside in members.items() if inside]


def _distances_outside(point: Array, frames: list[Mark]) -> Array:
    """How far the point lies outside the box round each frame; 0 if it is inside."""
    distances = []
    for frame in frames:
        along = complex(1)
        if frame.kind == "box" and len(frame.points) == 4:  # It may be turned.
            along = np.exp(-1j * np.angle(complex(*(frame.points[1] - frame.points[0]))))
        offsets = (frame.points - point) @ (1, 1j) * along
        nearest = [np.clip(0, axis.min(), axis.max()) for axis in (offsets.real, offsets.imag)]
        distances.append(np.hypot(*nearest))
    return np.array(distances)


def _as_object(picture: MarkedPicture, marks: list[Mark], others: list[Mark]) -> MarkedObject:
    outlines = [mark for mark in others if mark.kind != "box"]
    boxes = [mark for mark in others if mark.kind == "box"]
    return MarkedObject(
        picture=picture,
        landmarks=_by_label(picture, marks),
        outlines=sorted(outlines, key=lambda mark: mark.label),
        category=marks[0].category or _label_of_box_round(marks, boxes),
    )


def _by_label(picture: MarkedPicture, marks: list[Mark]) -> dict[str, Mark]:
    """The marks by label. Single points that all have one label are joined in drawing order."""
    first = marks[0]
    if all(mark.label == first.label and len(mark.points) == 1 for mark in marks):
        points = np.concatenate([mark.points for mark in marks])
        occluded = np.array([mark.occluded for mark in marks]).ravel()
        return {first.label: replace(first, points=points, occluded=occluded)}
    by_label: dict[str, Mark] = {}
    for mark in marks:
        if by_label.setdefault(mark.label, mark) is not mark:
            raise FormatError(
                f"{picture.where}: '{mark.label}' is there twice in one object. Group the points "
                f"of each object in the labelling tool, or draw a box round each; or choose the "
                f"labels to read with category= (--category)"
            )
    return by_label


def _label_of_box_round(marks: list[Mark], boxes: list[Mark]) -> str | None:
    """The label of the box that holds the landmarks best, if their middle is in it."""
    if not boxes:
        return None
    points = np.concatenate([mark.points for mark in marks])
    outside = np.nansum([_distances_outside(point, boxes) for point in points], axis=0)
    areas = [np.ptp(box.points, axis=0).prod() for box in boxes]
    best = boxes[np.lexsort((areas, outside))[0]]
    middle = bounding_boxes(points).reshape(2, 2).mean(axis=0)
    return best.label if _distances_outside(middle, [best])[0] == 0 else None
