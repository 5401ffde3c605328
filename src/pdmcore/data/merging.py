"""Making the samples of several files into one set, with the same points in the same order."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.warnings import warn
from pdmcore.errors import FormatError, InputError
from pdmcore.io.limits import check_size
from pdmcore.io.point_names import places_among
from pdmcore.io.records import Chain, LabelFile, Sample, Scheme, spread_points
from pdmcore.io.text import some_of

_MOST_CURVE_POINTS = 30  # of a curve that is resampled; more would outweigh the landmarks


def match_points_by_name(files: list[LabelFile]) -> Scheme:
    """Puts every file's points in one order, and gives the scheme of the set.

    Files that name their points are matched by name, and others by position.
    """
    fullest = max(files, key=lambda file: len(file.scheme.point_names or ()))
    names = list(fullest.scheme.point_names or ())
    named = [(file, own) for file in files if (own := file.scheme.point_names)]
    if all(own == names for _, own in named):
        return fullest.scheme
    if _are_only_counted([own for _, own in named]):
        return replace(files[0].scheme, point_names=None)
    if unnamed := [file.path for file in files if not file.scheme.point_names]:
        raise InputError(f"{unnamed[0]} names no points, and the other files differ in their order")
    n_known = len(names)
    orders = []
    for file, own in named:
        places = places_among(own, names, file.path, fullest.path)
        names += [name for name, place in zip(own, places, strict=True) if place is None]
        orders.append(
            [names.index(one) if at is None else at for one, at in zip(own, places, strict=True)]
        )
    for (file, _), order in zip(named, orders, strict=True):
        for sample in file.samples:
            if len(sample.points) == len(order):
                spread_points(sample, order, len(names))
    if len(names) == n_known:
        return fullest.scheme
    warn(f"the points {some_of(names[n_known:])} are not in {fullest.path}: check their spelling")
    return replace(fullest.scheme, point_names=names, mirror=None)


def _are_only_counted(lists: list[list[str]]) -> bool:
    """Whether the names only count the points, so that files must be matched by position.

    Slicer calls a point after its list and a count, such as F_2-14, and skips some counts.
    """
    endings = {tuple(re.sub(r".*?(\d*)$", r"\1", name, count=1) for name in own) for own in lists}
    are_slicers = all(re.search(r"-\d+$", name) for names in lists for name in names)
    are_in_step = len(endings) == 1 and all(min(endings))
    differ_in_words = len({frozenset(map(str.casefold, names)) for names in lists}) > 1
    return differ_in_words and (are_in_step or (are_slicers and len(set(map(len, lists))) == 1))


def resample_curves(samples: list[Sample]) -> None:
    """Gives traced curves that differ in length equally many points, evenly spaced."""
    for curves in zip(*(sample.curves for sample in samples if sample.curves), strict=False):
        lengths = {len(curve) for curve in curves}
        if len(lengths) > 1 and min(lengths) > 1:
            count = min(*lengths, _MOST_CURVE_POINTS)
            resampled = {id(curve): _evenly_spaced(curve, count) for curve in curves}
            for sample in samples:
                sample.curves = [resampled.get(id(curve), curve) for curve in sample.curves]


def _evenly_spaced(curve: Array, count: int) -> Array:
    along = np.append(0, np.linalg.norm(np.diff(curve, axis=0), axis=1).cumsum())
    wanted = np.linspace(0, along[-1], count)
    return np.column_stack([np.interp(wanted, along, axis) for axis in curve.T])


def join_curves(samples: list[Sample], landmarks: Scheme) -> Scheme:
    """Appends each sample's curves to its landmarks, and gives the scheme of the longer shapes.

    It gains a contour for each curve. The new points have no twins, so it has no mirror order.
    """
    drawn = [sample for sample in samples if any(_lengths(sample))]
    if not drawn:
        return landmarks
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
    contours = list(landmarks.contours or ())
    names = list(landmarks.point_names or ())
    start = usual[0]
    for number, length in enumerate(usual[1:]):
        names += [f"curve{number}_{point}" for point in range(length)]
        if length > 1:
            contours.append(Chain(tuple(range(start, start + length))))
        start += length
    is_named = landmarks.point_names and len(names) == start
    return Scheme(list(dict.fromkeys(contours)), point_names=names if is_named else None)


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
