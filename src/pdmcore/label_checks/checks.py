"""Finding the samples whose labels look wrong, before they spoil a model.

A shape is called out of order only if putting its points in another order makes it ordinary, and
a mirrored shape is passed when its image shows a mirrored object. So an odd pose, or a left hand
among right ones, is no finding. No check raises: one that cannot be made finds nothing.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.warnings import warn
from pdmcore.data.dataset import Dataset
from pdmcore.errors import Error, InputError
from pdmcore.io.text import some_of
from pdmcore.label_checks import evidence, flips
from pdmcore.label_checks.correspondence import NO_COMMON_ORDER, lacks_common_order
from pdmcore.label_checks.order import Explainer, symmetry
from pdmcore.label_checks.placeholders import find_placeholders
from pdmcore.shape.oddness import LEAST_SHAPES, Oddness

# A shape is compared with others if it has this many points, and half as many as is usual.
_LEAST_POINTS = 3
# A point takes part in comparisons if this many shapes have it.
_LEAST_OCCURRENCES = 3
# A frame may cut off a chin or a wrist, but not this share of the points.
_MOST_OUTSIDE = 1 / 3
# No point may be outside by more than this share of the object's size.
_FARTHEST_OUTSIDE = 1 / 4
# Beyond this size a coordinate is no measurement, and its square may overflow.
_LARGEST_COORDINATE = 1e30
_MOST_WARNINGS = 10


@dataclass(frozen=True)
class Finding:
    """One sample whose labels look wrong. `str(finding)` is a sentence.

    Attributes:
        index: The sample's index in its set.
        name: The sample's name, with that of its image if the two differ.
        problem: What looks wrong. Points are called by their names if they have any.
    """

    index: int
    name: str
    problem: str

    def __str__(self) -> str:
        return f"{self.name}: {self.problem}."


def check_labels(data: Dataset) -> list[Finding]:
    """Lists the samples whose labels look wrong, in the set's order. It changes nothing.

    It finds:

    - a set that is upside down, or whose samples have no common order of points;
    - a mark for a missing point, such as (-1, -1), that was read as a real point;
    - points that are out of order, or have left and right swapped;
    - an x or y that was measured from the wrong edge of the image;
    - a few misplaced points, or a shape that is very unlike all the others;
    - a shape that is off its image, or whose points are all missing or all in one place.

    A rare pose is no finding, and nor is a left hand among right ones if its image bears it out.
    A sample has one finding at most. A fault of the whole set is given for each sample.

    Comparing shapes takes five samples. Telling which way is up takes two images, between which the
    object has moved. A slip that many samples share is missed, and so, often, is an exchange of two
    close neighbours.
    """
    problems = dict(_without_shape(data.shapes))
    usable = _others(data, problems)
    marks = np.zeros(data.shapes.shape[:2], bool)
    marks[usable] = find_placeholders(data.shapes[usable])
    for index in np.flatnonzero(marks.any(axis=1)).tolist():
        problems[index] = _placeholder_problem(data, index, marks[index])
    # The other checks see those points as missing.
    data = data.replace(shapes=np.where(marks[..., None], np.nan, data.shapes))

    samples, points = _comparable(data.shapes, usable)
    if lacks_common_order(data.shapes[samples][:, points]):
        problems = dict.fromkeys(range(len(data)), NO_COMMON_ORDER) | problems
    elif _is_upside_down(data, samples, points):
        problems = dict.fromkeys(range(len(data)), flips.UPSIDE_DOWN) | problems
    else:
        problems = _against_the_others(data, samples, points) | problems
    for index in _others(data, problems).tolist():
        if problem := _off_image(data, index):
            problems[index] = problem
    return [Finding(index, data.describe(index), problems[index]) for index in sorted(problems)]


def warn_of_findings(data: Dataset) -> None:
    """Runs `check_labels` and gives its findings as warnings, as training does.

    Samples with the same problem share a warning. The ten commonest problems are named, and the
    other samples are counted. It also warns if some samples are a model's predictions.
    """
    warn_of_predictions(data)
    by_problem: dict[str, list[Finding]] = {}
    for finding in check_labels(data):
        by_problem.setdefault(finding.problem, []).append(finding)
    commonest_first = sorted(by_problem.values(), key=len, reverse=True)
    for findings in commonest_first[:_MOST_WARNINGS]:
        warn(f"{some_of([finding.name for finding in findings])}: {findings[0].problem}.")
    if unlisted := sum(map(len, commonest_first[_MOST_WARNINGS:])):
        warn(f"{unlisted} more samples look wrong: pdmcore.label_checks.check_labels lists them")


def warn_of_predictions(data: Dataset) -> None:
    """Warns if some samples are a model's predictions, before they are used as ground truth."""
    if count := np.count_nonzero(~np.isnan(np.array(data.confidences or [], float))):
        warn(f"{count} of these {len(data)} samples are a model's predictions, and not labels")


def warn_of_upside_down(data: Dataset) -> None:
    """Warns if the whole set fits its images only with y measured from the other edge.

    It reads at most 16 images, however large the set. `Dataset.load` reads no pixels, so it does
    not make this check. To mend such a set, load it with `y_up=True`, or for TPS `y_up=False`.
    """
    usable = _others(data, dict(_without_shape(data.shapes)))
    if _is_upside_down(data, *_comparable(data.shapes, usable)):
        warn(f"{flips.UPSIDE_DOWN}.")


def _others(data: Dataset, problems: dict[int, str]) -> Array:
    return np.array([index for index in range(len(data)) if index not in problems], int)


def _with_points(data: Dataset, points: Array) -> Dataset:
    """The samples with only these of their points, and no scheme."""
    return data.replace(
        shapes=data.shapes[:, points], contours=None, mirror=None, point_names=None, visible=None
    )


def _point_names(data: Dataset) -> list[str]:
    if data.point_names:
        return [f"'{name}'" for name in data.point_names]
    return [str(point) for point in range(data.shapes.shape[1])]


def _without_shape(shapes: Array) -> Iterator[tuple[int, str]]:
    """The samples whose points make no shape at all."""
    placed = np.count_nonzero(~np.isnan(shapes[..., 0]), axis=1)
    low = np.fmin.reduce(shapes, axis=1)
    high = np.fmax.reduce(shapes, axis=1)
    for problem, affected in (
        ("all of its points are missing", placed == 0),
        ("its points are all in one place", (placed > 1) & (low == high).all(axis=1)),
        (
            "it has an absurdly large coordinate",
            (abs(shapes) > _LARGEST_COORDINATE).any(axis=(1, 2)),
        ),
    ):
        for index in np.flatnonzero(affected).tolist():
            yield index, problem


def _placeholder_problem(data: Dataset, index: int, marks: Array) -> str:
    names = _point_names(data)
    points = np.flatnonzero(marks)
    place = ", ".join(f"{value:g}" for value in data.shapes[index, points[0]])
    listed = some_of([names[point] for point in points])
    subject = f"point {listed} is" if len(points) == 1 else f"points {listed} are"
    return (
        f"{subject} at ({place}), which looks like a mark for a missing point. If so, give the "
        f"file's mark with missing= (--missing)"
    )


def _off_image(data: Dataset, index: int) -> str | None:
    if data.shapes.shape[2] != 2 or not data.has_image(index):
        return None
    try:
        width, height = data.image_size(index)
    except Error:
        return None  # Whatever needs its pixels will name it.
    points = data.shapes[index][~np.isnan(data.shapes[index, :, 0])]
    beyond = np.maximum(-1 - points, points - (width, height)).max(axis=1)
    outside = np.count_nonzero(beyond > 0)
    is_far = beyond.max() > _FARTHEST_OUTSIDE * np.ptp(points, axis=0).max()
    if outside > _MOST_OUTSIDE * len(points) or is_far:
        return f"it is off its {width}×{height} image, with {outside} points outside"
    return None


def _comparable(shapes: Array, candidates: Array) -> tuple[Array, Array]:
    """The samples that have enough points to be compared, and the points that enough have."""
    placed = ~np.isnan(shapes[candidates, :, 0])
    if not placed.any():
        return candidates[:0], candidates[:0]
    least = min(_LEAST_OCCURRENCES, len(candidates))
    points = np.flatnonzero(np.count_nonzero(placed, axis=0) >= least)
    counts = np.count_nonzero(placed[:, points], axis=1)
    samples = candidates[counts >= max(_LEAST_POINTS, np.median(counts) / 2)]
    if len(samples) == 0:
        return samples, points
    pointlike = [index for index, _ in _without_shape(shapes[samples][:, points])]
    samples = np.delete(samples, pointlike)
    return samples, points[~np.isnan(shapes[samples][:, points, 0]).all(axis=0)]


def _is_upside_down(data: Dataset, samples: Array, points: Array) -> bool:
    if len(samples) < 2:
        return False
    images = evidence.spread_images(_with_points(data, points), samples)
    if len(images) < 2:
        return False
    shapes = np.array([labelled.points for labelled in images])
    seen = ~np.isnan(shapes[..., 0]).all(axis=0)
    try:
        mean = Oddness(shapes[:, seen]).mean
    except InputError:
        return False
    return flips.is_upside_down([one._replace(points=one.points[seen]) for one in images], mean)


def _against_the_others(data: Dataset, samples: Array, points: Array) -> dict[int, str]:
    """The problems that show when these samples are compared, by these points."""
    if len(samples) < LEAST_SHAPES:
        return {}
    part = _with_points(data, points).subset(samples)
    try:
        oddness = Oddness(part.shapes)
    except InputError:
        return {}  # The shapes have too few points in common.
    place_of = {point: place for place, point in enumerate(points.tolist())}
    runs = [[place_of[p] for p in contour.points if p in place_of] for contour in data.contours]
    twins = symmetry(oddness.mean) if data.mirror is None else _twins(data.mirror, place_of)
    names = _point_names(data)
    explainer = Explainer(
        part.shapes,
        oddness,
        names=[names[point] for point in points],
        runs=[np.array(run) for run in runs if len(run) > 1],
        twins=twins,
    )
    problems = explainer.problems()
    ordered = _others(part, problems)
    if len(ordered) >= LEAST_SHAPES:
        found = flips.flipped_samples(
            part.subset(ordered), oddness.mean, symmetric=twins is not None
        )
        problems |= {int(ordered[index]): problem for index, problem in found}
    return {int(samples[index]): problem for index, problem in problems.items()}


def _twins(mirror: tuple[int, ...], place_of: dict[int, int]) -> Array:
    """The mirror order among the points that are compared. One whose twin is not is its own."""
    return np.array([place_of.get(mirror[point], place) for point, place in place_of.items()])
