"""From the marks on a set of pictures to shapes whose points are in one order."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from pdmcore._base.warnings import warn
from pdmcore.errors import FormatError, InputError
from pdmcore.io import categories
from pdmcore.io.limits import check_size
from pdmcore.io.marks import Kind, MarkedObject, MarkedPicture, objects_in
from pdmcore.io.point_names import usual_spellings
from pdmcore.io.records import Chain, Sample, Scheme, name_after_images

# A label such as "7", "p7" or "LM_07".
_NUMBERED = re.compile(r"(\D*)(\d{1,9})")


def shapes_of(
    where: object,
    pictures: list[MarkedPicture],
    category: str | None,
    declared: Mapping[str | None, Sequence[str]] | None = None,
) -> tuple[list[tuple[MarkedPicture, Sample]], Scheme]:
    """One sample for each object, with its picture, and what the samples' points mean.

    Args:
        where: the file or folder, for messages.
        category: the classes to read, or else the labels of the marks to read.
        declared: for each class, or for None, the labels in the order that the tool declares.
    """
    objects = _chosen_objects(where, _with_one_spelling(pictures), category)
    if not objects:
        return [], Scheme()
    _check_one_kind(where, objects)
    declared = declared or {}
    labels = _label_order(objects, declared.get(objects[0].category) or declared.get(None, ()))
    counts = _point_counts(objects, labels)
    check_size(str(where), sum(counts.values()), len(objects))
    _warn_of_lone_labels(objects)
    if category is None:
        _warn_of_joined_marks(where, objects)
    pairs = [(one.picture, _sample(one, counts)) for one in objects]
    name_after_images([sample for _, sample in pairs])
    return pairs, _scheme(objects, counts)


def _with_one_spelling(pictures: list[MarkedPicture]) -> list[MarkedPicture]:
    spelling = usual_spellings([mark.label for mark in one.marks] for one in pictures)
    return [
        replace(picture, marks=[replace(one, label=spelling[one.label]) for one in picture.marks])
        for picture in pictures
    ]


def _warn_of_lone_labels(objects: list[MarkedObject]) -> None:
    """A label that only one object has, in place of one that the others have, may be misspelt."""
    uses = Counter(label for one in objects for label in one.landmarks)
    in_all_others = {label for label, count in uses.items() if count == len(objects) - 1 > 1}
    for one in objects:
        lone = [label for label in one.landmarks if uses[label] == 1]
        if lone and not in_all_others <= one.landmarks.keys():
            warn(f"{one.picture.where}: no other object has '{lone[0]}'. Check its spelling")


def _chosen_objects(
    where: object, pictures: list[MarkedPicture], category: str | None
) -> list[MarkedObject]:
    marks = [mark for picture in pictures for mark in picture.marks]
    classes = {mark.category for mark in marks}
    classes |= {mark.label for mark in marks if mark.kind == "box"}
    labels = {mark.label for mark in marks} - classes
    if category is not None and (wanted := categories.requested(category, labels)) <= labels:
        pictures = [_with_labels(picture, wanted) for picture in pictures]
        category = None

    # Outlines are the landmarks only where nobody has placed points.
    has_points = any(mark.kind == "points" for picture in pictures for mark in picture.marks)
    kinds: set[Kind] = {"points"} if has_points else {"line", "polygon"}
    objects = [one for picture in pictures for one in objects_in(picture, kinds)]
    objects = [one for one in objects if _is_placed(one)]
    chosen = categories.choose(where, (one.category for one in objects if one.category), category)
    if category is None:
        return objects
    unclassed = [one.picture.image for one in objects if one.category is None]
    if unclassed:
        warn(f"{where}: left out {len(unclassed)} objects of no class, as in {unclassed[0]}")
    return [one for one in objects if one.category in chosen]


def _with_labels(picture: MarkedPicture, labels: set[str]) -> MarkedPicture:
    kept = [mark for mark in picture.marks if mark.label in labels or mark.kind == "box"]
    return replace(picture, marks=kept)


def _is_placed(one: MarkedObject) -> bool:
    return any(not np.isnan(mark.points).all() for mark in one.landmarks.values())


def _check_one_kind(where: object, objects: list[MarkedObject]) -> None:
    """Raises if the objects fall into sets that have no label in common."""
    families: list[list[str]] = []
    for labels in dict.fromkeys(tuple(one.landmarks) for one in objects):
        related = [family for family in families if not set(family).isdisjoint(labels)]
        joined = [label for family in (*related, labels) for label in family]
        families = [family for family in families if family not in related]
        families.append(list(dict.fromkeys(joined)))
    if len(families) > 1:
        choices = " or ".join(f"'{','.join(family)}'" for family in families[:5])
        raise InputError(
            f"{where} has objects with no point in common: choose {choices} with category= "
            f"(--category)"
        )


def _label_order(objects: list[MarkedObject], declared: Sequence[str]) -> list[str]:
    """The labels as declared; or else by their numbers; or else as the fullest object has them."""
    fullest_first = sorted(objects, key=lambda one: -len(one.landmarks))
    labels = list(dict.fromkeys(label for one in fullest_first for label in one.landmarks))
    if set(labels) <= set(declared):
        return sorted(labels, key=list(declared).index)
    numbered = {label: match for label in labels if (match := _NUMBERED.fullmatch(label))}
    prefixes = {match[1] for match in numbered.values()}
    if len(numbered) == len(labels) and len(prefixes) == 1:
        return sorted(labels, key=lambda label: int(numbered[label][2]))
    return labels


def _point_counts(objects: list[MarkedObject], labels: list[str]) -> dict[str, int]:
    """How many points each label stands for. Raises if that differs between objects."""
    counts = {}
    for label in labels:
        holders = [one for one in objects if label in one.landmarks]
        lengths = [len(one.landmarks[label].points) for one in holders]
        usual = Counter(lengths).most_common(1)[0][0]
        for one, length in zip(holders, lengths, strict=True):
            if length != usual:
                raise FormatError(
                    f"{one.picture.where}: '{label}' has {length} points, but {usual} in other "
                    f"objects. Points that share a label are matched by their order, so every "
                    f"object needs them all"
                )
        counts[label] = usual
    return counts


def _warn_of_joined_marks(where: object, objects: list[MarkedObject]) -> None:
    """Runs of points with different labels may be parts of one object, or different objects."""
    for one in objects:
        runs = [mark for mark in one.landmarks.values() if len(mark.points) > 1]
        if len(runs) > 1 and runs[0].group is None and one.category is None:
            labels = ",".join(one.landmarks)
            warn(
                f"{where}: the marks {labels} are read as parts of one object. Name those to "
                f"read, all or some, with category= (--category)"
            )
            return


def _sample(one: MarkedObject, counts: dict[str, int]) -> Sample:
    points = np.full((sum(counts.values()), 2), np.nan)
    occluded = np.zeros(len(points), bool)
    start = 0
    for label, count in counts.items():
        if mark := one.landmarks.get(label):
            points[start : start + count] = mark.points
            occluded[start : start + count] = mark.occluded
        start += count
    scores = [mark.score for mark in one.landmarks.values() if mark.score is not None]
    return Sample(
        points=points,
        visible=~occluded if occluded.any() else None,
        name="",
        where=one.picture.where,
        image=one.picture.image,
        other_images=one.picture.other_images,
        picture=one.picture.embedded,
        confidence=float(np.mean(scores)) if len(scores) == len(one.landmarks) else None,
        size=one.picture.size,
        category=one.category,
        curves=[outline.points for outline in one.outlines],
    )


def _scheme(objects: list[MarkedObject], counts: dict[str, int]) -> Scheme:
    """Names the points after their labels, and makes a contour of each line and polygon."""
    kinds = {label: mark.kind for one in objects for label, mark in one.landmarks.items()}
    names: list[str] = []
    contours = []
    for label, count in counts.items():
        if kinds[label] != "points" and count > 1:
            indices = tuple(range(len(names), len(names) + count))
            contours.append(Chain(indices, closed=kinds[label] == "polygon"))
        if count == 1:
            names.append(label)
        else:
            names += [f"{label}_{number}" for number in range(1, count + 1)]
    only_numbered = len(counts) == 1 and len(names) > 1
    return Scheme(contours=contours or None, point_names=None if only_numbered else names)
