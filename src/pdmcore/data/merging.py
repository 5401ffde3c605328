"""Making the samples of several files into one set, with the same points in the same order."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.warnings import warn
from pdmcore.errors import FormatError
from pdmcore.io.limits import check_size
from pdmcore.io.records import Chain, LabelFile, Sample, Scheme, spread_points
from pdmcore.io.text import some_of


def without_predictions(files: list[LabelFile]) -> list[LabelFile]:
    """Leaves out files of a model's guesses, if there are also files that someone labelled."""

    def is_predicted(file: LabelFile) -> bool:
        return any(sample.confidence is not None for sample in file.samples)

    labelled = [file for file in files if not is_predicted(file)]
    if len(labelled) == len(files) or not any(file.samples for file in labelled):
        return files
    predicted = [file.path for file in files if is_predicted(file)]
    warn(f"left out, as they hold a model's predictions and not labels: {some_of(predicted)}")
    return labelled


def match_points_by_name(files: list[LabelFile]) -> Scheme:
    """Puts every file's points in one order, and gives the scheme of the set.

    Files that list the same names in another order, or leave some out, are matched by name. Other
    files are matched by position; names that they disagree on, such as F-1 and F_2-1, are dropped.
    """
    files = [file for file in files if file.samples]
    fullest = max(files, key=lambda file: len(file.scheme.point_names or ()))
    names = fullest.scheme.point_names or []
    lists = [file.scheme.point_names or [] for file in files]
    if all(some == names for some in lists):
        return fullest.scheme
    union = list(dict.fromkeys(name for some in (names, *lists) for name in some))
    distinct = all(len(set(some)) == len(some) for some in lists)
    related = all(2 * len(set(some) & set(names)) > len(some) for some in lists)
    # Slicer gives a point that is deleted and placed again a new number, which means nothing.
    renumbered = (
        len(union) > len(names)
        and all(len(some) == len(names) for some in lists)
        and all(re.search(r"-\d+$", name) for name in union)
    )
    if renumbered or not distinct or not related:
        return replace(files[0].scheme, point_names=None)
    if len(union) > len(names):
        extra = some_of(union[len(names) :])
        warn(f"the points {extra} are not in {fullest.path}: check that they are not misspelt")
    index = {name: at for at, name in enumerate(union)}
    for file, some in zip(files, lists, strict=True):
        for sample in file.samples:
            if len(sample.points) == len(some):
                spread_points(sample, [index[name] for name in some], len(union))
    return replace(fullest.scheme, point_names=union)


def join_curves(samples: list[Sample]) -> Scheme:
    """Appends each sample's curves to its landmarks. The scheme has a contour for each curve."""
    drawn = [sample for sample in samples if any(_lengths(sample))]
    if not drawn:
        return Scheme()
    usual = Counter(map(_lengths, drawn)).most_common(1)[0][0]
    for sample in drawn:
        if _lengths(sample) != usual:
            n_landmarks, *curves = _lengths(sample)
            raise FormatError(
                f"{sample.where}: {sample.name} has {n_landmarks} landmarks and curves of "
                f"{curves} points, but others have {usual[0]} and {list(usual[1:])}"
            )
        parts = [part for part in (sample.points, *sample.curves) if len(part)]
        if len({part.shape[1] for part in parts}) > 1:
            raise FormatError(f"{sample.where}: {sample.name} mixes 2-D and 3-D points")
        sample.points = np.concatenate(parts)
        sample.curves = []
    contours = []
    start = usual[0]
    for length in usual[1:]:
        if length > 1:
            contours.append(Chain(tuple(range(start, start + length))))
        start += length
    return Scheme(contours)


def _lengths(sample: Sample) -> tuple[int, ...]:
    return (len(sample.points), *map(len, sample.curves))


def stack(samples: list[Sample], allow_none: bool) -> Array:
    """The samples' points as one array, of which each sample's become a view.

    A sample with no points gets a row of NaN. Unless `allow_none`, some sample must have points.
    """
    sizes = Counter(sample.points.shape for sample in samples if len(sample.points))
    if not sizes and not allow_none:
        hint = ": ask for its curves with curves=True (--curves)" if samples[0].curves else ""
        raise FormatError(f"{samples[0].where}: there are no landmarks{hint}")
    n_points, dims = sizes.most_common(1)[0][0] if sizes else (1, 2)
    check_size(samples[0].where, n_points, len(samples))
    shapes = np.full((len(samples), n_points, dims), np.nan)
    for sample, shape in zip(samples, shapes, strict=True):
        if sample.points.shape == shape.shape:
            shape[:] = sample.points
        elif len(sample.points):
            raise FormatError(
                f"{sample.where}: {sample.name} has {len(sample.points)} points in "
                f"{sample.points.shape[1]}-D, but others have {n_points} in {dims}-D"
            )
        sample.points = shape
    if np.isinf(shapes).any():
        sample = samples[np.argwhere(np.isinf(shapes))[0, 0]]
        raise FormatError(f"{sample.where}: {sample.name} has an infinite coordinate")
    return shapes
